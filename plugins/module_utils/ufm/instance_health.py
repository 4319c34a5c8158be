"""Follows each TI's chain from HCA to samples, and names the first broken link."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import InvalidInput, TelemetryError
from . import containers, folders, hcas
from .bringup_instance import Instance
from .containers import Container
from .engine import DEFAULT_HOST, Engine
from .faults import Faults, concurrently
from .instances import TI, ask_for_samples, port_faults
from .services import Answer

Json = dict[str, Any]


def examine(options: Mapping[str, Any]) -> list[Json]:
    root = folders.checked_root(options["data_root"])
    wanted = {instance["port"]: instance["hca"] for instance in options["instances"] or []}
    faults = Faults()
    faults.add(*port_faults(list(wanted)))
    faults.raise_any()
    ports = hcas.read_ports(options["sysfs_root"])
    try:
        rows = (_bringups if options["bringup"] else _containers)(options, root, wanted)
    except TelemetryError as error:
        if error.result.keys() & {"engine_missing", "engine_silent"}:
            known = [{"port": port, **_hca_health(hca, None, ports)} for port, hca in sorted(wanted.items())]
            error.result.update(cause="engine_down", instances=known)
        raise
    return [{**row, **_hca_health(wanted.get(row["port"], hcas.AUTO), row["hca"], ports)} for row in rows]


def _hca_health(wanted: str, used: str | None, ports: Sequence[hcas.HcaPort]) -> Json:
    name = (used or wanted) if wanted == hcas.AUTO else wanted
    try:
        hcas.choose(name, ports)
    except InvalidInput as error:
        exists = any(name in (hcas.AUTO, port.name) for port in ports)
        return {"hca_cause": "hca_down" if exists else "hca_missing", "hca_fault": str(error)}
    return {"hca_cause": None, "hca_fault": None}


def _containers(options: Mapping[str, Any], root: str, wanted: Mapping[int, str]) -> list[Json]:
    engine = Engine(options["docker_host"], options["timeout"])
    ours = {name: found for name, found in containers.find(engine).items() if found.belongs_to(TI.role, root)}
    if options["instances"] is None:
        wanted = {int(container.labels["port"]): hcas.AUTO for container in ours.values()}
    client = ["docker"] if engine.address == DEFAULT_HOST else ["docker", "--host", engine.address]

    def one(port: int) -> Json:
        row = _container(port, wanted[port], ours.get(TI.name(port)), root, options["timeout"])
        return {**row, "restart_command": [*(["podman"] if engine.is_podman else client), "restart", TI.name(port)]}

    return concurrently(one, sorted(wanted))


def _container(port: int, hca: str, container: Container | None, root: str, timeout: float) -> Json:
    name = TI.name(port)
    row = _row(port, name, exists=container is not None, hca=container.labels.get("hca") if container else None)
    if container is None:
        fault = f"There is no container {name} for the data root {root}. Deploy the TI."
        return {**row, "cause": "container_missing", "fault": fault}
    if container.state != "running":
        fault = f"The container {name} is {container.state}. See `docker logs {name}`, and deploy again."
        return {**row, "cause": "container_stopped", "fault": fault}
    answer = ask_for_samples(container.labels.get("address", "0.0.0.0"), port, timeout)
    return _running(row, hca, answer, f"`docker logs {name}`")


def _bringups(options: Mapping[str, Any], root: str, wanted: Mapping[int, str]) -> list[Json]:
    if options["instances"] is None:
        stored = folders.numbered_folders(Path(root, "bringup"))
        wanted = {port: hcas.AUTO for port in stored if Instance(root, port, options).history().current}
    return concurrently(lambda port: _bringup(Instance(root, port, options), wanted[port]), sorted(wanted))


def _bringup(instance: Instance, hca: str) -> Json:
    seen, name = instance.observe(present=True), instance.name
    current, logs = seen.history.current, f"the logs under {instance.folder.path}"
    row = _row(instance.port, name, exists=current is not None, hca=current.hca if current else None)
    row["restart_command"] = instance.restart_command()
    if current is None:
        return {**row, "cause": "container_missing", "fault": f"{name} is not set up. Deploy the TI."}
    if not seen.processes:
        return {**row, "cause": "container_stopped", "fault": f"{name} does not run. See {logs}, and deploy again."}
    return _running(row, hca, seen.answer or Answer(f"{name} does not listen on port {instance.port}."), logs)


def _row(port: int, name: str, *, exists: bool, hca: str | None) -> Json:
    nothing_seen = {"running": False, "serving": False, "idle": False, "cause": None, "fault": None}
    return {"port": port, "hca": hca, "container": name, "exists": exists, **nothing_seen}


def _running(row: Json, hca: str, answer: Answer, logs: str) -> Json:
    row = {**row, "running": True, "serving": answer.problem is None, "idle": answer.idle}
    if hca not in (hcas.AUTO, row["hca"]):
        fault = f"{row['container']} collects from {row['hca']}, not from {hca}. Deploy again."
        return {**row, "cause": "container_wrong_hca", "fault": fault}
    if answer.idle:
        fault = f"{answer.problem} Check whether UTM has paused it, then its HCA and {logs}."
        return {**row, "cause": "port_empty", "fault": fault}
    return {**row, "cause": "port_silent", "fault": f"{answer.problem} See {logs}."} if answer.problem else row
