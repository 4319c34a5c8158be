"""Recognises the containers that the vendor's script or a person made, by the ini in their /config mount."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..docker import containers
from ..docker.engine import Engine, Gone
from ..errors import InvalidInput, listing
from ..host import disk, trees
from . import folders
from .record import Original, Record
from .services import Kind, Service

UFM_PLUGINS = "/opt/ufm/files/conf/plugins"


def find(engine: Engine, kind: Kind) -> list[Original]:
    with engine.trying("list containers"):
        rows = engine.api.containers(all=True)
    found = []
    for row in rows:
        if f"{containers.LABEL_PREFIX}role" not in (row.get("Labels") or {}) and row["State"] != "removing":
            with contextlib.suppress(Gone):
                found.append(_read(engine, kind, containers.details(engine, row["Id"])))
    return [original for original in found if original]


def _read(engine: Engine, kind: Kind, details: Mapping[str, Any]) -> Original | None:
    mounts = {os.path.normpath(mount["Destination"]): mount for mount in details["Mounts"] if mount.get("Source")}
    own = {name: mounts.pop(f"/{name}")["Source"] for name in kind.mounts if f"/{name}" in mounts}
    # isfile() also passes over the folders of unrelated containers that this user may not read.
    if "config" not in own or not os.path.isfile(Path(own["config"], kind.ini_name)):
        return None
    config = details["Config"]
    with engine.trying(f"inspect the image of {details['Name']}"):
        built_in = engine.api.inspect_image(details["Image"])["Config"].get("Env") or []
    return Original(
        id=details["Id"],
        name=details["Name"].lstrip("/"),
        running=details["State"]["Status"] in containers.UP,
        image_id=details["Image"],
        image_name=config["Image"],
        config={**config, "HostConfig": containers.host_config_of(details)},
        folders=own,
        ini_text=folders.read_file(Path(own["config"], kind.ini_name)) or "",
        binds=[_bind(mount) for mount in mounts.values()],
        environment=[item for item in config.get("Env") or [] if item not in built_in],
    )


def _bind(mount: Mapping[str, Any]) -> str:
    return f"{mount.get('Name') or mount['Source']}:{mount['Destination']}{'' if mount['RW'] else ':ro'}"


def on_port(found: Sequence[Original], kind: Kind, port: int, record: Record) -> Original | None:
    """The one that a service on `port` would compete with, or whose adoption is unfinished."""
    rivals = [original for original in found if kind.port_in is None or kind.port_in(original.ini_text) == port]
    if record.is_adopting and (known := record.original):
        # It may be gone, or have been made again, and its ini may be the very file that we edit.
        again = next((original for original in rivals if original.name == known.name), known)
        return replace(known, id=again.id, running=known.running or again.running)
    rivals = [original for original in rivals if original.running] or rivals
    if len(rivals) > 1:
        names = listing(sorted(original.name for original in rivals))
        raise InvalidInput(f"The containers {names} are all set up for port {port}. Remove all but the one to adopt.")
    return rivals[0] if rivals else None


def check(original: Original) -> None:
    if Path(original.folders["config"]).is_relative_to(UFM_PLUGINS):
        raise InvalidInput(f"{original.name} is a plugin of UFM, and cannot be adopted. Manage it with ufm_plugin.")
    host_config = original.config["HostConfig"]
    named = [bind.split(":")[1] for bind in host_config.get("Binds") or [] if ":" in bind]
    named += [mount["Target"] for mount in host_config.get("Mounts") or [] if mount.get("Source")]
    for name, source in original.folders.items():
        if host_config.get("AutoRemove") and f"/{name}" not in map(os.path.normpath, named):
            raise InvalidInput(
                f"{original.name} runs with --rm and keeps /{name} in an unnamed volume, which would go when it stops. "
                f"Copy {source} to a folder, and run it with that folder mounted."
            )


def needs(original: Original, service: Service) -> list[disk.Need]:
    """The room for the copies of its folders."""
    found = []
    for name, source in original.folders.items():
        target = service.folder.place(name, service.data_dir)
        with folders.using(Path(source)):
            size = trees.bytes_to_copy(Path(source), target)
        found.append(disk.Need(str(target), size, f"the copy of {source} of {original.name}", "choose a larger disk"))
    return [need for need in found if need.size]
