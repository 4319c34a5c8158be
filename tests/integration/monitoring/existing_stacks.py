"""Synthetic stacks with the settings of real ones, made without Helm."""

import tarfile

from tests.lab.cluster.api import CRDS
from tests.lab.core import eventually
from tests.lab.monitoring import chart_archive
from tests.lab.monitoring.objects import GROUP, PODS, owned

DPF = "dpf-operator-system"
USER_WORKLOAD = "openshift-user-workload-monitoring"
RBAC = "rbac.authorization.k8s.io"
PLATFORM_LABEL = "openshift.io/cluster-monitoring"


class Cluster:
    def __init__(self, api, scratch):
        self.api, self._made = api, []
        if not api.get(f"{CRDS}/prometheuses.{GROUP}") or not api.get(f"{CRDS}/scrapeconfigs.{GROUP}"):
            with tarfile.open(chart_archive()) as chart:
                for member in chart:
                    if "/crds/crd-" in member.name:
                        (scratch / member.name.rpartition("/")[2]).write_bytes(chart.extractfile(member).read())
            api.install_crds(sorted(scratch.glob("crd-*")))

    def clear(self):
        for path in reversed(self._made):
            self.api.delete(path)
        eventually(lambda: not owned(self.api, PODS), "the stack to stop", 30)

    def add(self, version, kind, namespace, name, labels=None, **fields):
        metadata = {"name": name, "labels": labels or {}, **({"namespace": namespace} if namespace else {})}
        if namespace:
            self.api.ensure_namespace(namespace)
        obj = {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}
        self.api.apply(obj)
        self._made.append(self.api.path_of(obj))
        return self._made[-1]

    def deployment(self, namespace, name, container, replicas=1):
        template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
        spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
        self.add("apps/v1", "Deployment", namespace, name, spec=spec)

    def operator(self, namespace, replicas=1):
        container = {"name": "operator", "image": "registry.test/prometheus-operator:v0.81.0"}
        self.deployment(namespace, "operator", container, replicas)

    def prometheus(self, namespace, name, labels=None, **spec):
        return self.add(f"{GROUP}/v1", "Prometheus", namespace, name, labels, spec=spec)

    def allow(self, user, groups, verbs, namespace=None):
        name = f"synthetic-{len(self._made)}"
        rules = [{"apiGroups": groups, "resources": ["*"], "verbs": verbs}]
        self.add(f"{RBAC}/v1", "ClusterRole", None, name, rules=rules)
        role, subject = {"apiGroup": RBAC, "kind": "ClusterRole", "name": name}, {"kind": "User", "name": user}
        kind = "RoleBinding" if namespace else "ClusterRoleBinding"
        self.add(f"{RBAC}/v1", kind, namespace, name, roleRef=role, subjects=[subject])

    def let_discover(self, namespace):
        self.allow(f"system:serviceaccount:{namespace}:default", ["", "discovery.k8s.io"], ["get", "list", "watch"])

    def like_dpf(self):
        release = "kube-prometheus-stack"
        spec = {"serviceMonitorSelector": {}}
        for kind in ("rule", "scrapeConfig"):
            spec.update({f"{kind}Selector": {"matchLabels": {"release": release}}, f"{kind}NamespaceSelector": {}})
        self.operator(DPF)
        self.let_discover(DPF)
        self.prometheus(DPF, "main", {"app.kubernetes.io/instance": release}, **spec)
        settings = {"LABEL": "boards", "LABEL_VALUE": "yes", "NAMESPACE": DPF, "FOLDER_ANNOTATION": "grafana_folder"}
        env = [{"name": name, "value": value} for name, value in settings.items()]
        self.deployment(DPF, "grafana", {"name": "grafana-sc-dashboard", "image": "registry.test/sidecar", "env": env})

    def openshift_platform(self):
        """Its pod fits no node, which saves the tests a process."""
        self.prometheus("openshift-monitoring", "k8s", nodeSelector={"no": "node"})

    def openshift_user_workload(self):
        def without(label, value):
            return {"key": label, "operator": "NotIn", "values": [value]}

        users = [without("openshift.io/user-monitoring", "false")]
        leaf = {"key": "openshift.io/prometheus-rule-evaluation-scope", "operator": "In", "values": ["leaf-prometheus"]}
        namespaces = {"matchExpressions": [*users, without(PLATFORM_LABEL, "true")]}
        self.operator(USER_WORKLOAD)
        self.api.patch(f"/api/v1/namespaces/{USER_WORKLOAD}", {"metadata": {"labels": {PLATFORM_LABEL: "true"}}})
        self.let_discover(USER_WORKLOAD)
        self.prometheus(
            USER_WORKLOAD,
            "user-workload",
            serviceMonitorSelector={"matchExpressions": users},
            serviceMonitorNamespaceSelector=namespaces,
            ruleSelector={"matchExpressions": [*users, leaf]},
            ruleNamespaceSelector=namespaces,
            serviceDiscoveryRole="EndpointSlice",
            enforcedNamespaceLabel="namespace",
            ignoreNamespaceSelectors=True,
            overrideHonorTimestamps=True,
            listenLocal=True,
        )
        self._made += [f"/api/v1/namespaces/{name}" for name in (USER_WORKLOAD, "openshift-monitoring")]
