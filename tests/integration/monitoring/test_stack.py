"""The life of one release, in order: each test starts from what the one before it left."""

import base64
import contextlib
import json
import re
import tempfile

import pytest

from tests.lab.cluster.api import CRDS, audit_mark, ca_file, kubeconfig, writes
from tests.lab.core import eventually
from tests.lab.monitoring import helm_repository, oci_registry
from tests.lab.monitoring.charts import chart_version
from tests.modules import fail, run

NAME = "kube-prometheus-stack"
CORE = f"/api/v1/namespaces/{NAME}"
APPS = f"/apis/apps/v1/namespaces/{NAME}"
OPERATED = f"/apis/monitoring.coreos.com/v1/namespaces/{NAME}"
SCRAPE_CRD = f"{CRDS}/scrapeconfigs.monitoring.coreos.com"
VALUES = {
    "prometheus": {"prometheusSpec": {"retention": "3d", "externalUrl": None}},
    "grafana": {"env": {"GF_SMTP_PASSWORD": "synthetic-mail-secret"}, "podAnnotations": {"note": "é 🚀"}},
    "unused": {"big": 2**60 + 1, "date": "2026-01-01", "gone": None},
}
VIEWER = {"kind": "User", "name": "viewer"}


@contextlib.contextmanager
def existing(api, obj):
    api.apply(obj)
    try:
        yield
    finally:
        api.delete(api.path_of(obj))


def password(api):
    secret = api.get(f"{CORE}/secrets/{NAME}-grafana-admin")
    return secret and base64.b64decode(secret["data"]["admin-password"]).decode()


def claims(api):
    return [c for c in api.list(f"{CORE}/persistentvolumeclaims") if "deletionTimestamp" not in c["metadata"]]


def label_release(api, revision, labels):
    api.patch(f"{CORE}/secrets/sh.helm.release.v1.{NAME}.v{revision}", {"metadata": {"labels": labels}})


def test_an_empty_cluster_is_predicted_and_has_nothing_to_remove(lab, login, stack):
    mark = audit_mark(lab)
    hosts = [{"host": "a", "instances": [{"address": "a", "port": 1}]}]
    assert run("monitoring_stack", check=True, **stack)["reasons"] == ["not installed"]
    assert run("monitoring_content", check=True, ti_hosts=hosts, **login)["changed"]
    assert "Install the stack" in fail("monitoring_content", ti_hosts=hosts, wait_timeout=0, **login)["msg"]
    assert not run("monitoring_content", ti_hosts=[{"host": "a"}], **login)["changed"]
    assert not run("monitoring_content", state="absent", **login)["changed"]
    assert not run("monitoring_stack", state="absent", purge_data=True, **login)["changed"]
    assert writes(lab, since=mark) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kubeconfig": "/nonexistent"}, "does not exist"),
        ({"chart": "/nonexistent.tgz"}, "does not exist"),
        ({"chart": __file__}, "could not read the chart"),
        ({"helm_binary": "no-such-helm"}, "Install Helm"),
        ({"values": {"prometheus": "text"}}, "could not render"),
        ({"values": {"prometheus": {"service": {"type": "Nodeport"}}}}, "Unsupported value"),
    ],
)
def test_bad_input_writes_nothing(lab, stack, options, cause):
    mark = audit_mark(lab)
    assert cause in fail("monitoring_stack", **{**stack, **options})["msg"]
    assert writes(lab, since=mark) == []


@pytest.mark.parametrize("module", ["monitoring_stack", "monitoring_info"])
def test_missing_rights_are_named(lab, module):
    assert "allows list on" in fail(module, kubeconfig=kubeconfig(lab, "nobody"), mode="install")["msg"]


def test_a_reader_is_refused_before_helm_starts(lab, monitoring, stack):
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "reads-all"}}
    role = {
        **rbac,
        "kind": "ClusterRole",
        "rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}],
    }
    binding = {**rbac, "kind": "ClusterRoleBinding", "roleRef": {"kind": "ClusterRole", "name": "reads-all"}}
    mark = audit_mark(lab)
    with existing(monitoring.api, role), existing(monitoring.api, {**binding, "subjects": [VIEWER]}):
        assert (
            "allows create on" in fail("monitoring_stack", **{**stack, "kubeconfig": kubeconfig(lab, "viewer")})["msg"]
        )
    assert writes(lab, "viewer", since=mark) == []


def test_a_taken_node_port_is_refused(lab, monitoring, stack):
    spec = {"type": "NodePort", "ports": [{"port": 80, "nodePort": 30090}]}
    mark = audit_mark(lab)
    with existing(monitoring.api, {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": spec}):
        assert "already allocated" in fail("monitoring_stack", **stack, service_type="NodePort")["msg"]
    assert writes(lab, since=mark) == []


def test_a_second_operator_is_refused(lab, monitoring, stack):
    labels = {"app": "theirs"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "o", "image": "x/prometheus-operator:v1"}]}}
    spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": pod}
    theirs = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "theirs"}, "spec": spec}
    mark = audit_mark(lab)
    with existing(monitoring.api, theirs):
        assert "Deployment default/theirs" in fail("monitoring_stack", **stack)["msg"]
    assert writes(lab, since=mark) == []


def test_install_from_a_repository_with_the_given_identity(lab, monitoring, stack, monkeypatch, tmp_path):
    for name, value in {"HELM_KUBETOKEN": "stray", "HELM_KUBEASUSER": "nobody", "HELM_DRIVER": "memory"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(ca_file(lab).parent)
    with helm_repository() as url:
        remote = {
            **stack,
            "ca_cert": ca_file(lab).name,
            "chart": NAME,
            "chart_repository": url,
            "chart_version": f"v{chart_version()}",
        }
        assert "could not fetch" in fail("monitoring_stack", **{**remote, "chart_version": "1.2.3"})["msg"]
        result = run("monitoring_stack", **remote)
    assert (result["changed"], result["revision"], result["chart_version"]) == (True, 1, chart_version())
    assert len(password(monitoring.api)) >= 24
    assert password(monitoring.api) not in json.dumps(result)
    assert not list(tmp_path.glob("aifabric-helm-*"))
    assert not run("monitoring_stack", **remote)["changed"], "the repository is gone, and not needed"
    assert not run("monitoring_stack", **{**remote, "chart_version": None})["changed"]
    assert monitoring.revisions(NAME, NAME) == [{"revision": 1, "status": "deployed"}]


def test_the_objects_have_the_storage_placement_and_services_of_the_guide(monitoring):
    api = monitoring.api
    servers = [api.get(f"{OPERATED}/prometheuses/{NAME}-prometheus")["spec"]]
    servers.append(api.get(f"{OPERATED}/alertmanagers/{NAME}-alertmanager")["spec"])
    grafana = api.get(f"{APPS}/statefulsets/{NAME}-grafana")["spec"]
    for claim in [server["storage"]["volumeClaimTemplate"] for server in servers] + grafana["volumeClaimTemplates"]:
        assert claim["spec"]["storageClassName"] == "local-path"
        assert claim["spec"]["resources"]["requests"]["storage"] == "10Gi"
    servers.append(grafana["template"]["spec"])
    for pod in [*servers, api.get(f"{APPS}/deployments/{NAME}-operator")["spec"]["template"]["spec"]]:
        assert pod["nodeSelector"] == {"node-role.kubernetes.io/control-plane": ""}
        assert [toleration["key"].split("/")[1] for toleration in pod["tolerations"]] == ["control-plane", "master"]
    names = ["prometheus", "alertmanager", "grafana"]
    for name, pod in zip(names, servers):
        term = pod["affinity"]["podAntiAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"][0]
        assert set(term["podAffinityTerm"]["labelSelector"]["matchExpressions"][0]["values"]) == set(names) - {name}
        assert api.get(f"{CORE}/services/{NAME}-{name}")["spec"]["type"] == (
            "NodePort" if name == "grafana" else "ClusterIP"
        )
    assert servers[0]["resources"] == {"requests": {"cpu": "250m", "memory": "1Gi"}, "limits": {"memory": "4Gi"}}
    assert {"name": "FOLDER_ANNOTATION", "value": "grafana_folder"} in servers[2]["containers"][0]["env"]
    assert f"{NAME}-grafana-admin" in json.dumps(grafana)
    assert api.list(f"{APPS}/daemonsets") == []
    assert len(api.list(f"{APPS}/deployments")) == 1


def test_no_alert_waits_for_a_part_of_the_control_plane_and_the_api_server_is_filtered(monitoring):
    rules = json.dumps(monitoring.api.list(f"{OPERATED}/prometheusrules"))
    assert re.findall(r"Kube(?:Proxy|Scheduler|ControllerManager)Down|etcdMembersDown", rules) == []
    (rule,) = monitoring.api.get(f"{OPERATED}/servicemonitors/{NAME}-apiserver")["spec"]["endpoints"][0][
        "metricRelabelings"
    ]
    names = [
        "apiserver_request_total",
        "apiserver_request_duration_seconds_bucket",
        "etcd_request_duration_seconds_bucket",
    ]
    assert (rule["action"], [name for name in names if re.fullmatch(rule["regex"], name)]) == ("keep", names[:1])


def test_changed_values_from_a_registry_make_one_revision(lab, monitoring, stack):
    before = password(monitoring.api)
    mark = audit_mark(lab)
    with oci_registry(tls=lab) as reference:
        result = run("monitoring_stack", **{**stack, "chart": reference}, chart_ca_cert=ca_file(lab), values=VALUES)
    assert (result["reasons"], result["revision"]) == (["values differ"], 2)
    assert result["diff"]["after"]["values"]["prometheus.prometheusSpec.retention"] == "3d"
    to_blank = result.pop("_ansible_new_secrets", [])  # how the newest ansible-core tells the controller
    assert "3d" not in to_blank
    assert "synthetic-mail-secret" not in json.dumps(result)
    assert monitoring.api.get(f"{OPERATED}/prometheuses/{NAME}-prometheus")["spec"]["retention"] == "3d"
    assert password(monitoring.api) == before
    assert "customresourcedefinitions" not in {write["resource"] for write in writes(lab, since=mark)}
    assert not run("monitoring_stack", **stack, chart_version="1.0.0", values=VALUES)["changed"]


def test_a_release_of_someone_else_is_left_alone(lab, monitoring, login, stack):
    for revision in (1, 2):
        label_release(monitoring.api, revision, {"app.kubernetes.io/managed-by": None})
    mark = audit_mark(lab)
    attached = run("monitoring_stack", **stack, helm_binary="no-such-helm")
    assert (attached["changed"], attached["attached"]) == (False, {"namespace": NAME, "name": f"{NAME}-prometheus"})
    assert "cannot be applied: retention" in fail("monitoring_stack", **stack, retention="90d")["msg"]
    assert "Set adopt" in fail("monitoring_stack", **stack, mode="install")["msg"]
    assert not run("monitoring_stack", state="absent", purge_data=True, **login)["changed"]
    assert writes(lab, since=mark) == []
    assert run("monitoring_stack", **stack, adopt=True)["reasons"] == ["adopted"]


def test_remove_keeps_the_data_until_it_is_purged(monitoring, login, stack):
    api = monitoring.api
    eventually(lambda: len(claims(api)) == 3, "three claims", 10)
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    api.create(f"{CORE}/persistentvolumeclaims", {"metadata": {"name": "theirs"}, "spec": spec})
    assert run("monitoring_stack", state="absent", **login)["changed"]
    assert monitoring.revisions(NAME, NAME) == []
    assert (len(claims(api)), bool(password(api))) == (4, True)
    assert not run("monitoring_stack", state="absent", **login)["changed"]
    again = run("monitoring_stack", check=True, **stack)["diff"]["after"]["values"]
    assert again["prometheus.prometheusSpec.retention"] == "3d"
    assert len(run("monitoring_stack", state="absent", purge_data=True, **login)["purged"]) == 4
    assert ([claim["metadata"]["name"] for claim in claims(api)], password(api)) == (["theirs"], None)
    assert api.get(SCRAPE_CRD)
