"""The services that many chains share: UTM, Kubernetes, Prometheus with its rules, and Netris."""

from __future__ import annotations

from ..errors import listing
from .commands import Commands, kubectl
from .findings import FAULT, OK, UNKNOWN, Findings, Json, Step, broken, clipped

COVERAGE = ("verdict", "reason", "running_instances", "collected_ports", "enabled_ports")
NO_RULES = "None of ours is loaded, so no fabric alert can fire. dpu_monitoring installs them, and export writes them."


class Services:
    def __init__(self, commands: Commands, findings: Findings) -> None:
        self._commands, self._findings = commands, findings
        self.rows: list[Json] = []

    def utm(self, utm: Json) -> Json:
        """Comes after the hosts, since a UTM is down with its host or its engine."""
        url, seen, findings = utm["url"], utm["seen"], self._findings
        if utm["members"] is not None:
            return {"url": url, "state": OK, "coverage": {name: seen["coverage"][name] for name in COVERAGE}}
        with_host = findings.fault_of(utm["host"], "host_unreachable", "host_failed", *(["engine_down"] * utm["ours"]))
        if with_host and seen.get("cause") == "utm_down":
            findings.explain(url, with_host)
            with_host["affects"].append(url)
        elif seen.get("cause"):
            start = self._commands.playbook("managed_telemetry") if utm["host"] and seen["cause"] == "utm_down" else ""
            findings.outage("utm", utm["owner"], broken(seen["cause"], seen["msg"], start, subject=url))
        else:
            findings.unknown("utm", utm["owner"], Step("utm", UNKNOWN, detail=_why(seen), subject=url))
        coverage = {**dict.fromkeys(COVERAGE), "verdict": UNKNOWN, "reason": "UTM could not be asked."}
        return {"url": url, "state": FAULT if seen.get("cause") else UNKNOWN, "coverage": coverage}

    def cluster(self, cluster: Json) -> None:
        name, seen = cluster["name"], cluster["seen"]
        if "targets" in seen or seen.get("cause") == "dts_missing":
            self._row("kubernetes", name, OK, "The API server answers.")
        else:
            self._failed("kubernetes", "dpu", name, name, seen)
        if seen.get("cause") == "dts_missing":
            self._findings.outage("dpu", name, broken("dts_missing", seen["msg"], subject=name))
        if "targets" not in seen:
            self._findings.unknown(
                "dpu", name, Step("dpu", UNKNOWN, detail="DPF's DPUs could not be listed.", subject=name)
            )

    def prometheus(self, prometheus: Json) -> None:
        name, owner, seen = prometheus["name"], prometheus["owner"], prometheus["seen"]
        if "rules" in seen:
            self._row("prometheus", name, OK, f"It scrapes {sum(seen['job_sizes'].values())} targets.")
            self._rules(name, owner, seen["rules"])
            return
        commands = {"stack_missing": self._commands.playbook("dpu_monitoring")}
        if prometheus["namespace"]:
            commands["prometheus_down"] = kubectl(prometheus["namespace"], "describe", "pods")
        if seen.get("cause", "").startswith("kubernetes"):
            self._failed("kubernetes", "prometheus", name, owner, seen)
            self._row("prometheus", name, UNKNOWN, "It is reached through the API server.")
        else:
            self._failed("prometheus", "prometheus", name, owner, seen, commands.get(seen.get("cause", ""), ""))
        self._rules(name, owner, {"error": "Prometheus could not be asked for its rules and alerts."})

    def netris(self, controller: Json) -> None:
        name, seen = controller["name"], controller["seen"]
        if "dpus" not in seen:
            self._failed("netris", "netris", name, name, seen)
            return
        healthy = sum(dpu["health"] == OK for dpu in seen["dpus"])
        self._row("netris", name, OK, f"DPUs that Netris finds healthy: {healthy}.")
        if not seen["dpus"] and not controller["servers"]:
            self._findings.fault("netris", name, broken("netris_unregistered", "Netris has no DPUs.", subject=name))

    def _rules(self, name: str, owner: str, rules: Json) -> None:
        if "error" in rules:
            steps = [Step("loaded", UNKNOWN, detail=rules["error"], subject=name)]
        else:
            steps = self._rule_steps(name, rules)
        for step in steps:
            (self._findings.fault if step.state == FAULT else self._findings.unknown)("rules", owner, step)
        if steps:
            self._row("rules", name, steps[0].state, steps[0].detail)
        elif rules["loaded"]:
            self._row("rules", name, OK, f"{len(rules['loaded'])} groups are loaded and evaluated.")
        else:  # a site may do without them, so this is no finding
            self._row("rules", name, UNKNOWN, NO_RULES)

    def _rule_steps(self, name: str, rules: Json) -> list[Step]:
        steps = []
        if rules["missing"]:
            detail = f"Prometheus has not loaded the rule groups {listing(rules['missing'], 10)}."
            steps.append(broken("rules_missing", detail, self._commands.playbook("dpu_monitoring"), subject=name))
        if rules["failing"]:
            steps.append(broken("rules_failing", f"Failing: {listing(rules['failing'], 3)}.", subject=name))
        if rules["pending"] and not steps:
            detail = f"The rule groups {listing(rules['pending'], 10)} await their first evaluation. Verify again."
            steps.append(Step("evaluating", UNKNOWN, detail=detail, subject=name))
        return steps

    def _failed(self, kind: str, chain: str, name: str, owner: str, seen: Json, command: str = "") -> None:
        cause = seen.get("cause")
        self._row(kind, name, FAULT if cause else UNKNOWN, _why(seen))
        if not cause:
            self._findings.unknown(chain, owner, Step(kind, UNKNOWN, detail=_why(seen), subject=name))
            return
        server = seen.get("api_server", "")
        if cause == "kubernetes_down":
            command = "kubectl cluster-info"
        elif server:  # each right that is lacking is a cause of its own
            server += seen["msg"]
        self._findings.outage(chain, owner, broken(cause, seen["msg"], command, subject=name, shared=server))

    def _row(self, kind: str, name: str, state: str, detail: str) -> None:
        self.rows.append({"kind": kind, "name": name, "state": state, "detail": clipped(detail)})


def _why(seen: Json) -> str:
    return str(seen.get("msg") or "It was not asked.")
