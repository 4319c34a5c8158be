"""Which of the names that were given as retired stand for nothing. No I/O."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from ...module_utils.errors import listing

SUGGESTIONS = 3


def unmatched(names: Sequence[str], known: Sequence[str]) -> str:
    """A sentence, or nothing. It is no fault: a name that stays in the inventory matches only in its first run."""
    spelled = {str(name).lower(): str(name) for name in known}
    strangers = [name for name in names if name.lower() not in spelled]
    if not strangers:
        return ""
    near = [
        spelled[match] for name in strangers[:SUGGESTIONS] for match in difflib.get_close_matches(name.lower(), spelled)
    ]
    similar = f" Similar names: {listing(list(dict.fromkeys(near)))}." if near else ""
    return (
        f"ufm_telemetry_retired_hosts names {listing(strangers)}, which matches nothing in the inventory, in UTM or "
        f"in Prometheus. Correct the name, or drop it if an earlier run has retired it.{similar}"
    )
