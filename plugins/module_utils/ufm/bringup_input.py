"""The bring-up module's options, checked and turned into what is wanted."""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
from collections.abc import Mapping
from typing import Any

from ..errors import InvalidInput, listing
from . import data_dirs, hcas, instances
from .bringup_instance import SEARCH_PATH, Instance
from .bringup_package import Package, read_package
from .bringup_plan import Revision, Wanted, digests
from .faults import Faults
from .image_choices import ARCHITECTURES

_PLAIN_PATH = re.compile(r"[\w/.+@-]*", re.ASCII)
_SIZE = re.compile(r"([1-9]\d*)([kmg])")


def package_file(options: Mapping[str, Any]) -> str:
    """The path that `package` gives for this host."""
    given, machine = options["package"], platform.machine()
    if isinstance(given, Mapping):
        if unknown := [str(key) for key in given if key not in ARCHITECTURES]:
            raise InvalidInput(f"package has the unknown key {listing(unknown)}. Use {listing(list(ARCHITECTURES))}.")
        fitting = [path for key, path in given.items() if path and ARCHITECTURES[key] == ARCHITECTURES.get(machine)]
        if not fitting or any(path != fitting[0] for path in fitting):
            raise InvalidInput(f"The host is {machine}, and package has {len(fitting)} entries for that. Give one.")
        given = fitting[0]
    if not isinstance(given, str) or not given.strip():
        raise InvalidInput(f"package is {given!r}. Give the path of the bring-up package, a tar.gz on the controller.")
    return given.strip()


def package(options: Mapping[str, Any]) -> tuple[Package, str | None]:
    """With its path on this host, if it is here. Called without the action plugin, the module reads it itself."""
    if options["package_content"]:
        found, path = Package(**options["package_content"]), options["package_path"]
    else:
        path = package_file(options)
        found = read_package(path)
    if found.architectures and platform.machine() not in found.architectures:
        raise InvalidInput(
            f"{found.name} holds programs for {listing(found.architectures)}, and the host is {platform.machine()}. "
            "Give package as a mapping with an entry for each architecture."
        )
    return found, path


def missing_packages(options: Mapping[str, Any]) -> list[str]:
    """By Debian's names. Debian's Python has venv, but without the ensurepip that it needs."""
    missing = []
    if options["start_command"][:1] == ["supervisord"] and not shutil.which("supervisord", path=SEARCH_PATH):
        missing.append("supervisor")
    probe = [shutil.which("python3", path=SEARCH_PATH) or "python3", "-c", "import ensurepip, venv"]
    try:
        subprocess.run(probe, capture_output=True, timeout=options["timeout"], check=True)
    except (OSError, subprocess.SubprocessError):
        missing.append("python3-venv")
    return missing


def wanted(options: Mapping[str, Any], root: str, found: Package | None, faults: Faults) -> dict[int, Wanted]:
    """Faulty input still gives a TI where it can, so that the later checks report their faults too."""
    common = _revision_options(options, root, faults)
    shared = instances.user_settings(options["settings"], faults)
    address = "0.0.0.0"
    with faults.caught():
        address = instances.listen_address(options["listen_address"])
    hca_ports = hcas.read_ports(options["sysfs_root"])

    result = {}
    for given in options["instances"]:
        port, hca, data_dir = given["port"], given["hca"], None
        if instances.port_faults([port]):
            continue
        instance = Instance(root, port, options)
        current = instance.history().current
        with faults.caught():
            hca = hcas.choose(hca, hca_ports, current.hca if current else None)
        if options["common_data_dir"]:
            with faults.caught():
                data_dir = data_dirs.choose(options["common_data_dir"], instance.folder, port)
        # With no container around them, TIs would share the package's default folders.
        places = {
            "data_dir": instance.folder.place("data", data_dir),
            "ibdiag_output_dir": instance.folder.path / "ibd",
        }
        settings = [*instances.RETENTION, *instances.mode_settings(options, hca, ""), *instances.own_settings(places)]
        settings += shared + instances.user_settings(given["settings"], faults)
        settings += instances.own_settings({"hca": hca, instances.ENDPOINT: instances.endpoint(address, port)})
        digest = found.digest if found else ""
        result[port] = Wanted(
            port, Revision(digest, hca, address, {**common, "data_dir": data_dir}, digests(settings)), settings
        )
    return result


def _revision_options(options: Mapping[str, Any], root: str, faults: Faults) -> dict[str, Any]:
    for name, path in (("data_root", root), ("common_data_dir", options["common_data_dir"] or "")):
        if not _PLAIN_PATH.fullmatch(path):
            faults.add(f"{name} is {path!r}, which the package puts into commands. Use letters, digits and /_.-+@.")
    for name in ("init_command", "start_command"):
        if not options[name]:
            faults.add(f"{name} is empty. Give a command, or leave the option out.")
    if options["sample_rate"] < 1:
        faults.add(f"sample_rate is {options['sample_rate']}. Give the seconds between samples, 1 or more.")
    size = _SIZE.fullmatch(options["log_max_size"])
    if not size or options["log_max_files"] < 2:  # Supervisor needs an older file to rotate to
        faults.add("The log limits are not valid. Give log_max_size such as 10m, and log_max_files of 2 or more.")
    kept = ("init_command", "start_command", "sample_rate", "log_max_files", "sysfs_root", "dev_root")
    log_max_bytes = int(size[1]) * 1024 ** ("kmg".index(size[2]) + 1) if size else 0
    return {**{name: options[name] for name in kept}, "log_max_bytes": log_max_bytes}
