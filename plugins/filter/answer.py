from __future__ import annotations

DOCUMENTATION = r"""
name: answer
short_description: Read a variable as the person who typed it meant it
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Surveys and C(-e) give numbers, booleans and lists as text, and an unanswered question as a blank or null.
  - Spaces around an answer do not count. An answer that makes no sense is refused by the variable's name.
positional: name, kind, default
options:
  _input:
    description: The variable's value.
    type: raw
    required: true
  name:
    description: The variable's name, for a refusal.
    type: str
    required: true
  kind:
    description: What the answer must be.
    type: str
    default: text
    choices:
      text: One piece of text.
      secret: Text that keeps its spaces, and that no refusal shows.
      raw: Anything. Lists and mappings stay as they are.
      bool: True or false, also as V(yes), V(no), V(on), V(off), V(1) or V(0), in any case.
      number: A number that is not negative.
      int: A whole number that is not negative.
      list: A list of words, or text with commas, spaces or lines between them. An empty list is an answer.
      hosts: Such a list of hosts, with Slurm ranges such as C(gpu[01-03,07]). In both, C(#) starts a comment.
      mapping: A mapping, or its JSON as text. An empty mapping is an answer.
      mappings: A list of mappings, or its JSON as text. One mapping is a list of one. An empty list is an answer.
      batches: Sizes for a play's C(serial), each a number from 1 or a percentage.
  default:
    description: The result for null, a blank, or nothing but spaces.
    type: raw
    default: ""
  choices:
    description: The words that are allowed, in any case. The result is spelled as they are here.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Read a survey's yes or no
  ansible.builtin.debug:
    msg: "{{ reboot | default(none) | aifabric.telemetry.answer('reboot', 'bool', false) }}"
"""

RETURN = r"""
_value:
  description: The answer as that kind, or the default.
  type: raw
"""

from typing import Any, Callable

from ansible.errors import AnsibleFilterError

from ..module_utils.errors import TelemetryError
from ..plugin_utils.settings import kinds as answers


def answer(*arguments: Any, **options: Any) -> Any:
    try:
        return answers.answer(*arguments, **options)
    except TelemetryError as error:
        raise AnsibleFilterError(str(error)) from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"answer": answer}
