"""The specs of our ScrapeConfigs. A key whose value is None must be absent from the live object."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..errors import InvalidInput
from ..kube import Json

DTS_JOB = "dts-metrics"
TI_JOB = "ufm-telemetry"

_SLICE = "__meta_kubernetes_endpointslice"
_EXPOSED_BY_DPF = "dpu.nvidia.com/exposed-port-for-dpucluster"


@dataclass(frozen=True)
class Job:
    name: str
    interval: int
    timeout: int
    path: str = "/metrics"

    def __post_init__(self) -> None:
        if not 1 <= self.timeout <= self.interval:
            raise InvalidInput(
                f"Job {self.name} has a scrape time-out of {self.timeout} s and an interval of {self.interval} s. "
                "Prometheus needs a time-out from 1 s up to the interval."
            )
        if not re.fullmatch(r"/[^\s?#]*", self.path):
            raise InvalidInput(f"The metrics path of job {self.name} is {self.path!r}. Give one such as /metrics.")

    def spec(self, **discovery: list[Json] | None) -> Json:
        return {
            "jobName": self.name,
            "scrapeInterval": f"{self.interval}s",
            "scrapeTimeout": f"{self.timeout}s",
            "metricsPath": self.path,
            "fallbackScrapeProtocol": "PrometheusText0.0.4",  # Prometheus 3 drops replies with no content type
            **discovery,
        }


def dts_by_slices(job: Job, services: list[Json]) -> Json | None:
    """Matches services that are not exposed yet too, so that they are scraped as soon as they are."""
    if not services:
        return None
    namespaces = sorted({_field(service, "namespace") for service in services})
    selector = {"role": "EndpointSlice", "label": _EXPOSED_BY_DPF}
    keep = {
        "action": "keep",
        "sourceLabels": [
            "__meta_kubernetes_namespace",
            f"{_SLICE}_label_kubernetes_io_service_name",
            f"{_SLICE}_port_name",
        ],
        "regex": "|".join(sorted(set(map(_slice_regex, services)))),
    }
    return job.spec(
        kubernetesSDConfigs=[{"role": "EndpointSlice", "namespaces": {"names": namespaces}, "selectors": [selector]}],
        dnsSDConfigs=None,
        relabelings=[
            keep,
            # Cluster DNS names an endpoint with no host name by its dashed address. DPF's slices are IPv4.
            _dpu_instance("__address__", r"(\d+)\.(\d+)\.(\d+)\.(\d+):\d+", "${1}-${2}-${3}-${4}"),
            _dpu_instance(f"{_SLICE}_endpoint_hostname", "(.+)"),
        ],
    )


def dts_by_srv(job: Job, services: list[Json]) -> Json | None:
    names = sorted({_field(service, "srv_name") for service in services if service.get("exposed", True)})
    if not names:
        return None
    return job.spec(
        kubernetesSDConfigs=None,
        dnsSDConfigs=[{"names": names, "type": "SRV", "refreshInterval": f"{job.interval}s"}],
        relabelings=[_dpu_instance("__address__", r"([^.]+)\..*")],
    )


DTS_DISCOVERY = {"endpointslice": dts_by_slices, "srv": dts_by_srv}


def _slice_regex(service: Json) -> str:
    pattern = _field(service, "slice_pattern").removeprefix("^").removesuffix("$")
    try:
        re.compile(pattern)
    except re.error as error:
        raise InvalidInput(f"The slice_pattern {pattern!r} is no regular expression ({error}). Correct it.") from None
    port = service.get("port_name") or "httpserverport"
    return f"{re.escape(service['namespace'])};(?:{pattern});{re.escape(port)}"


def _field(service: Json, key: str) -> str:
    if not service.get(key) or not isinstance(service[key], str):
        raise InvalidInput(f"An entry of dts_services has no {key}. Give the services that dts_info returns.")
    return service[key]


def _dpu_instance(source: str, regex: str, replacement: str = "${1}") -> Json:
    rule = {"sourceLabels": [source], "regex": regex, "replacement": replacement}
    return {"action": "replace", "targetLabel": "dpu_instance", **rule}
