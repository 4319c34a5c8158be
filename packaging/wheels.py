"""The controller's Python packages, for a Python and a machine that may differ from these."""

from __future__ import annotations

import email
import sys
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from programs import run

OLDEST_GLIBC = 17  # manylinux2014


@dataclass(frozen=True)
class Controller:
    python: str  # 3.12
    machine: str  # as `uname -m` prints it
    glibc: int  # the minor version

    def platforms(self) -> list[str]:
        """pip does not infer the older manylinux_2_N tags from a newer one."""
        tags = [f"manylinux_2_{minor}" for minor in range(self.glibc, OLDEST_GLIBC - 1, -1)]
        return [f"{tag}_{self.machine}" for tag in (*tags, "manylinux2014")]

    def needs(self, requirement: Requirement, extras: Iterable[str]) -> bool:
        markers = {
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
            "implementation_version": f"{self.python}.0",
            "implementation_name": "cpython",
            "platform_python_implementation": "CPython",
            "platform_machine": self.machine,
            "platform_system": "Linux",
            "sys_platform": "linux",
            "os_name": "posix",
        }
        marker = requirement.marker
        return marker is None or any(marker.evaluate({**markers, "extra": extra}) for extra in ("", *extras))


def download(requirements: Iterable[str], controller: Controller, folder: Path) -> None:
    """pip judges markers by the Python that runs it, whatever --python-version says, so we add what it leaves out."""
    wanted = set(requirements)
    while True:
        for earlier in folder.glob("*.whl"):  # a further requirement may change the versions
            earlier.unlink()
        run(
            *(sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--only-binary=:all:"),
            *(f"--dest={folder}", f"--python-version={controller.python}", "--implementation=cp"),
            *(f"--platform={platform}" for platform in controller.platforms()),
            *sorted(wanted),
            remedy="Check that pip reaches its index, and that the ansible-core you chose supports that Python.",
        )
        further = unmet(wanted, controller, folder) - wanted
        if not further:
            return
        wanted |= further


def unmet(requirements: Iterable[str], controller: Controller, folder: Path) -> set[str]:
    """What the controller would ask for, directly or not, and not find in the folder."""
    wheels = dict(map(_describe, folder.glob("*.whl")))
    pending, seen, missing = [Requirement(text) for text in requirements], set(), set()
    while pending:
        requirement = pending.pop()
        requirement.marker = None
        if str(requirement) in seen:
            continue
        seen.add(str(requirement))
        version, dependencies = wheels.get(canonicalize_name(requirement.name), ("", []))
        if not version or not requirement.specifier.contains(version, prereleases=True):
            missing.add(str(requirement))
            continue
        pending += [other for other in map(Requirement, dependencies) if controller.needs(other, requirement.extras)]
    return missing


def _describe(wheel: Path) -> tuple[str, tuple[str, list[str]]]:
    with zipfile.ZipFile(wheel) as archive:
        path = next(name for name in archive.namelist() if name.partition(".dist-info/")[2] == "METADATA")
        metadata = email.message_from_bytes(archive.read(path))
    return canonicalize_name(metadata["Name"]), (metadata["Version"], metadata.get_all("Requires-Dist", []))
