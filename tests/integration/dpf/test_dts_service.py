"""dts_service on the real API server, with the DPF stand-in."""

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.kube.client import Kube
from tests import modules
from tests.integration.dpf.inventories import failure
from tests.lab.cluster import DTS_PORTS
from tests.lab.cluster.api import audit_mark, kubeconfig, writes

OTHER_PORT = {"name": "other", "port": 7000, "protocol": "TCP"}
FEW = {"dpus": 2, "dpu_objects": False}


def service(**options):
    return modules.run("dts_service", **{"wait_timeout": 30, **options})


def refusal(dpf, **options):
    """The message of a run that fails without a write, as it does in check mode."""
    mark = audit_mark(dpf.lab)
    real, checked = (modules.fail("dts_service", check=check, **options) for check in (False, True))
    assert real["msg"] == checked["msg"] and not real.get("changed")
    assert writes(dpf.lab, since=mark) == []
    return real["msg"]


def state(dpf, name="dts", kind="DPUServiceConfiguration"):
    obj = dpf.get(kind, name)
    return {"spec": obj["spec"], "annotations": obj["metadata"].get("annotations", {})}


def node_effect_is_on(dpf, name="dts"):
    return state(dpf, name)["spec"]["upgradePolicy"]["applyNodeEffect"]


def test_check_expose_repeat_and_remove_drain_nothing(dpf):
    dpf.seed(**FEW)
    before, name, mark = state(dpf), dpf.service_name(), audit_mark(dpf.lab)

    planned = service(check=True)
    assert planned["changed"] and "No host is drained" in planned["patches"][0]["effect"]
    assert writes(dpf.lab, since=mark) == []

    done = service()
    assert (done["patches"], done["diff"], done["pending"]) == (planned["patches"], planned["diff"], False)
    sent = [write["body"] for write in writes(dpf.lab, since=mark) if write["code"] == 200]
    assert all(body["metadata"].pop("resourceVersion") for body in sent)
    assert sent == [entry["patch"] for entry in planned["patches"]]
    assert sent[0]["spec"] == {
        "serviceConfiguration": {"configPorts": DTS_PORTS},
        "upgradePolicy": {"applyNodeEffect": False},
    }
    assert dpf.get("Service", name)["spec"]["clusterIP"] == "None" and node_effect_is_on(dpf)

    mark = audit_mark(dpf.lab)
    assert not service()["changed"] and writes(dpf.lab, since=mark) == []

    assert service(state="absent")["changed"] and dpf.get("Service", name) is None
    assert not service(state="absent")["changed"]
    dpf.settle()
    assert (state(dpf), dpf.service_name(), dpf.node_effects()) == (before, name, [])


def test_later_runs_finish_one_that_did_not_wait_or_timed_out(dpf):
    dpf.seed(**FEW)
    dpf.add_deployment("b", configuration="dts", template="dts", **FEW)
    dpf.hold()

    assert service(wait=False)["pending"]
    again = service(wait=False)
    assert again["pending"] and not again["changed"]
    late = modules.fail("dts_service", wait_timeout=0)
    assert "has not yet applied" in late["msg"] and "stays off" in late["msg"]
    assert not node_effect_is_on(dpf)

    dpf.release()
    dpf.settle()
    finished = service(wait=False)
    assert finished["changed"] and not finished["pending"] and node_effect_is_on(dpf)
    dpf.settle()
    assert dpf.node_effects() == []


def test_absent_takes_back_a_change_that_dpf_never_saw(dpf):
    dpf.seed(**FEW)
    before = state(dpf)
    dpf.hold()
    service(wait=False)
    early = modules.fail("dts_service", state="absent", wait_timeout=0)
    assert "may still be acting" in early["msg"] and early["changed"] and not node_effect_is_on(dpf)
    dpf.release()
    service(state="absent")
    dpf.settle()
    assert (state(dpf), dpf.node_effects()) == (before, [])


def test_an_old_ready_does_not_end_the_wait(dpf):
    dpf.seed(**FEW)
    dpf.configure(lag=0, sync=None)
    late = modules.fail("dts_service", wait_timeout=1)
    assert late["changed"]
    dpf.configure(sync=0, chart_ports=[])
    dpf.settle()
    assert "expected 1 service, got 0" in modules.fail("dts_service", wait_timeout=0)["msg"]
    assert node_effect_is_on(dpf) and dpf.node_effects() == []
    dpf.add_cluster("second")
    dpf.settle()
    assert "Waiting will not change that" in modules.fail("dts_service")["msg"]


def test_a_node_effect_needs_consent_also_during_a_rollout(dpf):
    dpf.seed(**FEW)
    dpf.configure(retire=None)
    planned = service(check=True, allow_node_effect=True)
    assert planned["node_effect"] and "ovn-hbn: drain" in planned["patches"][0]["effect"]

    service(allow_node_effect=True)
    assert [effect["effect"] for effect in dpf.node_effects()] == ["drain"]
    listed = modules.run("dts_info")["services"]
    assert [item["name"] for item in listed if item["current"] and item["ready"]] == [dpf.service_name()]
    assert len(listed) == 2

    assert "still rolling out" in refusal(dpf, state="absent")


def test_a_concurrent_edit_and_the_users_settings_survive(dpf, monkeypatch):
    dpf.seed(values={"theirs": "synthetic-secret"}, apply_node_effect=False, **FEW)
    dpf.configure(chart_ports=["httpserverport", "other"])
    theirs = {"serviceType": "None", "ports": [OTHER_PORT]}
    edits, patch = [{"spec": {"serviceConfiguration": {"configPorts": theirs}}}], Kube.patch

    def edit_first(self, *arguments, dry_run):
        if edits and not dry_run:
            dpf.api.patch(dpf.path("DPUServiceConfiguration", "dts"), edits.pop())
        return patch(self, *arguments, dry_run=dry_run)

    monkeypatch.setattr(Kube, "patch", edit_first)
    assert "synthetic-secret" not in str(service())
    assert state(dpf)["spec"]["serviceConfiguration"]["configPorts"]["ports"] == [OTHER_PORT, *DTS_PORTS["ports"]]
    service(state="absent")
    kept = {"configPorts": theirs, "helmChart": {"values": {"theirs": "synthetic-secret"}}}
    assert state(dpf)["spec"]["serviceConfiguration"] == kept
    assert not node_effect_is_on(dpf) and state(dpf)["annotations"] == {}


def test_a_standalone_service_and_a_deployment_with_other_names(dpf):
    dpf.add_standalone("alone", chart="mirrored", **FEW)
    dpf.add_deployment("b", key="telemetry", hostnames=False, **FEW)
    before = state(dpf, "alone", "DPUService"), state(dpf, "b-telemetry")

    assert [entry["kind"] for entry in service(name="alone", port=9189)["patches"]] == ["DPUService"]
    assert {entry["name"] for entry in service()["patches"]} == {"b-telemetry"}
    listed = modules.run("dts_info")["services"]
    assert [(item["key"], item["generated"], item["port"], item["ready"]) for item in listed] == [
        (None, False, 9189, True),
        ("telemetry", True, 9100, True),
    ]
    service(state="absent")
    assert (state(dpf, "alone", "DPUService"), state(dpf, "b-telemetry")) == before
    assert dpf.node_effects() == []


def test_a_port_that_the_user_exposed_is_left_alone(dpf, warned):
    ports = {"serviceType": "ClusterIP", "ports": [{**DTS_PORTS["ports"][0], "port": 9189}]}
    dpf.seed(config_ports=ports, **FEW)
    mark = audit_mark(dpf.lab)
    result = service(port=9100)
    warnings = warned()
    assert "serviceType ClusterIP" in warnings and "kept instead of 9100" in warnings
    assert not result["changed"] and not service(state="absent")["changed"]
    assert writes(dpf.lab, since=mark) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"config_ports": {"serviceType": "NodePort", "ports": [OTHER_PORT]}}, "serviceType NodePort"),
        ({"template_values": {"exposedPorts": {"ports": {"httpserverport": False}}}}, "keeps the port closed"),
        ({"other_services": {"twin": "doca-telemetry"}}, "more than one DTS: service dts of"),
    ],
)
def test_one_obstacle_stops_every_write(dpf, options, words):
    dpf.add_deployment("a", **FEW)
    dpf.add_deployment("b", **options, **FEW)
    assert words in refusal(dpf)


def test_several_dpu_clusters_are_found_before_the_write(dpf):
    dpf.seed(**FEW)
    dpf.add_cluster("second", "another-tenant")
    assert "2 DPUClusters (another-tenant/second, dpf-operator-system/" in refusal(dpf)
    assert not service(state="absent")["changed"]


def test_without_the_right_to_list_dpu_clusters_the_dpus_tell(dpf, warned):
    dpf.seed(dpus=1)
    group, metadata = "rbac.authorization.k8s.io", {"name": "dpf-admin", "namespace": dpf.namespace}
    role = {"apiGroup": group, "kind": "ClusterRole", "name": "cluster-admin"}
    binding = {"roleRef": role, "subjects": [{"kind": "User", "name": "dpf-admin"}]}
    dpf.api.apply({"apiVersion": f"{group}/v1", "kind": "RoleBinding", "metadata": metadata, **binding})
    assert service(check=True, impersonate_user="dpf-admin")["changed"]
    assert "Only the DPUClusters that DPUs have joined were counted" in warned()
    dpf.add_dpu("elsewhere", cluster={"name": "second", "namespace": "another-tenant"})
    assert "another-tenant/second" in refusal(dpf, impersonate_user="dpf-admin")


def test_a_dpf_that_is_too_old(dpf):
    with dpf.use_old_crds():
        dpf.seed(**FEW)
        assert "too old" in refusal(dpf)
        assert not service(state="absent")["changed"]
        dpf.reset().add_standalone(**FEW)
        assert "too old" in refusal(dpf)


def assert_nothing_to_expose(dpf, words):
    assert words in refusal(dpf) and words in modules.fail("dts_info")["msg"]
    assert not service(state="absent")["changed"]
    found = modules.run("dts_info", allow_missing=True)
    assert (found["services"], found["targets"]) == ([], [])


def test_no_dts(dpf):
    dpf.seed(chart="something-else", **FEW)
    assert_nothing_to_expose(dpf, "There is no DTS")


def test_no_dpf(dpf, tmp_path):
    with dpf.remove_crds():
        assert_nothing_to_expose(dpf, "is not installed")
        assert "has no DPF" in failure(tmp_path)


def test_bad_credentials_and_missing_rights(dpf, tmp_path):
    dpf.seed(**FEW)
    (tmp_path / "broken").write_text("clusters: [")
    assert "not valid YAML" in refusal(dpf, kubeconfig=tmp_path / "broken")
    assert "does not accept the credentials" in refusal(dpf, api_key="synthetic-wrong-token")
    assert "port is 0" in refusal(dpf, port=0)
    nobody = kubeconfig(dpf.lab, "nobody")
    assert "allows list on dpuservices" in refusal(dpf, kubeconfig=nobody, state="absent")
    assert "allows list on dpuservices" in modules.fail("dts_info", kubeconfig=nobody, allow_missing=True)["msg"]

    dpf.allow_reading("reader")
    assert modules.run("dts_info", impersonate_user="reader")["services"]
    assert "allows patch on dpuserviceconfigurations" in refusal(dpf, impersonate_user="reader")
