"""Whether Prometheus holds recent counters from each expected TI and DPU, in at most three queries for each job."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Callable

from ..errors import InvalidInput, listing
from . import ti_targets
from .prometheus import Prometheus, Target
from .scrape_jobs import DTS_JOB, TI_JOB

_NOT_FROM_THE_TARGET = "up|scrape_.*|ALERTS.*|.*:aifabric_.*"
_NAMED_IN_A_QUERY = 50  # more would make the URL too long for some proxies


@dataclass(frozen=True)
class Kind:
    label: str
    job: str
    usual_counter: str  # asked for first, because reading every series of a fleet is costly
    key: Callable[[str], str]  # an expected name, in the spelling of `keys`
    keys: Callable[[Target], set[str]]  # the names that a target answers to


@dataclass(frozen=True)
class Problem:
    kind: str
    name: str
    cause: str
    detail: str


def _ti_key(name: str) -> str:
    try:
        return ti_targets.target(*ti_targets.split(name)).lower()
    except InvalidInput as fault:
        raise InvalidInput(f"In expected_tis, {fault}. Give each TI as host:port.") from None


def _ti_keys(target: Target) -> set[str]:
    port = target.instance.rpartition(":")[2]
    return {target.instance.lower(), f"{target.labels.get('ti_host', '')}:{port}".lower()}


TI = Kind("TI", TI_JOB, "PortXmitDataExtended", _ti_key, _ti_keys)
DPU = Kind("DPU", DTS_JOB, "p0_eth_rx_bytes", str, lambda target: {target.labels.get("dpu_instance", "")})


def examine(
    prometheus: Prometheus, targets: list[Target], kind: Kind, expected: Iterable[str], max_age: int
) -> tuple[list[str], list[Problem]]:
    """The fresh names, and a problem for each other one. During a rollout one good target of a DPU is enough."""
    by_key = defaultdict(list)
    for target in targets:
        if target.job == kind.job:
            for key in kind.keys(target):
                by_key[key].append(target)
    wanted = {name: by_key[kind.key(name)] for name in sorted(set(expected))}
    up = {target.instance for group in wanted.values() for target in group if target.health == "up"}
    recent = _with_recent_counters(prometheus, kind, up, max_age)
    serving = _instances(prometheus, f'scrape_samples_scraped{{job="{kind.job}"}} > 0') if up - recent else set()

    fresh, problems = [], []
    for name, group in wanted.items():
        if any(target.instance in recent for target in group):
            fresh.append(name)
        else:
            problems.append(Problem(kind.label, name, *_cause(group, serving, kind, max_age)))
    return fresh, problems


def explain(problems: list[Problem], limit: int = 10) -> str:
    names = defaultdict(list)
    for problem in problems:
        names[problem.detail].append(f"{problem.kind} {problem.name}")
    groups = list(names.items())
    sentences = [f"{listing(group)}: {detail}." for detail, group in groups[:limit]]
    rest = [name for _, group in groups[limit:] for name in group]
    return " ".join([*sentences, f"Also without fresh samples: {listing(rest)}."] if rest else sentences)


def _cause(group: list[Target], serving: set[str], kind: Kind, max_age: int) -> tuple[str, str]:
    if not group:
        return "no_target", f"no target in job {kind.job}; run the site playbook, which adds it"
    up = {target.instance for target in group if target.health == "up"}
    if up & serving:
        return "stale", f"stale, with no sample from the last {max_age} s; check its collection and its clock"
    if up:
        return "no_samples", "answers with no samples; check its log"
    errors = [target.error for target in group if target.error]
    if errors:
        return "scrape_error", f"the scrape fails ({errors[0]}); check that it runs and that Prometheus can reach it"
    return "no_samples", "no samples, as it has not been scraped yet"


def _with_recent_counters(prometheus: Prometheus, kind: Kind, instances: set[str], max_age: int) -> set[str]:
    """A range selects by the samples' own timestamps. last_over_time keeps metric names, so series cannot collide."""

    def ask(matchers: str) -> set[str]:
        series = f'{{job="{kind.job}",{matchers}}}[{max_age}s]'
        return instances & _instances(prometheus, f"group by (instance) (last_over_time({series}))")

    recent = ask(f'__name__="{kind.usual_counter}"') if instances else set()
    rest = sorted(instances - recent)
    if rest:
        only = f",instance=~{json.dumps('|'.join(map(re.escape, rest)))}" if len(rest) <= _NAMED_IN_A_QUERY else ""
        recent |= ask(f'__name__!~"{_NOT_FROM_THE_TARGET}"{only}')
    return recent


def _instances(prometheus: Prometheus, expression: str) -> set[str]:
    return {sample["metric"].get("instance", "") for sample in prometheus.query(expression)}
