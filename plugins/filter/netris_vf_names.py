# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: netris_vf_names
short_description: The names that Netris gives a BlueField's VFs
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - With two ports, half of the VFs belong to C(pf0) and half to C(pf1), so an odd count is refused. With one port,
    all belong to C(pf0).
  - The names are in numeric order, C(pf0) first. Numbers may be given as text.
positional: ports, dpu, server
options:
  _input:
    description: How many VFs the DPU has in all, from 0 to 4096.
    type: int
    required: true
  ports:
    description: The DPU's uplinks.
    type: int
    choices: [1, 2]
    default: 2
  dpu:
    description: The DPU's index in its server, from 1.
    type: int
    default: 1
  server:
    description: Adds C(@server) to each name, as a V-Net's members have it.
    type: str
"""

EXAMPLES = r"""
- name: Show pf0vf0-dpu1, pf0vf1-dpu1, pf1vf0-dpu1 and pf1vf1-dpu1
  ansible.builtin.debug:
    msg: "{{ 4 | aifabric.telemetry.netris_vf_names }}"

- name: Attach the first four VFs of a server's second DPU
  aifabric.telemetry.netris_vnet_ports:
    vnet: blue
    ports: "{{ (16 | aifabric.telemetry.netris_vf_names(ports=1, dpu=2, server='gpu01'))[:4] }}"
"""

RETURN = r"""
_value:
  description: The names, such as C(pf0vf3-dpu1) or C(pf0vf3-dpu1@gpu01).
  type: list
  elements: str
"""

import re
from typing import Any, Callable

from ansible.errors import AnsibleFilterError

from ..module_utils.errors import InvalidInput
from ..module_utils.netris.names import vf_names


def netris_vf_names(count: Any, ports: Any = 2, dpu: Any = 1, server: Any = None) -> list[str]:
    try:
        return vf_names(_number(count, "The VF count"), _number(ports, "ports"), _number(dpu, "dpu"), _server(server))
    except InvalidInput as error:
        raise AnsibleFilterError(str(error)) from None


def _number(value: Any, name: str) -> int:
    """Takes 16, "16", and the 16.0 of a division in Jinja."""
    match = re.fullmatch(r"(-?[0-9]{1,18})(\.0)?", str(value).strip())  # an undefined variable raises its own error
    if not match:
        raise InvalidInput(f"{name} is {value!r}. Give a whole number.")
    return int(match[1])


def _server(value: Any) -> str | None:
    if value is None:
        return None
    name = str(value).strip()
    if isinstance(value, bool) or not isinstance(value, (str, int)) or not name or "@" in name:
        raise InvalidInput(f"server is {value!r}. Give one server's name without @, or leave it out.")
    return name


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"netris_vf_names": netris_vf_names}
