from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
attributes:
  check_mode:
    description: Predicts the changes and makes none.
    support: full
  diff_mode:
    description: Shows what changes, without secrets.
    support: full
"""

    INFO = r"""
attributes:
  check_mode:
    description: Only reads, so it runs as usual.
    support: full
  diff_mode:
    description: Changes nothing, so it has no difference to show.
    support: N/A
"""
