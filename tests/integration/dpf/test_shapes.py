"""dts_service on the shapes that real clusters have, and beside other writers."""

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.kube.client import Kube
from tests import modules
from tests.integration.dpf.test_dts_service import FEW, OTHER_PORT, node_effect_is_on, refusal, service, state
from tests.lab.cluster import DTS_PORTS
from tests.lab.cluster.api import audit_mark, writes


class Killed(BaseException):
    """Ends a module with no chance to tidy up."""


def ports(dpf, name="dts"):
    return state(dpf, name)["spec"]["serviceConfiguration"]["configPorts"]["ports"]


def test_one_run_covers_every_shape(dpf, warned):
    dpf.add_deployment("a", key="metrics", configuration="shared", template="chart", **FEW)
    dpf.add_deployment("b", key="metrics", configuration="shared", template="chart", hostnames=False, **FEW)
    dpf.add_deployment("c", template_values={"configMapData": {"prometheus": {"port": 9189}}}, **FEW)
    dpf.add_deployment("d", config_ports={**DTS_PORTS, "serviceType": "NodePort"}, **FEW)
    dpf.add_standalone("metrics", **FEW)
    theirs = state(dpf, "d-dts")

    message = refusal(dpf, name="metrics")
    assert all(words in message for words in ("DPUService metrics,", "of DPUDeployment a ", "of DPUDeployment b "))

    planned, done = service(check=True), service()
    assert [entry["name"] for entry in planned["patches"]] == ["shared", "c-dts", "metrics", "shared", "c-dts"]
    assert sorted(map(str, done["patches"])) == sorted(map(str, planned["patches"]))
    assert "in the DPUDeployments a, b," in planned["patches"][0]["effect"] and "serviceType NodePort" in warned()
    found = modules.run("dts_info")
    numbers = {item["deployment"]: item["port"] for item in found["services"] if item["ready"]}
    assert numbers == {"a": 9100, "b": 9100, "c": 9189, "d": 9100, None: 9100}
    assert sorted(target["address"] for target in found["targets"]) == sorted(dpu["address"] for dpu in dpf.dpus())
    assert (state(dpf, "d-dts"), dpf.node_effects()) == (theirs, [])


def test_only_the_new_one_of_two_revisions_is_waited_for(dpf):
    dpf.seed(**FEW)
    dpf.hold()
    made = dpf.services()[0]
    kept = {key: made["metadata"][key] for key in ("namespace", "labels", "annotations", "ownerReferences")}
    dpf.api.apply({**made, "metadata": {**kept, "name": "ovn-hbn-dts"}, "status": {}})  # as the oldest DPF named it
    dpf.api.delete(dpf.path("DPUService", made["metadata"]["name"]))
    dpf.configure(retire=None)
    dpf.release()
    dpf.roll("dts")
    effects = dpf.node_effects()

    assert service()["changed"]
    listed = {
        item["name"]: (item["key"], item["current"], item["ready"]) for item in modules.run("dts_info")["services"]
    }
    assert listed == {dpf.service_name(): ("dts", True, True), "ovn-hbn-dts": ("dts", False, False)}
    assert dpf.node_effects() == effects and node_effect_is_on(dpf)


@pytest.mark.parametrize("then", ["present", "absent"])
def test_the_run_after_a_killed_one_puts_back_each_users_choice(dpf, monkeypatch, then):
    choices = {"a": True, "b": False, "c": None}
    for name, choice in choices.items():
        dpf.add_deployment(name, apply_node_effect=choice, **FEW)
    before = {name: state(dpf, f"{name}-dts") for name in choices}
    patch = Kube.patch

    def die_before_the_last(self, resource, namespace, name, body, dry_run):
        if name == "c-dts" and not dry_run:
            raise Killed
        return patch(self, resource, namespace, name, body, dry_run=dry_run)

    with monkeypatch.context() as scope, pytest.raises(Killed):
        scope.setattr(Kube, "patch", die_before_the_last)
        service()
    assert [node_effect_is_on(dpf, f"{name}-dts") for name in choices] == [False, False, True]
    dpf.settle()

    assert not service(state=then)["pending"]
    dpf.settle()
    assert [node_effect_is_on(dpf, f"{name}-dts") for name in choices] == [True, False, True]
    assert dpf.node_effects() == []
    if then == "absent":
        assert {name: state(dpf, f"{name}-dts") for name in choices} == before
    else:
        assert [ports(dpf, f"{name}-dts") for name in choices] == [DTS_PORTS["ports"]] * 3


def test_absent_meets_a_conflict_at_each_write_and_keeps_both_edits(dpf, monkeypatch):
    dpf.seed(**FEW)
    dpf.configure(chart_ports=["httpserverport", "other"])
    service()
    dpf.hold()  # their edit would have DPF drain, which is their business
    more_ports = {"spec": {"serviceConfiguration": {"configPorts": {"ports": [*ports(dpf), OTHER_PORT]}}}}
    edits, patch = [more_ports, None, {"metadata": {"annotations": {"theirs": "kept"}}}, None], Kube.patch

    def edit_first(self, *arguments, dry_run):
        edit = None if dry_run else edits.pop(0)
        if edit:
            dpf.api.patch(dpf.path("DPUServiceConfiguration", "dts"), edit)
        reply = patch(self, *arguments, dry_run=dry_run)
        if not dry_run:
            dpf.release()
        return reply

    monkeypatch.setattr(Kube, "patch", edit_first)
    mark = audit_mark(dpf.lab)
    assert not service(state="absent")["pending"]
    assert [write["code"] for write in writes(dpf.lab, since=mark)] == [409, 200, 409, 200]
    dpf.settle()
    assert (ports(dpf), state(dpf)["annotations"]) == ([OTHER_PORT], {"theirs": "kept"})
    assert node_effect_is_on(dpf) and dpf.node_effects() == []


def test_a_dead_dpu_stops_only_a_run_that_has_a_change_to_prove(dpf, warned):
    dpf.seed(**FEW)
    dpf.configure(applications="1 of 2 pods is not ready")
    condition = "ApplicationsReady=False (Pending: 1 of 2 pods is not ready)"
    dpf.hold()
    service(wait=False)
    assert "has not yet applied" in modules.fail("dts_service", wait_timeout=0)["msg"]
    dpf.release()
    dpf.settle()
    assert condition in modules.fail("dts_service", wait_timeout=0)["msg"] and node_effect_is_on(dpf)

    warned()
    assert not service(wait_timeout=0)["changed"] and condition in warned()
    dpf.hold()
    dpf.api.delete(dpf.path("Service", dpf.service_name()))
    assert condition in modules.fail("dts_service", wait_timeout=0)["msg"]
