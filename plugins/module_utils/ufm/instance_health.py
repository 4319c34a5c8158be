"""Follows each TI's chain from container to samples, and names the first broken link."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import containers, folders
from .containers import Container
from .engine import Engine
from .faults import Faults, concurrently
from .instances import TI, ask_for_samples, port_faults


def examine(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    root = folders.checked_root(options["data_root"])
    wanted = {instance["port"]: instance["hca"] for instance in options["instances"] or []}
    faults = Faults()
    faults.add(*port_faults(list(wanted)))
    faults.raise_any()
    found = containers.find(Engine(options["docker_host"], options["timeout"]))
    ours = {name: container for name, container in found.items() if container.belongs_to(TI.role, root)}
    if options["instances"] is None:
        wanted = {int(container.labels["port"]): "auto" for container in ours.values()}

    def one(port: int) -> dict[str, Any]:
        return _examine(port, wanted[port], ours.get(TI.name(port)), root, options["timeout"])

    return concurrently(one, sorted(wanted))


def _examine(port: int, hca: str, container: Container | None, root: str, timeout: float) -> dict[str, Any]:
    name = TI.name(port)
    row = {"port": port, "hca": None, "container": name, "exists": container is not None}
    row.update(running=False, serving=False, idle=False)
    if container is None:
        return {**row, "fault": f"There is no container {name} for the data root {root}. Deploy the TI."}
    row["hca"] = container.labels.get("hca")
    if container.state != "running":
        return {
            **row,
            "fault": f"The container {name} is {container.state}. See `docker logs {name}`, and deploy again.",
        }

    answer = ask_for_samples(container.labels.get("address", "0.0.0.0"), port, timeout)
    fault = None
    if hca not in ("auto", row["hca"]):
        fault = f"{name} collects from {row['hca']}, not from {hca}. Deploy again."
    elif answer.idle:
        fault = f"{answer.problem} Check whether UTM has paused it, then its HCA and `docker logs {name}`."
    elif answer.problem:
        fault = f"{answer.problem} See `docker logs {name}`."
    return {**row, "running": True, "serving": answer.problem is None, "idle": answer.idle, "fault": fault}
