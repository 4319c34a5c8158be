#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: utm_server
short_description: Run UFM Telemetry Manager (UTM) standalone
description:
  - Checks the port, image and settings, creates C(utm_config.ini) once with the image's init command, starts the
    container C(aifabric-utm), and waits until C(/status) answers.
  - UTM is recreated only when its image, container options or O(settings) differ. It may then have forgotten its
    members, so follow this module with M(aifabric.telemetry.utm_members).
version_added: 0.1.0
author: The aifabric.telemetry maintainers
extends_documentation_fragment:
  - aifabric.telemetry.attributes
  - aifabric.telemetry.docker
  - aifabric.telemetry.docker.container
options:
  settings:
    description:
      - Values for C(utm_config.ini), by key, or by section and then key. Only values that differ are written.
      - A key that the file lacks is refused. On a first run that shows after the init command, before UTM starts.
      - Values with a line break, a quote or C(;) are refused. Keys, tokens and passwords are never shown.
    type: dict
  url:
    description: Where UTM answers, as seen from its own host. This does not set the port, which is the ini's matter.
    type: str
    default: http://127.0.0.1:8888
  validate_certs:
    description: Whether to verify UTM's certificate when O(url) is HTTPS.
    type: bool
    default: true
  ca_cert:
    description: The file, on UTM's host, of the CA that signed that certificate.
    type: path
  init_command:
    description: The command in the image that writes the ini. It runs only when the ini is missing.
    type: list
    elements: str
    default: [/init.sh]
  ulimits:
    description: The container's limits by name, each a number or C(SOFT:HARD).
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Run UTM
  aifabric.telemetry.utm_server:
    image: mellanox/ufm-plugin-utm:latest
  become: true

- name: Remove UTM with its configuration and data
  aifabric.telemetry.utm_server:
    state: absent
    purge_data: true
  become: true
"""

RETURN = r"""
container:
  description: The container's name.
  returned: success
  type: str
  sample: aifabric-utm
action:
  description: V(none), V(create), V(start), V(recreate) or V(remove). Check mode returns the same.
  returned: success
  type: str
reasons:
  description: Why.
  returned: success
  type: list
  elements: str
ready:
  description:
    - Whether nothing is left to change or to wait for.
    - In check mode it is false whenever a real run has work, even if that work is only a wait and changes nothing.
  returned: success
  type: bool
image:
  description: The image's C(name), and the C(action) on it, which is V(none), V(pull), V(load) or V(tag).
  returned: when an image is needed
  type: dict
  sample: {name: "mellanox/ufm-plugin-utm:latest", action: load}
packages:
  description: The packages that were installed, or would be.
  returned: when the Docker SDK was missing
  type: list
  elements: str
faults:
  description: Every fault found, each with its remedy.
  returned: when validation or a container fails
  type: list
  elements: str
engine_missing:
  description: True when the host has no Docker engine at all, false when it is stopped.
  returned: when no engine runs
  type: bool
"""

from typing import Any

from ..module_utils.entry import DiscreetModule, run_module
from ..module_utils.ufm.container_options import CONTAINER_OPTIONS
from ..module_utils.ufm.standalone_utm import converge

OPTIONS: dict[str, dict[str, Any]] = {
    **CONTAINER_OPTIONS,
    "url": {"type": "str", "default": "http://127.0.0.1:8888"},
    "validate_certs": {"type": "bool", "default": True},
    "ca_cert": {"type": "path"},
    "init_command": {"type": "list", "elements": "str", "default": ["/init.sh"]},
    "ulimits": {"type": "dict", "default": {}},
}


def main() -> None:
    module = DiscreetModule(OPTIONS, supports_check_mode=True, required_if=[("state", "present", ["image"])])
    run_module(module, lambda: converge(module.params, check_mode=module.check_mode))


if __name__ == "__main__":
    main()
