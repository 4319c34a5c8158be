"""Reading V-Nets and their members."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..errors import InvalidInput, TelemetryError
from .client import Json, Netris, NetrisRefused
from .names import unknown

PATH = "/api/v2/vnet"
NO_VLAN = 1  # how Netris writes "untagged" in a V-Net that has no VLAN of its own


class Attachment(NamedTuple):
    """How a port is in a V-Net."""

    vlan: int | None
    tagged: bool

    def __str__(self) -> str:
        return f"tagged {self.vlan}" if self.tagged else "untagged"


def list_vnets(netris: Netris, names: Sequence[str] | None = None) -> dict[str, Json]:
    """Incomplete rows by name. The plain list may hold one VPC only, so each is asked unless `names` are all there."""
    rows = {str(row.get("name")): row for row in netris.rows(PATH)}
    if names is None or not rows.keys() >= set(names):
        for vpc in _vpcs(netris):
            rows.update((str(row.get("name")), row) for row in netris.rows(PATH, filterByVpc=vpc["id"]))
    return rows


def read_vnet(netris: Netris, vnet_id: Any) -> Json:
    vnet = netris.get(f"{PATH}/{vnet_id}")
    # Without its ports, a reply would pass for an empty V-Net, and writing that back would empty it.
    if not isinstance(vnet, dict) or not vnet.get("name") or "ports" not in vnet:
        raise TelemetryError(
            f"{netris.source} answered {PATH}/{vnet_id} with no whole V-Net. Check that it runs Netris 4.7 or later."
        )
    return vnet


def read_vnets(netris: Netris, names: Sequence[str] | None = None) -> list[Json]:
    """Whole objects: those named, or all."""
    rows = list_vnets(netris, names)
    wanted = sorted(rows) if names is None else list(dict.fromkeys(names))
    missing = [unknown("V-Net", name, rows) for name in wanted if name not in rows]
    if missing:
        raise InvalidInput(" ".join(missing))
    return [read_vnet(netris, rows[name]["id"]) for name in wanted]


def memberships(vnets: Iterable[Json]) -> dict[str, list[Json]]:
    """The V-Nets of each port@node. `tenant` is the V-Net's owner, and `vlan` a number or None."""
    found: dict[str, list[Json]] = {}
    for vnet in vnets:
        for port, attachment in attachments(vnet).items():
            found.setdefault(port, []).append({"vnet": vnet["name"], "tenant": owner(vnet), **attachment._asdict()})
    return found


def attachments(vnet: Json) -> dict[str, Attachment]:
    return {port_name(member): attachment_of(member, vnet) for member in vnet.get("ports") or []}


def repeated_members(vnet: Json) -> list[str]:
    """The ports that are members in several ways, of which `attachments` keeps one."""
    kept = attachments(vnet)
    members = vnet.get("ports") or []
    return sorted({port_name(each) for each in members if attachment_of(each, vnet) != kept[port_name(each)]})


def attachment_of(member: Json, vnet: Json) -> Attachment:
    vlan = vlan_of(member) or vlan_of(vnet)
    return Attachment(vlan, tagged=vlan is not None and not is_untagged(member))


def is_untagged(member: Json) -> bool:
    return is_set(member.get("accessMode") if member.get("untagged") in (None, "") else member["untagged"])


def labels_of(vnet: Json) -> dict[str, bool]:
    """The labels that select ports, and whether those are tagged."""
    return {str(label["name"]): not is_set(label.get("accessMode")) for label in vnet.get("portTags") or []}


def port_name(port: Json) -> str:
    """port@node of a member or of a row in the list of ports, whose own `name` is decorated."""
    return f"{port.get('port')}@{port.get('switchName') or (port.get('switch') or {}).get('name')}"


def owner(vnet: Json) -> str:
    return str((vnet.get("tenant") or {}).get("name") or "")


def vlan_of(holder: Json) -> int | None:
    text = str(holder.get("vlan"))
    return int(text) if text.isdecimal() and int(text) > NO_VLAN else None


def is_set(flag: Any) -> bool:
    return str(flag).lower() in ("true", "1", "yes")


def _vpcs(netris: Netris) -> list[Json]:
    try:
        return netris.rows("/api/v2/vpc")
    except NetrisRefused as error:
        if error.status in (403, 404):  # This user has the plain list only.
            return []
        raise
