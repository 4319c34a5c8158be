"""Upgrades that go wrong, in order: each test starts from what the one before it left."""

import base64
import contextlib
import gzip
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release import history
from tests.integration.monitoring.faulty_proxy import faulty_proxy
from tests.lab.cluster.api import CRDS, SERVER, audit_mark, ca_file, kubeconfig, requests_of, token, writes
from tests.lab.core import ROOT, eventually
from tests.lab.monitoring.charts import repacked
from tests.modules import fail, run

NAME = "kube-prometheus-stack"
CORE = f"/api/v1/namespaces/{NAME}"
PROMETHEUS = f"/apis/monitoring.coreos.com/v1/namespaces/{NAME}/prometheuses/{NAME}-prometheus"
OURS = "--labels=app.kubernetes.io/managed-by=aifabric-telemetry"
VERSION = "operator.prometheus.io/version"
SECRET = "synthetic-mail-secret"
EVERYTHING = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}


@pytest.fixture(params=["oldest", "newest"], ids=["helm3", "helm4"])
def either(request, stack):
    return {**stack, "helm_binary": ROOT / "build/tools" / request.param / "bin/helm"}


def values(hook=False, secret=SECRET, **prometheus):
    """The hook Job is where a Helm stands still while the controllers are held."""
    return {
        "prometheusOperator": {"admissionWebhooks": {"enabled": hook}},
        "prometheus": {"prometheusSpec": prometheus},
        "grafana": {"env": {"GF_SMTP_PASSWORD": secret}},
    }


def last(monitoring):
    return (monitoring.revisions(NAME, NAME) or [{"revision": 0, "status": None}])[-1]


def spec(monitoring):
    return monitoring.api.get(PROMETHEUS)["spec"]


def volumes(monitoring):
    return {claim["metadata"]["uid"] for claim in monitoring.api.list(f"{CORE}/persistentvolumeclaims")}


@contextlib.contextmanager
def held(monitoring):
    monitoring.hold()
    try:
        yield
    finally:
        monitoring.release()


@contextlib.contextmanager
def helm_at_work(lab, monitoring, options, *arguments):
    """Another Helm, which waits for its hook Job, and is killed at the end unless it has finished."""
    command = [options.get("helm_binary", "helm"), "upgrade", "--install", NAME, options["chart"], OURS, *arguments]
    with held(monitoring):
        helm = subprocess.Popen([*command, "--namespace", NAME, "--create-namespace", "--kubeconfig", kubeconfig(lab)])
        try:
            eventually(lambda: monitoring.api.list(f"/apis/batch/v1/namespaces/{NAME}/jobs"), "the hook")
            yield helm
        finally:
            helm.kill()
            helm.wait()
    monitoring.api.delete(f"/apis/batch/v1/namespaces/{NAME}/jobs", propagationPolicy="Background")


def leave_as(monitoring, status, description=""):
    """Rewrites the last revision as a Helm leaves it that is killed at a moment too short to hit."""
    path = f"{CORE}/secrets/sh.helm.release.v1.{NAME}.v{last(monitoring)['revision']}"
    record = json.loads(
        gzip.decompress(base64.b64decode(base64.b64decode(monitoring.api.get(path)["data"]["release"])))
    )
    record["info"].update(status=status, description=description)
    packed = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(record).encode()))).decode()
    monitoring.api.patch(path, {"metadata": {"labels": {"status": status}}, "data": {"release": packed}})


def an_hour_later(monkeypatch):
    monkeypatch.setattr(history, "time", SimpleNamespace(time=lambda: time.time() + 3600))


@contextlib.contextmanager
def operator_may(api, *rules):
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "helm-test"}}
    role = {**rbac, "kind": "ClusterRole", "rules": list(rules)}
    binding = {**rbac, "kind": "ClusterRoleBinding", "roleRef": {"kind": "ClusterRole", "name": "helm-test"}}
    api.apply(role)
    api.apply({**binding, "subjects": [{"kind": "User", "name": "operator"}]})
    try:
        yield
    finally:
        api.delete(api.path_of(role))
        api.delete(api.path_of(binding))


def test_a_killed_and_then_a_failed_first_install_are_finished(lab, monitoring, stack):
    with helm_at_work(lab, monitoring, stack):
        pass
    assert last(monitoring) == {"revision": 1, "status": "pending-install"}
    with held(monitoring):
        result = fail("monitoring_stack", **{**stack, "helm_timeout": 1}, recover=True)
    assert (result["changed"], "rolled back" in result["msg"], last(monitoring)["status"]) == (True, False, "failed")
    assert "status is failed" in run("monitoring_stack", **stack, values=values())["reasons"]
    assert last(monitoring) == {"revision": 3, "status": "deployed"}


def test_a_secret_alone_and_an_archives_content_count_as_changes(stack, tmp_path):
    result = run("monitoring_stack", check=True, **stack, values=values(secret="another-synthetic-secret"))
    assert result["reasons"] == ["values differ"]
    assert result["diff"]["after"]["values"]["grafana.env.GF_SMTP_PASSWORD"] == "******** (changed)"
    assert "synthetic" not in json.dumps([result["diff"], result["reasons"]])
    same = repacked(stack["chart"], tmp_path / "same.tgz")
    assert not run("monitoring_stack", **{**stack, "chart": same}, values=values())["changed"]
    edited = repacked(stack["chart"], tmp_path / "edited.tgz", note="edited")
    result = run("monitoring_stack", check=True, **{**stack, "chart": edited}, values=values())
    assert result["reasons"] == ["chart differs"]


def test_a_revision_that_helm_cannot_read_is_named_and_nothing_is_changed(lab, monitoring, either):
    name, labels = f"sh.helm.release.v1.{NAME}.v99", {"owner": "helm", "name": NAME, "version": "99"}
    monitoring.api.create(
        f"{CORE}/secrets", {"metadata": {"name": name, "labels": labels}, "data": {"release": "AAAA"}}
    )
    mark = audit_mark(lab)
    try:
        assert f"{name} is labelled as a Helm revision" in fail("monitoring_stack", **either, retention="9d")["msg"]
        assert writes(lab, since=mark) == []
    finally:
        monitoring.api.delete(f"{CORE}/secrets/{name}")


def test_crds_move_forward_before_helm_and_never_back(lab, monitoring, stack):
    older, newer, unknown = (
        f"{kind}.monitoring.coreos.com" for kind in ("scrapeconfigs", "podmonitors", "prometheuses")
    )
    versions = {older: "0.9.0", newer: "0.100.0", unknown: None}
    for name, version in versions.items():
        monitoring.api.patch(f"{CRDS}/{name}", {"metadata": {"annotations": {VERSION: version}}})
    options = {**stack, "values": values(retention="4d")}
    mark = audit_mark(lab)
    predicted = run("monitoring_stack", check=True, **options)
    assert predicted["crds"] == [{"name": older, "before": "0.9.0", "after": "0.81.0"}]
    assert predicted["diff"]["before"]["crds"] == {older: "0.9.0"}
    assert writes(lab, since=mark) == []
    assert run("monitoring_stack", **options)["crds"] == predicted["crds"]
    first, *others = writes(lab, since=mark)
    assert (first["verb"], first["name"], "force=true" in first["uri"]) == ("patch", older, True)
    assert "customresourcedefinitions" not in {write["resource"] for write in others}
    found = {name: monitoring.api.get(f"{CRDS}/{name}")["metadata"].get("annotations", {}) for name in versions}
    assert {name: notes.get(VERSION) for name, notes in found.items()} == {**versions, older: "0.81.0"}


def test_a_refused_upgrade_names_the_right_and_is_undone_by_the_next_run(lab, monitoring, either):
    """The Prometheus object is patched and Grafana's StatefulSet is not, so there is something to undo."""
    before, kept = last(monitoring)["revision"], volumes(monitoring)
    groups = ["", "monitoring.coreos.com", "rbac.authorization.k8s.io", "apiextensions.k8s.io", "storage.k8s.io"]
    rules = {**EVERYTHING, "apiGroups": groups}, {**EVERYTHING, "verbs": ["get", "list", "watch", "create"]}
    options = {**either, "kubeconfig": kubeconfig(lab, "operator")}
    wanted = values(secret="another-synthetic-secret", logLevel="debug")
    wanted["grafana"]["tolerations"] = [{"operator": "Exists"}]
    with operator_may(monitoring.api, *rules):
        result = fail("monitoring_stack", **options, values=wanted)
    assert f"patch statefulsets.apps in namespace {NAME}" in result["msg"]
    assert f"Going back to revision {before} failed too" in result["msg"]
    run("monitoring_stack", **either, values=values(retention="4d"))
    assert (spec(monitoring).get("logLevel") != "debug", volumes(monitoring)) == (True, kept)


def test_an_upgrade_that_helm_fails_is_rolled_back(monitoring, either):
    before = last(monitoring)["revision"]
    with held(monitoring):
        result = fail("monitoring_stack", **{**either, "helm_timeout": 1}, values=values(hook=True))
    monitoring.api.delete(f"/apis/batch/v1/namespaces/{NAME}/jobs", propagationPolicy="Background")
    assert "pre-upgrade hooks failed" in result["msg"]
    assert (result["changed"], result["rolled_back_to"]) == (True, before)
    assert last(monitoring) == {"revision": before + 2, "status": "deployed"}


def test_an_upgrade_after_which_prometheus_is_not_available_is_rolled_back(monitoring, stack):
    before, kept = last(monitoring)["revision"], volumes(monitoring)
    with held(monitoring):
        result = fail("monitoring_stack", **{**stack, "wait_timeout": 0.2}, values=values(logLevel="warn"))
    assert "Prometheus to be available" in result["msg"]
    assert f"rolled back to revision {before}" in result["msg"]
    assert (spec(monitoring).get("logLevel") != "warn", volumes(monitoring)) == (True, kept)
    assert not run("monitoring_stack", **stack, values=values(retention="4d"))["changed"]


def test_a_dropped_connection_and_a_429_are_retried(lab, monitoring, either):
    faults, retention = ["drop", 429], f"{last(monitoring)['revision']}d"
    with faulty_proxy(lab, faults) as url:
        run("monitoring_stack", **either, host=url, values=values(retention=retention))
    assert (faults, spec(monitoring)["retention"], last(monitoring)["status"]) == ([], retention, "deployed")


def test_a_helm_at_work_is_waited_for_and_leaves_nothing_to_do(lab, monitoring, stack, tmp_path):
    options = {**stack, "values": values(hook=True)}
    file = tmp_path / "values.json"
    current = ["helm", "get", "values", NAME, "-n", NAME, "-o", "json", "--kubeconfig", kubeconfig(lab)]
    run("monitoring_stack", **options)
    file.write_bytes(subprocess.check_output(current, timeout=60))
    with helm_at_work(lab, monitoring, stack, f"--values={file}") as helm:
        mark = audit_mark(lab)
        for state in ("present", "absent"):
            assert (
                "recover set to true"
                in fail("monitoring_stack", **{**options, "helm_timeout": 0.1}, state=state)["msg"]
            )
        assert "delete" not in {write["verb"] for write in writes(lab, since=mark)}
        assert last(monitoring)["status"] == "pending-upgrade"
        threading.Timer(1, monitoring.release).start()
        assert not run("monitoring_stack", **options)["changed"]
        assert helm.wait(30) == 0


def test_a_killed_upgrade_is_recovered_when_it_is_old(lab, monitoring, either, monkeypatch):
    with helm_at_work(lab, monitoring, either, "--reuse-values", "--set=prometheus.prometheusSpec.logLevel=debug"):
        pass
    stuck, options = last(monitoring), {**either, "values": values(hook=True)}
    an_hour_later(monkeypatch)
    assert "status is pending-upgrade" in run("monitoring_stack", check=True, **options)["reasons"]
    assert last(monitoring) == stuck
    assert run("monitoring_stack", **options)["revision"] == stuck["revision"] + 1


@pytest.mark.parametrize("status", ["pending-rollback", "uninstalling"])
def test_other_stuck_states_are_recovered_on_request(monitoring, stack, status):
    kept, service = volumes(monitoring), f"{CORE}/services/{NAME}-alertmanager"
    leave_as(monitoring, status, f"Rollback to {last(monitoring)['revision'] - 2}" if "rollback" in status else "")
    monitoring.api.delete(service)
    run("monitoring_stack", **stack, values=values(), recover=True)
    assert (last(monitoring)["status"], volumes(monitoring)) == ("deployed", kept)
    assert monitoring.api.get(service)


def test_helm_has_one_identity_and_leaves_no_secret_when_terminated(lab, monitoring, stack, tmp_path):
    admin = str(kubeconfig(lab))
    strays = {
        "KUBECONFIG": admin,
        "HELM_KUBETOKEN": token("admin"),
        "HELM_KUBEASUSER": "admin",
        "HELM_DRIVER": "memory",
    }
    strays.update(HELM_KUBECONTEXT="elsewhere", HELM_KUBEAPISERVER="https://127.0.0.1:1", HELM_NAMESPACE="default")
    scratch, calls, helm = tmp_path / "scratch", tmp_path / "calls", tmp_path / "helm"
    scratch.mkdir()
    helm.write_text(f'#!/bin/sh\necho "$$ $*" >>{calls}\nexec helm "$@"\n')
    helm.chmod(0o700)
    options = {"host": SERVER, "api_key": token("operator"), "ca_cert": ca_file(lab), "helm_binary": helm}
    options.update(chart=stack["chart"], values=values(hook=True))
    program = "import json, sys, tests.conftest, tests.modules as m; m.run('monitoring_stack', **json.load(sys.stdin))"
    environment = {**os.environ, **strays, "TMPDIR": str(scratch), "HOME": str(scratch)}
    mark = audit_mark(lab)
    with operator_may(monitoring.api, EVERYTHING), held(monitoring):
        task = subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, env=environment, cwd=ROOT)
        try:
            task.stdin.write(json.dumps(options, default=str).encode())
            task.stdin.close()
            eventually(lambda: monitoring.api.list(f"/apis/batch/v1/namespaces/{NAME}/jobs"), "the hook", 60)
        finally:
            task.terminate()
            task.wait(30)
    assert requests_of(lab, "admin", mark) == []
    assert {"secrets", "jobs"} <= {write["resource"] for write in writes(lab, "operator", mark)}
    assert last(monitoring)["status"] == "failed"
    pid, command = calls.read_text().splitlines()[-1].split()[:2]
    assert (command, Path("/proc", pid).exists()) == ("upgrade", False)
    left = b"".join(path.read_bytes() for path in [calls, *scratch.rglob("*")] if path.is_file())
    assert SECRET.encode() not in left
    assert token("operator").encode() not in left


@pytest.mark.parametrize("status", ["pending-install", "pending-upgrade", "pending-rollback", "uninstalling"])
def test_a_stuck_release_is_removed(lab, monitoring, either, status):
    kept = volumes(monitoring)
    if not monitoring.revisions(NAME, NAME):
        install = ["install", NAME, either["chart"], OURS, "--no-hooks", "--skip-crds", "--namespace", NAME]
        subprocess.run([either["helm_binary"], *install, "--kubeconfig", kubeconfig(lab)], check=True, timeout=60)
    leave_as(monitoring, status)
    if status == "uninstalling":
        rules = {**EVERYTHING, "verbs": ["get", "list", "watch"]}, {**EVERYTHING, "apiGroups": [""]}
        options = {**either, "kubeconfig": kubeconfig(lab, "operator")}
        with operator_may(monitoring.api, *rules):
            assert "refuses to delete" in fail("monitoring_stack", **options, state="absent", recover=True)["msg"]
    assert run("monitoring_stack", **either, state="absent", recover=status != "uninstalling")["changed"]
    assert (monitoring.revisions(NAME, NAME), monitoring.api.get(PROMETHEUS)) == ([], None)
    assert volumes(monitoring) >= kept
