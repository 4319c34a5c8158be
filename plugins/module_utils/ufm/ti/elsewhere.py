"""TIs of ours that a removal would miss: those under another data root, and those that run in the other way."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from ...host import units
from ...service import folders
from ...service.services import Kind
from ..bringup import processes as bringup_processes

_REVISION = re.compile(r"(?P<root>.+)/bringup/(?P<port>[0-9]+)/revisions/[0-9]+")
_UNIT = re.compile(r"aifabric-bringup-(?P<port>[0-9]+)-\w+\.service")


def bringup_roots() -> dict[int, str]:
    """The data root of each bring-up TI that runs or has a unit, by port."""
    marks = filter(None, map(_REVISION.fullmatch, bringup_processes.marks_on_this_host()))
    roots = {int(mark["port"]): mark["root"] for mark in marks}
    for path in sorted(units.FOLDER.glob("aifabric-bringup-*")):
        if (unit := _UNIT.fullmatch(path.name)) and (root := units.data_root_of(path)):
            roots[int(unit["port"])] = root
    return roots


def missed(others: Mapping[int, str], listed: Collection[int], *, takes_all: bool, finds_any: bool) -> dict[int, str]:
    """Those of `others` that a removal is meant for. A host may have several deployments, each with its root."""
    return {port: root for port, root in sorted(others.items()) if port in listed or (takes_all and not finds_any)}


def bringup_under_other_roots(root: str) -> dict[int, str]:
    def is_here(port: int, found: str) -> bool:
        return os.path.realpath(f"{found}/bringup/{port}") == os.path.realpath(f"{root}/bringup/{port}")

    return {port: found for port, found in bringup_roots().items() if not is_here(port, found)}


def containers_under(root: str, kind: Kind) -> dict[int, str]:
    """By their records, since a host with the bring-up package need not have an engine."""
    stored = folders.numbered_folders(Path(root, kind.role))
    return {port: root for port in stored if kind.folder(root, port).read_record().release}
