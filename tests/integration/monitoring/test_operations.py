"""Volumes, placement and credentials of one release, in order. All credentials are synthetic."""

import base64
import json
import subprocess
from unittest import mock

import pytest
from ansible.module_utils.basic import AnsibleModule

from tests.lab.cluster.api import audit_mark, writes
from tests.modules import fail, run

NAME = "kube-prometheus-stack"
CORE = f"/api/v1/namespaces/{NAME}"
GRAFANA = f"/apis/apps/v1/namespaces/{NAME}/statefulsets/{NAME}-grafana"
CLASS = "/apis/storage.k8s.io/v1/storageclasses/local-path"
DEFAULT = "storageclass.kubernetes.io/is-default-class"
EXTRAS = {
    "image_registry": "mirror.example:5000/all",
    "alert_receivers": [{"name": "pager", "type": "pagerduty", "routing_key": "SYNTHETIC-key"}],
    "remote_write": [{"url": "https://store.example/push", "username": "writer", "password": "SYNTHETIC-login"}],
}


@pytest.fixture(scope="module")
def api(monitoring):
    yield monitoring.api
    monitoring.api.patch(CLASS, {"allowVolumeExpansion": None, "metadata": {"annotations": {DEFAULT: "true"}}})
    monitoring.api.patch("/api/v1/nodes/control-plane", {"spec": {"unschedulable": None}})


@pytest.fixture
def warn():
    with mock.patch.object(AnsibleModule, "warn") as recorder:
        yield recorder


def secret(api, suffix):
    found = api.get(f"{CORE}/secrets/{NAME}-{suffix}")
    return found and {key: base64.b64decode(value).decode() for key, value in found["data"].items()}


def prometheus(api):
    return api.list(f"/apis/monitoring.coreos.com/v1/namespaces/{NAME}/prometheuses")[0]["spec"]


def claims(api):
    return {
        c["metadata"]["uid"]: c["status"]["capacity"]["storage"] for c in api.list(f"{CORE}/persistentvolumeclaims")
    }


def test_what_could_never_run_is_refused_before_any_write(lab, api, stack):
    mark = audit_mark(lab)
    hook = {"prometheusOperator": {"admissionWebhooks": {"patch": {"tolerations": []}}}}
    message = fail("monitoring_stack", **stack, storage_class="fast", values=hook)["msg"]
    assert "No node can run Job" in message
    assert "NoSchedule is not tolerated (control-plane)" in message
    assert "no storage class fast" in message
    assert "Its classes: local-path" in message

    api.patch(CLASS, {"metadata": {"annotations": {DEFAULT: None}}})
    api.patch("/api/v1/nodes/control-plane", {"spec": {"unschedulable": True}})
    message = fail("monitoring_stack", check=True, **stack, storage_class="")["msg"]
    api.patch("/api/v1/nodes/control-plane", {"spec": {"unschedulable": None}})
    assert "no default storage class" in message
    assert "cordoned (control-plane)" in message
    assert writes(lab, since=mark) == []


def test_credentials_stay_out_of_helm_and_every_image_is_mirrored(api, stack):
    result = run("monitoring_stack", **stack, **EXTRAS)
    command = ["helm", "get", "all", NAME, "--namespace", NAME, "--kubeconfig", stack["kubeconfig"]]
    stored = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    assert f"configSecret: {NAME}-alert-receivers" in stored
    assert "SYNTHETIC" not in stored + json.dumps(result)
    assert "SYNTHETIC-key" in secret(api, "alert-receivers")["alertmanager.yaml"]
    reference = prometheus(api)["remoteWrite"][0]["basicAuth"]["password"]
    assert secret(api, "remote-write")[reference["key"]] == "SYNTHETIC-login"
    assert prometheus(api)["retentionSize"] == "8192MiB"
    assert any("prometheus-config-reloader:" in image for image in result["images"])
    assert all(image.startswith("mirror.example:5000/all/") for image in result["images"])
    assert not run("monitoring_stack", **stack)["changed"]
    again = run("monitoring_stack", check=True, **stack, **EXTRAS)
    assert (again["changed"], again["images"]) == (False, result["images"])


def test_a_class_that_cannot_expand_is_reported(api, stack, warn):
    run("monitoring_stack", **stack, **EXTRAS, storage_size="20Gi")
    assert str(warn.call_args_list).count("does not allow expansion") == 3
    assert list(claims(api).values()) == ["10Gi"] * 3
    assert prometheus(api)["retentionSize"] == "8192MiB"


def test_claims_grow_in_place_and_dropped_credentials_go(lab, api, stack):
    api.patch(CLASS, {"allowVolumeExpansion": True})
    before, mark = claims(api), audit_mark(lab)
    assert run("monitoring_stack", check=True, **stack, storage_size="20Gi")["changed"]
    assert writes(lab, since=mark) == []
    run("monitoring_stack", **stack, storage_size="20Gi", alert_receivers=[], remote_write=[])
    assert claims(api) == dict.fromkeys(before, "20Gi")
    assert prometheus(api)["retentionSize"] == "16384MiB"
    assert secret(api, "alert-receivers") is None
    assert secret(api, "remote-write") is None


def test_a_smaller_size_changes_nothing(api, stack, warn):
    result = run("monitoring_stack", **stack, storage_size="5Gi")
    assert not result["changed"]
    assert str(warn.call_args_list).count("never shrinks") == 3


def test_an_interrupted_rotation_keeps_both_passwords_and_is_finished(api, monitoring, stack):
    options = {**stack, "storage_size": "20Gi", "grafana_password_version": "2"}
    old = secret(api, "grafana-admin")["admin-password"]
    monitoring.hold()
    try:
        assert fail("monitoring_stack", **{**options, "helm_timeout": 2, "wait_timeout": 0})["changed"]
    finally:
        monitoring.release()
    between = secret(api, "grafana-admin")
    assert between["admin-password-before-1"] == old != between["admin-password"]

    result = run("monitoring_stack", **options)
    assert secret(api, "grafana-admin") == {"admin-user": "admin", "admin-password": between["admin-password"]}
    assert between["admin-password"] not in json.dumps(result)
    assert "reset-admin-password" in json.dumps(api.get(GRAFANA)["spec"]["template"])
    assert not run("monitoring_stack", **options)["changed"]
