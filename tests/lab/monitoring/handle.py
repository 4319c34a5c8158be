"""What tests ask of the monitoring stack, and do to it."""

import os
import re
import shutil
import signal

from tests.lab.cluster.api import CRDS, Api
from tests.lab.core import LabError, eventually
from tests.lab.monitoring import objects, scheduling, server
from tests.lab.monitoring.objects import GROUP, NAMESPACES, key

PROCESS = "monitoring"
SECRETS = "/api/v1/secrets"
CONFIG_MAPS = "/api/v1/configmaps"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
CHART_COLLECTIONS = (
    *objects.WEBHOOKS,
    objects.DAEMON_SETS,
    objects.DEPLOYMENTS,
    objects.JOBS,
    objects.SERVICES,
    objects.STATEFUL_SETS,
    CONFIG_MAPS,
    SECRETS,
    "/api/v1/serviceaccounts",
    *(f"{RBAC}/{name}" for name in ("clusterrolebindings", "clusterroles", "rolebindings", "roles")),
)
USUAL_NAMESPACES = {"kube-prometheus-stack", "monitoring"}
SHARED_NAMESPACES = {"default", "kube-system", "dpf-operator-system"}


class Monitoring:
    """Where several Prometheus objects exist, `namespace` says which one to ask."""

    def __init__(self, lab):
        self.lab, self.api = lab, Api(lab)

    def url(self, namespace=None):
        return f"http://{self._address(namespace)}:{server.PORT}"

    def query(self, promql, namespace=None, time=None):
        return self._ask(namespace, "query", query=promql, time=time)["result"]

    def targets(self, namespace=None):
        return self._ask(namespace, "targets", state="active")["activeTargets"]

    def rules(self, namespace=None):
        return [rule for group in self._ask(namespace, "rules")["groups"] for rule in group["rules"]]

    def failed_evaluations(self, namespace=None):
        """By rule group, since Prometheus started. A rule's health tells only of its last run."""
        page = server.call(self._address(namespace), "/metrics").text
        counts = re.findall(r'^prometheus_rule_evaluation_failures_total{rule_group=".*;(.*)"} (\S+)$', page, re.M)
        return {group: float(count) for group, count in counts}

    def revisions(self, release, namespace):
        stored = self.api.list(f"{NAMESPACES}/{namespace}/secrets", labelSelector=f"owner=helm,name={release}")
        labels = [secret["metadata"]["labels"] for secret in stored]
        found = sorted((int(label["version"]), label["status"]) for label in labels)
        return [{"revision": revision, "status": status} for revision, status in found]

    def hold(self):
        os.kill(self.lab.pid(PROCESS), signal.SIGSTOP)

    def release(self):
        os.kill(self.lab.pid(PROCESS), signal.SIGCONT)

    def reset(self):
        """Also deletes the namespaces that a stack used, apart from SHARED_NAMESPACES."""
        api = self.api
        self.release()
        crds = [crd for crd in api.list(CRDS) if crd["spec"]["group"] == GROUP]
        stacks = api.list(SECRETS, labelSelector="owner=helm") + api.list(objects.PROMETHEUSES)
        self._delete(stacks)
        for crd in crds:
            spec = crd["spec"]
            self._delete(api.list(f"/apis/{GROUP}/{spec['versions'][0]['name']}/{spec['names']['plural']}"))
        self._delete(crds)
        for collection in CHART_COLLECTIONS:
            self._delete(api.list(collection, labelSelector="app.kubernetes.io/managed-by=Helm"))
        self._delete(api.list(CONFIG_MAPS, labelSelector="grafana_dashboard"))
        for collection in (objects.STATEFUL_SETS, objects.PODS):
            eventually(lambda collection=collection: not objects.owned(api, collection), "the stack to stop")
        claims = api.list(objects.CLAIMS)
        self._delete(claims)
        used = {key(obj)[0] for obj in stacks + claims} | USUAL_NAMESPACES
        namespaces = [n for n in api.list(NAMESPACES) if key(n)[1] in used - SHARED_NAMESPACES]
        self._delete(n for n in namespaces if "deletionTimestamp" not in n["metadata"])
        eventually(lambda: not any(api.get(api.path_of(obj)) for obj in crds + namespaces), "CRDs and namespaces to go")
        shutil.rmtree(server.folder(self.lab) / "volumes", ignore_errors=True)
        scheduling.seed(api)

    def _delete(self, doomed):
        for obj in doomed:
            self.api.delete(self.api.path_of(obj), propagationPolicy="Background")

    def _address(self, namespace):
        def ready():
            pods = [pod for pod in objects.owned(self.api, objects.PODS) if namespace in (None, key(pod)[0])]
            if len(pods) > 1:
                raise LabError(f"Several Prometheus pods run: {[key(pod) for pod in pods]}. Name a namespace.")
            status = pods[0]["status"] if pods else {}
            return any(c["status"] == "True" for c in status.get("conditions", [])) and status["podIP"]

        return eventually(ready, "a ready Prometheus", 30)

    def _ask(self, namespace, path, **query):
        reply = server.call(self._address(namespace), f"/api/v1/{path}", **query)
        if not reply.ok:
            raise LabError(f"Prometheus answered {reply.status_code}: {reply.text}")
        return reply.json()["data"]
