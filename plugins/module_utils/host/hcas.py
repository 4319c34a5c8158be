"""A host's RDMA adapters, read from sysfs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InvalidInput, listing

AUTO = "auto"
SM_DISABLED = 0x400  # in a port's capability mask


@dataclass(frozen=True)
class HcaPort:
    name: str
    port: int
    link_layer: str | None
    state: str | None
    usable: bool
    physical_state: str | None = None
    rate: str | None = None
    hca_type: str | None = None
    firmware: str | None = None
    board_id: str | None = None
    node_guid: str | None = None


def read_ports(sysfs_root: str) -> list[HcaPort]:
    """Every port, with mlx5_2 before mlx5_10. A host without the drivers has none."""
    if not Path(sysfs_root).is_dir():
        raise InvalidInput(f"sysfs_root {sysfs_root} is not a folder. Give the place where sysfs is mounted.")
    folders = Path(sysfs_root).glob("class/infiniband/*/ports/*")
    ports = [_read_port(folder) for folder in folders if folder.name.isdecimal()]
    return sorted(ports, key=lambda port: (re.sub(r"\d+", lambda digits: digits[0].zfill(9), port.name), port.port))


def _read_port(folder: Path) -> HcaPort:
    device = folder.parent.parent
    link_layer, state = _attribute(folder / "link_layer"), _state(folder / "state")
    return HcaPort(
        name=device.name,
        port=int(folder.name),
        link_layer=link_layer,
        state=state,
        usable=state == "ACTIVE" and link_layer in ("InfiniBand", "IB"),
        physical_state=_state(folder / "phys_state"),
        rate=_attribute(folder / "rate"),
        hca_type=_attribute(device / "hca_type"),
        firmware=_attribute(device / "fw_ver"),
        board_id=_attribute(device / "board_id"),
        node_guid=_attribute(device / "node_guid"),
    )


def _attribute(path: Path) -> str | None:
    try:
        return path.read_text(errors="replace").strip() or None
    except OSError:  # drivers omit attributes, and reading the rate of a port that is down can fail
        return None


def _state(path: Path) -> str | None:
    """The name in a value such as "4: ACTIVE"."""
    value = _attribute(path)
    return value and value.rpartition(":")[2].strip()


def umad_name(sysfs_root: str, port: HcaPort) -> str | None:
    """The port's device for management packets, such as umad3. Its number is unrelated to the HCA's."""
    for folder in Path(sysfs_root).glob("class/infiniband_mad/umad*"):
        if (_attribute(folder / "ibdev"), _attribute(folder / "port")) == (port.name, str(port.port)):
            return folder.name
    return None


def can_manage_subnet(sysfs_root: str, port: HcaPort) -> bool:
    """False only where the driver says so."""
    mask = _attribute(Path(sysfs_root, "class/infiniband", port.name, "ports", str(port.port), "cap_mask"))
    try:
        return not int(mask or "0", 16) & SM_DISABLED
    except ValueError:
        return True


def choose(wanted: str, ports: Sequence[HcaPort], current: str | None = None) -> str:
    """The HCA to collect from. `auto` stays on the `current` one for as long as that is usable."""
    usable = list(dict.fromkeys(port.name for port in ports if port.usable))
    if wanted in usable:
        return wanted
    if wanted == AUTO and usable:
        return current if current is not None and current in usable else usable[0]

    concerned = [port for port in ports if wanted in (AUTO, port.name)]
    seen = listing([f"{port.name} port {port.port} is {port.state} ({port.link_layer})" for port in concerned])
    if wanted == AUTO:
        cause = f"No HCA is an active InfiniBand one: {seen or 'the host has none'}."
    elif concerned:
        cause = f"HCA {wanted} is not an active InfiniBand one: {seen}."
    else:
        cause = f"The host has no HCA {wanted!r}."
    if usable:
        raise InvalidInput(f"{cause} Use auto, or a usable HCA: {listing(usable)}.")
    raise InvalidInput(f"{cause} None is usable: check the driver, the link type, the cable and the subnet manager.")
