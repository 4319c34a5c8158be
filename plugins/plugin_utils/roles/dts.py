"""The steps of the role dts."""

from __future__ import annotations

from ...module_utils.errors import listing
from ..settings import clusters
from ..settings.resolver import Json, Settings
from ..steps.task import Run, Task, succeeded

IN_ONE_REPLY = 500  # about so many DPUs fit in a DNS message
DNS_WAIT = 60
TARGET_FIELDS = ("dpu_instance", "host", "port", "address")  # as the lookup dpu_targets has them


def _set_port(task: Task, state: str) -> None:
    own = task.settings.options("dts_", "port allow_node_effect wait wait_timeout")
    result = task.change(
        "dts_service", {**clusters.dpf(task.settings), **own, "state": state}, "the metrics port of DTS"
    )
    task.notes.put("dts changes", task.host, result["changed"])
    if task.check_mode and result["changed"]:
        task.say(result["patches"])


def expose(task: Task) -> None:
    _set_port(task, "present")


def withdraw(task: Task) -> None:
    _set_port(task, "absent")


def read(task: Task, **options: object) -> Json:
    own = task.settings.options("dts_", "cluster_domain")
    return task.call("dts_info", {**clusters.dpf(task.settings), **own, **options})


def _with_records(services: list[Json]) -> list[Json]:
    """Only a headless Service with endpoints has SRV records for DPUs."""
    return [each for each in services if each["current"] and each["service_type"] == "None" and each["targets"]]


def in_dns(settings: Settings, services: list[Json]) -> list[Json]:
    """Those whose SRV records are to be checked."""
    is_asked = settings["dts_dns_host"] or settings["dts_nameserver"]
    return [each for each in _with_records(services) if is_asked and len(each["targets"]) <= IN_ONE_REPLY]


def ask_dns(task: Task, settings: Settings, names: list[str], **options: object) -> Json:
    own = {"srv_names": names, "timeout": 5, **settings.options("dts_", "nameserver"), **options}
    return task.call("dts_info", own, on_host=bool(settings["dts_dns_host"]))


def list_dpus(task: Task) -> None:
    settings, found = task.settings, succeeded(read(task))
    services = found["services"]
    if checked := in_dns(settings, services):
        expected = [target for each in checked for target in each["targets"]]
        wait = min(settings["dts_wait_timeout"], DNS_WAIT)
        succeeded(
            ask_dns(
                task, settings, [each["srv_name"] for each in checked], expected_targets=expected, wait_timeout=wait
            )
        )
    targets = [{name: each[name] for name in TARGET_FIELDS} for each in found["targets"]]
    task.notes.put("dts targets", task.host, targets)
    task.say(" ".join([_count(targets), *_closed(task, services), *_records(settings, services, checked)]))


def targets_of(run: Run) -> list[Json]:
    return list(run.notes.get("dts targets", run.host))


def _count(targets: list[Json]) -> str:
    names = [target["dpu_instance"] for target in targets]
    return f"DTS has {len(names)} DPU target{'' if len(names) == 1 else 's'}{': ' if names else ''}{listing(names, 3)}."


def _closed(task: Task, services: list[Json]) -> list[str]:
    names = [each["name"] for each in services if each["current"] and not each["exposed"]]
    is_planned = task.check_mode and task.notes.get("dts changes", task.host)
    return [f"{'A real run would expose' if is_planned else 'Not exposed yet:'} {listing(names)}."] if names else []


def _records(settings: Settings, services: list[Json], checked: list[Json]) -> list[str]:
    if not (settings["dts_dns_host"] or settings["dts_nameserver"]):
        return []
    if not (headless := [each["name"] for each in _with_records(services)]):
        return ["No SRV check was made: no headless service has DPUs."]
    names = [each["name"] for each in checked]
    lines = (
        [f"The SRV records of {listing(names)} agree, seen from {settings['dts_dns_host'] or 'the controller'}."]
        if names
        else []
    )
    if beyond := [name for name in headless if name not in names]:
        lines.append(f"No SRV check was made of {listing(beyond)}: one DNS reply holds only about {IN_ONE_REPLY} DPUs.")
    return lines
