"""Leaves out of our job each DTS that another job scrapes, such as the vendor guide's or a ServiceMonitor.

Only Prometheus's targets tell: an SRV name goes stale, and a monitor may read Endpoints that DPF does not write.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import urlsplit

from ...errors import listing
from ...kube.client import Json
from .scrape_jobs import DTS_JOB

_ByAddress = Mapping[tuple[str, int], list[Json]]


def left_to_us(services: list[Json], everyones: list[Json], theirs: list[Json]) -> tuple[list[Json], list[str]]:
    """The services for our job, and warnings. Of Prometheus's targets, `theirs` are those of other jobs."""
    their_pools = {target["scrapePool"] for target in theirs}
    ours = _by_address([t for t in everyones if t["scrapePool"] not in their_pools and _has_our_job(t)])
    others, left, warnings = _by_address(theirs), [], []
    for service in services:
        is_left, warning = _judge(service, ours, others)
        left += [service] if is_left else []
        warnings += [warning] if warning else []
    return left, warnings


def _judge(service: Json, ours: _ByAddress, others: _ByAddress) -> tuple[bool, str]:
    dpus = [(dpu, _targets_of(dpu, others)) for dpu in service.get("targets") or []]
    found = [target for _, targets in dpus for target in targets]
    if all(target["health"] == "down" for target in found):
        return True, ""
    subject = f"DTS {service.get('name')} is scraped by {listing(sorted({t['scrapePool'] for t in found}))}"
    if missed := sum(not targets for _, targets in dpus):
        return True, (
            f"{subject}, which misses {missed} of its {len(dpus)} DPUs. Our job takes all, so the others are scraped "
            "twice. Delete that job."
        )
    if all(any(_is_readable(target, dpu) for target in targets) for dpu, targets in dpus):
        by_dns = any("__meta_dns_name" in (target.get("discoveredLabels") or {}) for target in found)
        return False, (
            f"{subject}, so it gets no job of ours. That job loses the DPUs when DPF renames the service, and names "
            "no hosts. Delete it and run again, and ours takes over."
            if by_dns
            else ""
        )
    remedy = (
        f"Our rules, dashboards and checks need the labels job={DTS_JOB} and dpu_instance, which that job does not "
        "set. Add the relabelings in docs/kubernetes.md to it, or delete it, and run again."
    )
    if any(_targets_of(dpu, ours) for dpu, _ in dpus):  # taking our job away would silence the DPUs' alerts
        return True, f"{subject} as well as by our job. {remedy}"
    return False, f"{subject}, so it gets no job of ours. {remedy}"


def _has_our_job(target: Json) -> bool:
    return bool(target["labels"].get("job") == DTS_JOB)


def _is_readable(target: Json, dpu: Json) -> bool:
    return _has_our_job(target) and target["labels"].get("dpu_instance") == dpu.get("dpu_instance")


def _by_address(targets: list[Json]) -> _ByAddress:
    found = defaultdict(list)
    for target in targets:
        url = urlsplit(target["scrapeUrl"])
        found[(url.hostname or "").rstrip("."), url.port or 0].append(target)
    return found


def _targets_of(dpu: Json, targets: _ByAddress) -> list[Json]:
    hosts = {dpu.get("host"), dpu.get("address")}
    return [target for host in hosts if host for target in targets.get((host, dpu.get("port", 0)), [])]
