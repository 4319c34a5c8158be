"""DPU, endpoint, DNS, Prometheus target, fresh sample, for the DPUs of one DPF cluster."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .commands import Commands, kubectl
from .findings import FAULT, OK, Json, Step, broken, unchecked
from .scrapes import LINKS, Scrapes

DEPLOY = "dpu_monitoring"


def awaited(cluster: Json) -> list[str]:
    return [target["dpu_instance"] for target in cluster["seen"].get("targets") or []]


class DpuChain:
    def __init__(self, cluster: Json, commands: Commands, scrapes: Scrapes | None) -> None:
        self._name, self._seen, self._dns = cluster["name"], cluster["seen"], cluster["dns"]
        self._deploy, self._scrapes = commands.playbook(DEPLOY), scrapes
        self._services = [service for service in self._seen["services"] if service["current"]] or self._seen["services"]
        self._namespace = self._services[0]["namespace"] if self._services else cluster["namespace"]
        self._targets = defaultdict(list)
        for target in self._seen["targets"]:
            self._targets[target["dpu"] or target["dpu_instance"]].append(target)
        asked = [service for service in self._services if service["srv_name"] in self._dns.get("names", [])]
        self._srv_names = {target["host"]: service["srv_name"] for service in asked for target in service["targets"]}
        self._in_dns = {(target["host"], target["port"]) for target in self._dns.get("targets") or []}

    def cluster_fault(self) -> Step | None:
        """What is wrong with a cluster that has no DPU to show it."""
        if any(self._runs_dts(dpu) for dpu in self._seen["dpus"]):
            return None
        look = kubectl(self._namespace, "get", "dpus")
        return self._unexposed() or broken("dpus_missing", "DTS runs on no DPU.", look, subject=self._name)

    def dns_fault(self) -> Step | None:
        if not self._dns.get("cause"):
            return None
        return broken("dns_down", self._dns["msg"], self._dig(self._dns["names"][0]), subject=self._name)

    def chains(self) -> Iterator[tuple[Json, str | None, list[Step]]]:
        """Each DPU with its host and its links. A fault that all of them have is one cause."""
        found = [(dpu, self._steps(dpu)) for dpu in self._seen["dpus"] if self._runs_dts(dpu)]
        firsts = {next((step.code for step in steps if step.state == FAULT), "") for _, steps in found}
        for dpu, steps in found:
            common = [replace(s, shared=s.shared or self._name) if {s.code} == firsts else s for s in steps]
            hosts = [each.get("host_node") for each in (self._condition(dpu), *self._targets[dpu["name"]])]
            yield dpu, next(filter(None, hosts), None), common

    def _condition(self, dpu: Json) -> Json:
        return self._seen["conditions"].get(dpu["name"], {})

    def _runs_dts(self, dpu: Json) -> bool:
        return bool(self._targets[dpu["name"]] or self._condition(dpu).get("runs_dts"))

    def _steps(self, dpu: Json) -> list[Step]:
        targets = self._targets[dpu["name"]]
        scraped = self._in_prometheus(targets)
        dns = self._in_dns_of(targets, scraped)
        if self._scrapes and self._scrapes.uses_srv and self._dns.get("cause") and scraped[0].code == "target_missing":
            scraped = unchecked(LINKS, self._name, "Prometheus finds the DPUs through DNS, which fails.")
        later = [Step("endpoint") if targets else self._no_endpoint(), *dns, *scraped]
        phase = self._condition(dpu).get("phase")
        if phase not in (None, "Ready") and any(step.state == FAULT for step in later):
            look = kubectl(self._namespace, "describe", "dpu", dpu["name"])
            return [broken("dpu_not_ready", f"DPF has it in phase {phase}.", look), *later]
        return [Step("dpu"), *later]

    def _unexposed(self) -> Step | None:
        closed = [service["name"] for service in self._services if not service["exposed"]]
        detail = f"DTS ({', '.join(closed)}) has no metrics port."
        return broken("dts_not_exposed", detail, self._deploy, subject=self._name) if closed else None

    def _no_endpoint(self) -> Step:
        look = kubectl(self._namespace, "describe", "dpuservice", *(service["name"] for service in self._services))
        return self._unexposed() or broken("endpoint_missing", "No EndpointSlice of DTS lists it.", look)

    def _in_dns_of(self, targets: list[Json], scraped: list[Step]) -> list[Step]:
        asked = [target for target in targets if target["host"] in self._srv_names]
        if not asked:  # a target of the SRV job is proof too
            proven = (
                self._scrapes
                and self._scrapes.uses_srv
                and (scraped[0].state == OK or scraped[0].code == "target_down")
            )
            return [Step("dns")] if proven else []
        if "targets" not in self._dns:
            return unchecked(["dns"], self._name, f"DNS could not be asked: {self._dns.get('msg')}")
        if any((target["host"], target["port"]) in self._in_dns for target in asked):
            return [Step("dns")]
        name = self._srv_names[asked[0]["host"]]
        return [broken("dns_missing", f"The SRV records of {name} lack it.", self._dig(name))]

    def _dig(self, name: str) -> str:
        server = [f"@{self._dns['nameserver']}"] if self._dns["nameserver"] else []
        return shlex.join(["dig", *server, "SRV", name])

    def _in_prometheus(self, targets: list[Json]) -> list[Step]:
        if self._scrapes is None:
            return []
        names = [target["dpu_instance"] for target in targets] or [""]
        best = next((name for name in names if self._scrapes.is_fresh("DPU", name)), names[0])
        return self._scrapes.steps("DPU", best, add=self._deploy, add_all=self._deploy)
