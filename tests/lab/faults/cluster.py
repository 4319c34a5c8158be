"""Faults of DPF, Kubernetes and Prometheus."""

import contextlib
import copy
import time
from urllib.parse import urlsplit

from tests.lab.cluster import Dpf, control_plane, state
from tests.lab.cluster.api import Api
from tests.lab.core import eventually
from tests.lab.faults.witness import POLL_SECONDS, await_target
from tests.lab.monitoring import Monitoring, objects, server

# Valid, but two series end up with the same labels.
FAILING_EXPRESSION = 'label_replace(label_replace(vector(1), "a", "1", "", "") or vector(2), "a", "", "", "")'


@contextlib.contextmanager
def _stopped(lab, process):
    lab.stop(process)
    try:
        yield
    finally:
        control_plane.start(lab)


def api_server_down(lab):
    return _stopped(lab, "kube-apiserver")


def dns_down(lab):
    return _stopped(lab, "coredns")


@contextlib.contextmanager
def prometheus_down(lab):
    """Its process is dead and nothing starts it. It comes back with its data."""
    monitoring = Monitoring(lab)
    (prometheus,) = monitoring.api.list(objects.PROMETHEUSES)
    address = urlsplit(monitoring.url()).hostname
    monitoring.hold()
    try:
        lab.stop("prometheus.{}.{}".format(*objects.key(prometheus)))
        yield
    finally:
        monitoring.release()
        wake = {"metadata": {"annotations": {"lab/woken": str(time.time())}}}
        monitoring.api.patch(f"{objects.NAMESPACES}/{objects.key(prometheus)[0]}", wake)
        eventually(lambda: server.call(address, "/-/ready").ok, "Prometheus", 60, POLL_SECONDS)


@contextlib.contextmanager
def _edited(api, obj, **fields):
    """Replaces top-level fields of an object. If someone else has written it since, their version stays."""
    path = api.path_of(obj)
    edited = api.request("PUT", path, {**obj, **fields})
    try:
        yield
    finally:
        live = api.get(path)
        if all(live[name] == edited[name] for name in fields):
            api.request("PUT", path, {**live, **{name: obj[name] for name in fields}})


@contextlib.contextmanager
def target_missing(lab, ti):
    """Someone has edited one TI, `host:port`, out of its ScrapeConfig."""
    api = Api(lab)
    (config,) = (obj for obj in api.list(objects.SCRAPE_CONFIGS) if ti in str(obj["spec"].get("staticConfigs")))
    entries = [
        {**entry, "targets": [target for target in entry["targets"] if target != ti]}
        for entry in config["spec"]["staticConfigs"]
    ]
    with _edited(api, config, spec={**config["spec"], "staticConfigs": [each for each in entries if each["targets"]]}):
        await_target(lab, ti, None)
        yield


def _holder_of(api, rule):
    """The PrometheusRule that has an alert or a recording rule, and the index of its group and of the rule."""
    return next(
        (obj, group, index)
        for obj in api.list(objects.RULES)
        for group, content in enumerate(obj["spec"]["groups"])
        for index, each in enumerate(content["rules"])
        if rule in (each.get("alert"), each.get("record"))
    )


def _await_rule(monitoring, rule, accept):
    def healths():
        return {each["health"] for each in monitoring.rules() if each["name"] == rule}

    eventually(lambda: accept(healths()), f"Prometheus to take the change to {rule}", 60, POLL_SECONDS)


@contextlib.contextmanager
def rules_missing(lab, rule):
    """The PrometheusRule that holds this rule is deleted."""
    monitoring = Monitoring(lab)
    api = monitoring.api
    obj, _, _ = _holder_of(api, rule)
    path = api.path_of(obj)
    api.delete(path)
    try:
        _await_rule(monitoring, rule, lambda healths: not healths)
        yield
    finally:
        if not api.get(path):
            metadata = {name: value for name, value in obj["metadata"].items() if name != "resourceVersion"}
            api.create(path.rpartition("/")[0], {**obj, "metadata": metadata})
        _await_rule(monitoring, rule, lambda healths: healths == {"ok"})


@contextlib.contextmanager
def rule_failing(lab, rule):
    """Each evaluation of this rule ends in an error."""
    monitoring = Monitoring(lab)
    obj, group, index = _holder_of(monitoring.api, rule)
    spec = copy.deepcopy(obj["spec"])
    spec["groups"][group]["rules"][index]["expr"] = FAILING_EXPRESSION
    with _edited(monitoring.api, obj, spec=spec):
        _await_rule(monitoring, rule, lambda healths: "err" in healths)
        yield


@contextlib.contextmanager
def dts_silent(lab, dpu):
    """DTS drops connections on one DPU, and DPF does not notice."""
    dpf = Dpf(lab)
    dpf.silence(dpu)
    try:
        await_target(lab, dpu, "down")
        yield
    finally:
        dpf.revive(dpu)


@contextlib.contextmanager
def dpu_not_ready(lab, dpu):
    """The DPU is dead, and DPF knows."""
    dpf = Dpf(lab)
    status = dpf.path("DPU", dpu) + "/status"
    dpf.api.patch(status, {"status": {"phase": "Error"}})
    try:
        with dts_silent(lab, dpu):
            yield
    finally:
        dpf.api.patch(status, {"status": {"phase": "Ready"}})


@contextlib.contextmanager
def endpoint_missing(lab, dpu):
    """DPF's controller is stuck, and has left a ready DPU out of DTS's EndpointSlice."""
    dpf = Dpf(lab)
    dpf.hold()
    try:
        endpoints = dpf.get("EndpointSlice", dpf.service_name())
        others = [endpoint for endpoint in endpoints["endpoints"] if endpoint["hostname"] != dpu]
        with _edited(dpf.api, endpoints, endpoints=others):
            await_target(lab, dpu, None)
            yield
    finally:
        dpf.release()


@contextlib.contextmanager
def dts_unexposed(lab):
    """Someone has taken the ports out of DTS's configuration, and DPF has rolled that out."""
    dpf = Dpf(lab)
    path = dpf.path("DPUServiceConfiguration", "dts")

    def ports():
        return dpf.api.get(path)["spec"].get("serviceConfiguration", {}).get("configPorts")

    def set_ports(value):
        dpf.api.patch(path, {"spec": {"serviceConfiguration": {"configPorts": value}}})
        dpf.settle()

    before = ports()
    set_ports(None)
    try:
        for dpu in dpf.dpu_names():
            await_target(lab, dpu, None)
        yield
    finally:
        if not ports():
            set_ports(before)


@contextlib.contextmanager
def dpu_link_down(lab, dpu, hca):
    """A fault of the fabric, not of its monitoring: DTS reports that one uplink is down."""
    with state.locked(lab) as known:
        known["links_down"].append([dpu, hca])
    try:
        yield
    finally:
        with state.locked(lab) as known:
            known["links_down"].remove([dpu, hca])
