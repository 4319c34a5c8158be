"""Finds the values of a port mapping that Netris does not publish. Mappings are permanent, so none is guessed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from .client import Json
from .servers import MGMT, UPLINKS, dpus_of, role_of


def port_templates(
    roles: Iterable[str], given: Mapping[str, Any], servers: Iterable[Json]
) -> tuple[dict[str, Json], list[str]]:
    """For each role an entry of `portmap` without its srvPort, from the option or else the servers; and the faults."""
    entries = [entry for server in servers for dpu in dpus_of(server) for entry in dpu.raw.get("portmap") or []]
    templates, faults = {}, []
    for role in sorted(roles):
        examples = [entry for entry in entries if role_of(entry) == role]
        template: Json = {"dpuPortNumber": UPLINKS.get(role)}
        fields = {"type": role, "dpuPortNumber": f"{MGMT}_number"} if role == MGMT else {"type": role}
        for field, option in fields.items():
            seen = {str(entry[field]): entry[field] for entry in examples if entry.get(field) is not None}
            if given.get(option) not in (None, ""):
                template[field] = given[option]
            elif len(seen) == 1:
                (template[field],) = seen.values()
            else:
                faults.append(_unknown(role, field, option, sorted(seen)))
        if role == MGMT and template["dpuPortNumber"] is None:
            continue
        if role_of(template) != role:
            faults.append(f"port_map_types makes {role} look like {role_of(template)}. Check its type and number.")
        templates[role] = template
    return templates, faults


def _unknown(role: str, field: str, option: str, seen: list[str]) -> str:
    found = f"its DPUs differ ({', '.join(seen)})" if seen else "has no DPU to copy it from"
    other_way = "" if seen else ", or add one such DPU in its web interface"
    return (
        f"Netris does not publish the {field} of a {role} mapping, and {found}. "
        f"Set port_map_types.{option} from the controller's API Docs{other_way}."
    )
