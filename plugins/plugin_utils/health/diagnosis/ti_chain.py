"""HCA, container, port, UTM member, Prometheus target, fresh sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ....module_utils.addresses import host_port
from ....module_utils.errors import listing
from .commands import Commands
from .findings import FAULT, OK, PAUSED, UNKNOWN, Findings, Json, Step, broken, caveat, state_of, unchecked, worst
from .scrapes import LINKS, Scrapes

ON_HOST = ("hca", "container", "port")
SIGNS_OF_A_PAUSE = ("port_empty", "sample_missing", "sample_stale")
DEPLOY = "managed_telemetry"
MAX_AGE = 300  # seconds, by default


class TiChain:
    def __init__(self, evidence: Json, commands: Commands, scrapes: Mapping[str, Scrapes]) -> None:
        self._commands, self._scrapes = commands, scrapes
        self._members = {utm["url"]: utm["members"] for utm in evidence["utms"]}
        self._max_age = (evidence.get("run") or {}).get("max_age", MAX_AGE)
        self._ageless = {each["name"] for each in evidence["prometheuses"] if each["seen"].get("ignores_timestamps")}
        self._unstamped: list[str] = []

    def awaited(self, host: Json) -> Iterator[str]:
        """The targets that should have fresh samples, as nothing before Prometheus is broken or paused."""
        for ti in host["instances"] if not _is_lost(host) else []:
            steps = [*self._on_host(host, ti), *self._in_utm(host, ti)]
            if ti["target"] and not self._is_paused(host, ti) and all(step.state != FAULT for step in steps):
                yield ti["target"]

    def follow(self, host: Json, findings: Findings) -> Json:
        name, instances = host["name"], []
        for ti in host["instances"]:
            label = host_port(name, ti["port"])
            links = findings.follow("ti", name, label, self._steps(host, ti))
            hca = _row(host, ti).get("hca") or ti["hca"]
            if not host["prometheus"] and links.get("port") == OK and "sample" not in links:
                self._unstamped.append(label)
            instances.append({"name": label, "port": ti["port"], "hca": hca, "state": state_of(links), "links": links})
        state = worst(instance["state"] for instance in instances)
        if not instances and not host["failed"]:  # its variables cannot be used
            findings.unknown("ti", name, Step("host", UNKNOWN, detail=host["misrouted"], subject=name))
            state = UNKNOWN
        if host["seen"].get("unreachable") and state != PAUSED:
            said = f"Ansible cannot connect: {host['seen'].get('msg')}"
            step = broken("host_unreachable", said, self._commands.ping(host["machine"]), subject=name)
            findings.outage("ti", name, step)
            state = FAULT
        if (full := host["seen"].get("full")) and state != PAUSED:
            look = self._commands.on_host(host["machine"], ["df", "-h"])
            step = broken("disk_full", " ".join(full), look, subject=name)
            findings.fault("ti", name, step, [instance["name"] for instance in instances])
            state = FAULT
        return {"name": name, "state": FAULT if host["failed"] else state, "instances": instances}

    def caveats(self) -> Iterator[Json]:
        """Of the hosts that were followed."""
        if self._unstamped:
            detail = "Their samples carry no timestamps."
            remedy = "Store them in a Prometheus, whose rates show a stall."
            yield caveat("age_unread", "the samples' age is not known", listing(self._unstamped, 5), detail, remedy)

    def _steps(self, host: Json, ti: Json) -> list[Step]:
        if _is_lost(host):
            links = [*ON_HOST, *(["member"] if host["utm"] else []), *(LINKS if host["prometheus"] else [])]
            why = "The host failed earlier in this run." if host["failed"] else "The host does not answer."
            steps = unchecked(links, host["name"], why)
        else:
            steps = [*self._on_host(host, ti), *self._in_utm(host, ti), *self._in_prometheus(host, ti)]
        if self._is_paused(host, ti):  # its host may well be under repair
            return [Step(s.link, OK if s.state == OK and s.link in ON_HOST else PAUSED) for s in steps]
        if self._status(host, ti) == "paused":  # the pause is the fault, and not the silence that it causes
            return [Step(s.link) if s.code == "port_empty" else s for s in steps]
        if host["utm"] and self._members.get(host["utm"]) is None:
            doubt = "It has no fresh samples, and UTM cannot say whether it is paused."
            return [unchecked([s.link], host["utm"], doubt)[0] if s.code in SIGNS_OF_A_PAUSE else s for s in steps]
        return steps

    def _status(self, host: Json, ti: Json) -> str | None:
        return (self._members.get(host["utm"]) or {}).get(ti["member"])

    def _is_paused(self, host: Json, ti: Json) -> bool:
        """By an operator, and not by a run that then ended before it could resume the TI."""
        return self._status(host, ti) == "paused" and _pending(host, ti) in (None, "paused")

    def _on_host(self, host: Json, ti: Json) -> list[Step]:
        name, seen, row = host["name"], host["seen"], _row(host, ti)
        if not row:
            return unchecked(ON_HOST, name, f"The host could not be read: {seen.get('msg')}")
        steps = {link: Step(link) for link in ON_HOST}
        if row["hca_cause"]:
            look = self._commands.on_host(host["machine"], ["ibstat"])
            shared = f"{name} {row.get('hca') if ti['hca'] == 'auto' else ti['hca']}"
            steps["hca"] = broken(row["hca_cause"], row["hca_fault"], look, shared=shared)
        if seen.get("cause") == "engine_down":
            start = [] if seen.get("engine_missing") else ["systemctl", "start", _engine_unit(seen)]
            command = self._commands.on_host(host["machine"], start)
            steps["container"] = broken("engine_down", seen["msg"], command, subject=name)
        elif row["cause"]:
            step = broken(row["cause"], row["fault"], self._commands.playbook(DEPLOY, name))
            steps[step.link] = replace(step, command=self._restart(host, ti)) if step.link == "port" else step
        return list(steps.values())

    def _in_utm(self, host: Json, ti: Json) -> list[Step]:
        url, status = host["utm"], self._status(host, ti)
        if host["misrouted"]:
            return unchecked(["member"], host["name"], host["misrouted"])
        if not url:
            return []
        members = self._members.get(url)
        if members is None:
            return unchecked(["member"], url, "UTM could not be asked.")
        if not members:
            return [
                broken("member_missing", f"{url} has no member at all.", self._commands.playbook(DEPLOY), shared=url)
            ]
        if status is None:
            register = self._commands.playbook(DEPLOY, host["name"])
            return [broken("member_missing", f"{url} does not list {ti['member']}.", register)]
        if status == "down":
            return [broken("member_down", f"It serves on its own host, but {url} lists it as down.")]
        if status == "paused" and _pending(host, ti) == "running":
            detail = "A run paused it and did not finish: the host's own record says that it should run."
            return [broken("left_paused", detail, self._commands.playbook(DEPLOY, host["name"]))]
        if status == "paused" and not self._is_paused(host, ti):
            detail = "It is paused, and the host's utm-intents.json, which says whether it should be, cannot be read."
            return [Step("member", UNKNOWN, detail=detail)]
        if status not in ("running", "paused"):
            return [Step("member", UNKNOWN, detail=f"{url} lists it as {status}. Verify again.")]
        return [Step("member")]

    def _in_prometheus(self, host: Json, ti: Json) -> list[Step]:
        scrapes = self._scrapes.get(host["prometheus"])
        if scrapes is None:
            return self._own_samples(host, ti)
        add, add_all = self._commands.playbook(DEPLOY, host["name"]), self._commands.playbook(DEPLOY)
        if not host["has_stack"]:  # its targets are in a file that we cannot reach
            add = add_all = ""
        steps = scrapes.steps("TI", ti["target"], add=add, add_all=add_all, restart=self._restart(host, ti))
        if host["prometheus"] in self._ageless and (own := self._own_samples(host, ti)):
            return [own[0] if step.link == "sample" and step.state == OK else step for step in steps]
        return steps

    def _own_samples(self, host: Json, ti: Json) -> list[Step]:
        """Where no Prometheus keeps them, the timestamps that the TI serves are the only proof that it samples."""
        age = _row(host, ti).get("sample_age")
        if age is None:
            return []
        if abs(age) <= self._max_age:
            return [Step("sample")]
        when = f"{age:.0f} s old" if age > 0 else f"{-age:.0f} s ahead of its host's clock"
        return [broken("sample_stale", f"The newest sample that it serves is {when}.", self._restart(host, ti))]

    def _restart(self, host: Json, ti: Json) -> str:
        return self._commands.on_host(host["machine"], _row(host, ti).get("restart_command") or [])


def _is_lost(host: Json) -> bool:
    return bool(host["failed"] or host["seen"].get("unreachable"))


def _row(host: Json, ti: Json) -> Json:
    return next((row for row in host["seen"].get("instances") or [] if row["port"] == ti["port"]), {})


def _pending(host: Json, ti: Json) -> str | None:
    return (host["seen"].get("pending_states") or {}).get(str(ti["port"]))


def _engine_unit(seen: Json) -> str:
    return "podman.socket" if "podman" in seen["msg"] else "docker"
