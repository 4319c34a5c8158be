"""How Netris names DPUs and their VFs, and what to say of a name that it does not know."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InvalidInput, listing

MAX_VFS = 4096  # ours: Netris publishes no limit
_VF = re.compile(r"pf([01])vf(0|[1-9][0-9]{0,5})-dpu([1-9][0-9]{0,5})")
_DPU = re.compile(r"dpu[0-9]+@.+")
_INTERFACE_LABEL = re.compile(r"iface\.([^=]+)=(.+)")


class Vf(NamedTuple):
    pf: int
    number: int
    dpu: int

    @property
    def representor(self) -> str:
        """The interface on the DPU, which DTS counts."""
        return f"pf{self.pf}vf{self.number}"


class InterfaceLabel(NamedTuple):
    port: str
    value: str  # what a V-Net selects by


def interface_label(tag: str) -> InterfaceLabel | None:
    """`tag` is one of a server's tags, such as iface.eth3=storage."""
    match = _INTERFACE_LABEL.fullmatch(tag)
    return InterfaceLabel(*match.groups()) if match else None


def parse_vf(port: str) -> Vf | None:
    """`port` has no @server."""
    match = _VF.fullmatch(port)
    return Vf(*map(int, match.groups())) if match else None


def dpu_name(index: int, server: str) -> str:
    return f"dpu{index}@{server}"


def is_dpu_name(name: str) -> bool:
    return _DPU.fullmatch(name) is not None


def vf_names(count: int, ports: int = 2, dpu: int = 1, server: str | None = None) -> list[str]:
    if ports not in (1, 2):
        raise InvalidInput(f"ports is {ports}. A BlueField has 1 or 2.")
    if dpu < 1:
        raise InvalidInput(f"dpu is {dpu}. A server's DPUs are numbered from 1.")
    if not 0 <= count <= MAX_VFS:
        raise InvalidInput(f"The VF count is {count}. Give a number from 0 to {MAX_VFS}.")
    if count % ports:
        raise InvalidInput(f"{count} VFs cannot be split evenly over two ports. Use {count - 1} or {count + 1}.")
    suffix = f"-dpu{dpu}@{server}" if server else f"-dpu{dpu}"
    return [f"pf{pf}vf{number}{suffix}" for pf in range(ports) for number in range(count // ports)]


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The sentences for a name that is not there, with the nearest that are."""
    spelled = {each.lower(): each for each in sorted(known)}
    near = [spelled[each] for each in difflib.get_close_matches(name.lower(), spelled, n=5, cutoff=0.6)]
    if near:
        return f"Netris has no {kind} {name}. Near matches: {', '.join(near)}."
    return f"Netris has no {kind} {name}. It shows this user {listing(list(spelled.values()), 10) or 'none'}."
