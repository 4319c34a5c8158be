"""The steps that run once for all hosts. Those that call a service never fail: they give each host its verdict."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils.errors import InvalidInput, TelemetryError
from ...module_utils.ufm.utm.status import canonical_url
from ..roles import ti_targets
from ..settings.resolver import Json
from ..steps.task import Run, Service, Task
from ..summary.places import without_login
from . import decisions, members, plans, retirement
from .plans import HostPlan


def check(task: Task) -> None:
    """Shows the faults of all hosts in one table, and stops the run on mixed fabrics."""
    found = plans.load_all(task.notes, task.play_hosts)
    if (table := decisions.fault_table(found)) and task.notes.claim("fault table"):
        task.say(table)
    if mixed := decisions.mixed_fabrics([plan for plan in found if not plan.faults]):
        raise InvalidInput(" ".join(mixed))


def utms(run: Run) -> list[Service]:
    """The hosts without a UTM count as one too."""
    first = {plan.utm_url: plan for plan in reversed(plans.load_all(run.notes, run.batch))}
    return [
        Service("utm", url, without_login(url) or "no UTM", plan.name, plan.utm_caller)
        for url, plan in sorted(first.items())
    ]


def services(run: Run) -> list[Service]:
    first = {plan.stack: plan.name for plan in reversed(plans.load_all(run.notes, run.batch)) if plan.stack}
    return [*utms(run), *(Service("stack", key, "Prometheus", host) for key, host in first.items())]


def served(task: Task) -> list[HostPlan]:
    """The batch's hosts that use this round's service."""
    service, found = task.service, plans.load_all(task.notes, task.batch)
    return [plan for plan in found if (plan.utm_url if service.kind == "utm" else plan.stack) == service.key]


def read_members(task: Task) -> Json:
    service = task.service
    return members.read(task, task.settings_of(service.host), service.key) if service.key else {}


def plan(task: Task) -> None:
    hosts, seen = served(task), read_members(task)
    decisions.choose_states(hosts, decisions.by_url(seen["previous"]) if "previous" in seen else None)
    for host in hosts:
        host.utm_failure = str(seen["msg"]) if seen.get("failed") and not members.is_missing(seen) else ""
    save(task, hosts)


def register(task: Task) -> None:
    """Gives UTM the members, or Prometheus the targets, and takes the retired hosts out of either."""
    hosts = served(task)
    tell_service(task, hosts, retires=any(host.retires for host in hosts))
    save(task, hosts)


def tell_service(task: Task, hosts: Sequence[HostPlan], *, retires: bool = False) -> None:
    service, settings = task.service, task.settings_of(task.service.host)
    retired = settings["ufm_telemetry_retired_hosts"] if retires else []
    known = []
    if service.kind == "stack":
        targets = [host.targets() for host in hosts if host.runs_tis] + [
            {"host": name, "instances": []} for name in retired
        ]
        try:
            known, failure = ti_targets.replace(task, settings, targets).get("removed_ti_hosts", []), ""
        except TelemetryError as error:
            failure = str(error)
        for host in hosts:
            host.stack_failure = failure
    elif service.key and (retired or not all(host.is_managed and not host.has_work for host in hosts)):
        wanted = [host.member(ti) for host in hosts for ti in host.listed]
        absent = {"absent_hosts": retirement.addresses(settings, retired, hosts)} if retired else {}
        result = members.update(task, settings, service.key, wanted, **absent)
        known = result.get("matched_hosts", [])
        blame(hosts, result)
    if retired:
        retirement.note_matches(task, retired, known, is_last=service == services(task)[-1])


def blame(hosts: Sequence[HostPlan], result: Json) -> None:
    """A failed call counts against the hosts whose members UTM does not show as asked, or else against all."""
    reached = set(map(canonical_url, result.get("settled", [])))
    behind = {host.name for host in hosts if any(canonical_url(host.url(ti)) not in reached for ti in host.listed)}
    for host in hosts:
        is_blamed = result.get("failed") and (host.name in behind or not behind)
        host.utm_failure = str(result["msg"]) if is_blamed else ""


def save(task: Task, hosts: Sequence[HostPlan]) -> None:
    """Also sums up the batch. Ansible asks for that once for each host, so it must not take a pass over all."""
    for host in hosts:
        host.save(task.notes)
    batch = plans.load_all(task.notes, task.batch)
    is_busy = any(host.has_work or host.utm_failure or host.stack_failure for host in batch)
    task.notes.put("rollout", "busy", is_busy)
    task.notes.put(
        "rollout", "due", is_busy or any(host.stack or host.retires or not host.is_managed for host in batch)
    )


def is_due(run: Run) -> bool:
    """Whether anything is left to do after the plan."""
    return bool(run.notes.get("rollout", "due"))


def is_busy(run: Run) -> bool:
    """Whether any host has work, or a verdict against it."""
    return bool(run.notes.get("rollout", "busy"))
