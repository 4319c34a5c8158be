"""One batch of an upgrade, wave by wave: note, pause, replace, go back if need be, resume, finish.

No host leaves the play before the last step, so the wave is resumed whatever went wrong. A fault is noted as trouble
instead, which makes the other steps hold back and keeps later batches from starting.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from ...module_utils.errors import TelemetryError
from ..settings.resolver import Json
from ..steps.task import HostLost, Run, Task
from . import decisions, fleet_steps, host_calls, host_steps, members, plans
from .host_steps import later_step
from .plans import HostPlan


def trouble(run: Run) -> list[str]:
    return list(run.notes.all("trouble"))


def waves(run: Run) -> list[int]:
    """The batch's, or none where it has nothing to do."""
    return [1, 2][: run.notes.get("waves", run.batch[0], 0)]


def _is_last(task: Task) -> bool:
    return task.wave == len(waves(task))


@contextlib.contextmanager
def _noting_trouble(task: Task, plan: HostPlan, preface: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # of any kind, since the play ignores these steps' errors
        task.notes.put("trouble", f"{task.host}: {preface}{error}", task.host)
        plan.is_down |= isinstance(error, HostLost) or bool(preface)
        plan.save(task.notes)
        raise TelemetryError(f"{preface}{error}") from None


def _tell_utm(task: Task, hosts: Sequence[HostPlan], wanted: list[Json], **options: object) -> None:
    if wanted:
        result = members.update(task, task.settings_of(task.service.host), task.service.key, wanted, **options)
        for host in hosts:
            host.utm_failure = str(result["msg"]) if result.get("failed") else ""


def _save(task: Task, hosts: Sequence[HostPlan]) -> None:
    for host in hosts:
        host.save(task.notes)
        if failure := host.utm_failure or host.stack_failure:
            task.notes.put("trouble", failure, None)


def plan(task: Task) -> None:
    if task.check_mode or (trouble(task) and not waves(task)):
        return
    hosts, seen = fleet_steps.served(task), fleet_steps.read_members(task)
    found = decisions.by_url(seen["previous"]) if "previous" in seen else None
    decisions.choose_states(hosts, found, pause=True)
    uncovered = decisions.choose_waves(hosts, found or {})
    if any(host.has_work for host in hosts):
        count = max((ti.wave for host in hosts for ti in host.listed), default=1)
        task.notes.put("waves", task.batch[0], max(count, len(waves(task))))
        for host in hosts:
            host.utm_failure = str(seen["msg"]) if seen.get("failed") else ""
    if uncovered:
        others = plans.load_all(task.notes, sorted(set(task.remaining) - set(task.batch)))
        peers = [other for other in others if other.utm_url == task.service.key]
        _tell_utm(task, hosts, [ti for group in uncovered for ti in decisions.cover(peers, found or {}, group)])
    _save(task, hosts)


@later_step
def note(task: Task, plan: HostPlan) -> None:
    if not trouble(task):
        with _noting_trouble(task, plan):
            host_calls.set_pending(task, plan, plan.wanted_pending or plan.pending)


def pause(task: Task) -> None:
    if not trouble(task):
        hosts = fleet_steps.served(task)
        wanted = [
            host.member(ti, "paused") for host in hosts for ti in host.listed if ti.pauses and ti.wave == task.wave
        ]
        keeps_coverage = not task.settings_of(task.service.host)["ufm_telemetry_allow_coverage_loss"]
        _tell_utm(task, hosts, wanted, keep_coverage=keeps_coverage)
        _save(task, hosts)


@later_step
def replace(task: Task, plan: HostPlan) -> None:
    ports = [ti.port for ti in plan.listed if ti.wave == task.wave and ti.action != "remove"]
    if ports and not plan.ready and not trouble(task):
        with _noting_trouble(task, plan):
            result = host_calls.call(task, instances=host_calls.listed(task.settings, ports))
            replaced = [ti["port"] for ti in result.get("instances", []) if ti["action"] == "recreate"]
            task.notes.put("replaced", f"{task.host} {task.wave}", replaced)
            host_calls.record(task, plan, result)


@later_step
def go_back(task: Task, plan: HostPlan) -> None:
    """The whole wave, so that a batch never stays on two versions."""
    if trouble(task) and (ports := task.notes.get("replaced", f"{task.host} {task.wave}")):
        with _noting_trouble(task, plan, "Going back failed too: "):
            instances = host_calls.listed(task.settings, ports)
            host_calls.record(task, plan, host_calls.call(task, state="rolled_back", instances=instances))


def resume(task: Task) -> None:
    """The last wave also registers what is new. A host that is down is not waited for, and keeps its note."""
    hosts = fleet_steps.served(task)
    if _is_last(task) and not trouble(task):
        fleet_steps.tell_service(task, [host for host in hosts if host.has_work or task.service.kind == "stack"])
    elif task.service.kind == "utm":
        up, down = ([host for host in hosts if host.is_down == is_down] for is_down in (False, True))
        _tell_utm(task, [], _resumed(down, task.wave), wait_timeout=0)
        _tell_utm(task, up, _resumed(up, task.wave))
    _save(task, hosts)


def _resumed(hosts: Sequence[HostPlan], wave: int) -> list[Json]:
    return [
        host.member(ti)
        for host in hosts
        for ti in host.listed
        if ti.wave == wave and ti.is_member and str(ti.port) in host.wanted_pending
    ]


@later_step
def finish(task: Task, plan: HostPlan) -> None:
    if not plan.runs_tis:
        return
    if found := task.notes.all("trouble"):
        if not (plan.utm_failure or plan.is_down):
            with contextlib.suppress(TelemetryError):  # the next run finds that nothing is pending
                host_calls.set_pending(task, plan, {})
        said = f"The upgrade stops at this batch, and later hosts are untouched. {' '.join(found)}"
        raise TelemetryError(said if task.host in found.values() else host_calls.explained(task, said))
    if _is_last(task):
        with _noting_trouble(task, plan):
            host_steps.finish_host(task, plan)
