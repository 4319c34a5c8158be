"""Follows each TI's chain from HCA to samples, and names the first broken link."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...docker import containers
from ...docker.containers import Container
from ...docker.engine import DEFAULT_HOST, Engine
from ...errors import InvalidInput, TelemetryError
from ...host import disk, hcas
from ...service import folders
from ...service.faults import Faults, concurrently
from ...service.services import Probe
from ..bringup.instance import Instance
from . import pending
from .instances import TI, port_faults
from .samples import Samples, ask_for_samples

Json = dict[str, Any]


def examine(options: Mapping[str, Any]) -> Json:
    """What `ufm_telemetry_info` returns."""
    root = folders.checked_root(options["data_root"])
    wanted = {instance["port"]: instance["hca"] for instance in options["instances"] or []}
    faults = Faults()
    faults.add(*port_faults(list(wanted)))
    faults.raise_any()
    ports = hcas.read_ports(options["sysfs_root"])
    states = _pending_states(root, wanted)
    try:
        rows, running = (_bringups if options["bringup"] else _containers)(options, root, wanted)
    except TelemetryError as error:
        if error.result.keys() & {"engine_missing", "engine_silent"}:
            known = [{"port": port, **_hca_health(hca, None, ports)} for port, hca in sorted(wanted.items())]
            error.result.update(cause="engine_down", instances=known, pending_states=states, full=disk.full([root]))
        raise
    rows = [{**row, **_hca_health(wanted.get(row["port"], hcas.AUTO), row["hca"], ports)} for row in rows]
    return {
        "instances": rows,
        "unlisted": sorted(running - {row["port"] for row in rows}),
        "pending_states": states,
        "full": disk.full([root, *(row["data_dir"] for row in rows if row["data_dir"])]),
    }


def _pending_states(root: str, ports: Iterable[int]) -> dict[str, str]:
    try:
        return pending.read(root)
    except TelemetryError:  # which must not hide the rest of the host
        return dict.fromkeys(map(str, ports), "unreadable")


def _hca_health(wanted: str, used: str | None, ports: Sequence[hcas.HcaPort]) -> Json:
    name = (used or wanted) if wanted == hcas.AUTO else wanted
    try:
        hcas.choose(name, ports)
    except InvalidInput as error:
        exists = any(name in (hcas.AUTO, port.name) for port in ports)
        return {"hca_cause": "hca_down" if exists else "hca_missing", "hca_fault": str(error)}
    return {"hca_cause": None, "hca_fault": None}


def _containers(options: Mapping[str, Any], root: str, wanted: Mapping[int, str]) -> tuple[list[Json], set[int]]:
    """The rows, and the ports of all TIs that run, whatever their data root."""
    engine = Engine(options["docker_host"], options["timeout"])
    tis = [found for found in containers.find(engine).values() if found.labels.get("role") == TI.role]
    ours = {found.name: found for found in tis if found.belongs_to(TI.role, root)}
    if options["instances"] is None:
        wanted = {int(container.labels["port"]): hcas.AUTO for container in ours.values()}
    client = ["docker"] if engine.address == DEFAULT_HOST else ["docker", "--host", engine.address]

    def one(port: int) -> Json:
        row = _container(port, wanted[port], ours.get(TI.name(port)), root, options["timeout"])
        return {**row, "restart_command": [*(["podman"] if engine.is_podman else client), "restart", TI.name(port)]}

    return concurrently(one, sorted(wanted)), {int(found.labels["port"]) for found in tis if found.state == "running"}


def _container(port: int, hca: str, container: Container | None, root: str, timeout: float) -> Json:
    name = TI.name(port)
    row = _row(port, name, exists=container is not None, hca=container.labels.get("hca") if container else None)
    if container is None:
        fault = f"There is no container {name} for the data root {root}. Deploy the TI."
        return {**row, "cause": "container_missing", "fault": fault}
    row["data_dir"] = container.labels.get("data-dir") or str(TI.folder(root, port).place("data"))
    if container.state != "running":
        fault = f"The container {name} is {container.state}. See `docker logs {name}`, and deploy again."
        return {**row, "cause": "container_stopped", "fault": fault}
    probe = ask_for_samples(container.labels.get("address", "0.0.0.0"), port, timeout)
    return _running(row, hca, probe, f"`docker logs {name}`")


def _bringups(options: Mapping[str, Any], root: str, wanted: Mapping[int, str]) -> tuple[list[Json], set[int]]:
    stored = folders.numbered_folders(Path(root, "bringup"))
    if options["instances"] is None:
        wanted = {port: hcas.AUTO for port in stored if Instance(root, port, options).history().current}
    rows = concurrently(lambda port: _bringup(Instance(root, port, options), wanted[port]), sorted(wanted))
    others = [port for port in stored if port not in wanted]
    return rows, {port for port in others if Instance(root, port, options).observe(present=False).processes}


def _bringup(instance: Instance, hca: str) -> Json:
    seen, name = instance.observe(present=True), instance.name
    current, logs = seen.history.current, f"the logs under {instance.folder.path}"
    row = _row(instance.port, name, exists=current is not None, hca=current.hca if current else None)
    row["restart_command"] = instance.restart_command()
    if current is None:
        return {**row, "cause": "container_missing", "fault": f"{name} is not set up. Deploy the TI."}
    row["data_dir"] = str(instance.folder.place("data"))
    if not seen.processes:
        return {**row, "cause": "container_stopped", "fault": f"{name} does not run. See {logs}, and deploy again."}
    return _running(row, hca, seen.probe or Probe(f"{name} does not listen on port {instance.port}."), logs)


def _row(port: int, name: str, *, exists: bool, hca: str | None) -> Json:
    nothing_seen = {"running": False, "serving": False, "idle": False}
    nothing_known = dict.fromkeys(("cause", "fault", "sample_age", "data_dir"))
    return {"port": port, "hca": hca, "container": name, "exists": exists, **nothing_seen, **nothing_known}


def _running(row: Json, hca: str, probe: Probe, logs: str) -> Json:
    row = {**row, "running": True, "serving": probe.problem is None, "idle": probe.idle}
    row["sample_age"] = probe.age if isinstance(probe, Samples) else None
    if hca not in (hcas.AUTO, row["hca"]):
        fault = f"{row['container']} collects from {row['hca']}, not from {hca}. Deploy again."
        return {**row, "cause": "container_wrong_hca", "fault": fault}
    if probe.idle:
        fault = f"{probe.problem} Check whether UTM has paused it, then its HCA and {logs}."
        return {**row, "cause": "port_empty", "fault": fault}
    return {**row, "cause": "port_silent", "fault": f"{probe.problem} See {logs}."} if probe.problem else row
