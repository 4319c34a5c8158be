"""Stands in for the Prometheus Operator, and for the kubelet that would run its Prometheus."""

import base64

import yaml

from tests.lab.monitoring import configuration, server, workloads
from tests.lab.monitoring.alertmanager import Alertmanagers
from tests.lab.monitoring.controllers import claim_name
from tests.lab.monitoring.objects import (
    ALERTMANAGERS,
    DEPLOYMENTS,
    NAMESPACES,
    OWNED,
    PODS,
    PROMETHEUSES,
    RULES,
    SCRAPE_CONFIGS,
    SERVICE_MONITORS,
    SERVICES,
    STATEFUL_SETS,
    condition,
    key,
    matches,
    owned,
    set_status,
    sync,
)

WATCHED = (
    ALERTMANAGERS,
    DEPLOYMENTS,
    NAMESPACES,
    PROMETHEUSES,
    RULES,
    SCRAPE_CONFIGS,
    SERVICE_MONITORS,
    SERVICES,
    STATEFUL_SETS,
    f"{PODS}?labelSelector={OWNED}",
    "/api/v1/secrets?fieldSelector=type%3DOpaque",
    "/api/v1/serviceaccounts",
)
ADDRESSES = [f"198.18.255.{n}" for n in range(1, 255)]


class Operator:
    def __init__(self, lab, api):
        self.lab, self.api = lab, api
        self.servers = {}  # by the key of the pod
        self.alertmanagers = Alertmanagers(lab, api)

    def reconcile(self):
        namespaces = [n for n in self.api.list(NAMESPACES) if "deletionTimestamp" not in n["metadata"]]
        active = {key(namespace)[1] for namespace in namespaces}
        owners = [obj for obj in self.api.list(PROMETHEUSES) + self.api.list(ALERTMANAGERS) if key(obj)[0] in active]
        self._collect_garbage({owner["metadata"]["uid"] for owner in owners})
        operating = any(map(_is_running_operator, self.api.list(DEPLOYMENTS)))
        self.alertmanagers.reconcile(owner for owner in owners if owner["kind"] == "Alertmanager")
        faults = {}
        if operating:
            sync(self.api, STATEFUL_SETS, map(workloads.stateful_set, owners))
            sync(self.api, SERVICES, {key(s): s for s in map(workloads.governing_service, owners)}.values())
            faults = {_uid(p): self._configure(p, namespaces) for p in owners if p["kind"] == "Prometheus"}
        # What the operator has made goes on running without it.
        stateful_sets = {_owner(obj): obj for obj in owned(self.api, STATEFUL_SETS)}
        available, starting = self._run_pods(stateful_sets.values())
        for owner in owners if operating else ():
            self._report(owner, _uid(owner) in available, faults.get(_uid(owner)))
        return 0.2 if starting else None

    def _collect_garbage(self, owners):
        for obj in owned(self.api, STATEFUL_SETS) + owned(self.api, SERVICES):
            if _owner(obj) not in owners:
                self.api.delete(self.api.path_of(obj))

    def _configure(self, prometheus, namespaces):
        """Returns why it cannot be done, or None."""
        namespace, name = key(prometheus)
        additional = []
        if reference := prometheus["spec"].get("additionalScrapeConfigs"):
            secret = self.api.get(f"{NAMESPACES}/{namespace}/secrets/{reference['name']}") or {}
            encoded = secret.get("data", {}).get(reference["key"])
            if encoded is None and not reference.get("optional"):
                return f"no key {reference['key']} in Secret {reference['name']}"
            additional = yaml.safe_load(base64.b64decode(encoded or "")) or []
        scrape_configs = configuration.select(prometheus, "scrapeConfig", self.api.list(SCRAPE_CONFIGS), namespaces)
        rules = configuration.select(prometheus, "rule", self.api.list(RULES), namespaces)
        settings = configuration.global_settings(prometheus)
        monitors = configuration.select(prometheus, "serviceMonitor", self.api.list(SERVICE_MONITORS), namespaces)
        jobs = [configuration.scrape_job(config) for config in scrape_configs]
        # A chart's own monitors would only scrape pods that do not run.
        monitors = [
            m for m in monitors if m["metadata"].get("labels", {}).get("app.kubernetes.io/managed-by") != "Helm"
        ]
        jobs += [job for monitor in monitors for job in configuration.monitor_jobs(prometheus, monitor)]
        jobs = server.valid_jobs(settings, jobs)
        files = server.valid_rules({configuration.rule_file_name(rule): rule["spec"] for rule in rules})
        pod = (namespace, f"prometheus-{name}-0")
        if pod not in self.servers:
            taken = {running.address for running in self.servers.values()}
            address = next(address for address in ADDRESSES if address not in taken)
            self.servers[pod] = server.Server(self.lab, self.api, namespace, name, address)
        self.servers[pod].configure(settings, jobs + additional, files, self.alertmanagers.targets(prometheus))
        return None

    def _run_pods(self, stateful_sets):
        """Returns the ids of the objects that are available, and whether a Prometheus is still starting."""
        wanted = {key(workloads.first_pod(obj)): obj for obj in stateful_sets}
        for gone in self.servers.keys() - wanted.keys():
            self.servers.pop(gone).stop()
        placed = {pod: obj for pod, obj in wanted.items() if obj["status"].get("readyReplicas")}
        available = {_owner(obj) for obj in placed.values() if obj["spec"]["serviceName"] == "alertmanager-operated"}
        pods = sync(self.api, PODS, [workloads.first_pod(placed[pod]) for pod in self.servers if pod in placed])
        serving, starting = [], False
        for name, prometheus in self.servers.items():
            pod = pods.get(name)
            account = pod and self._account(pod)
            if not account:
                prometheus.stop()
                continue
            ready = prometheus.run(pod, account, self._volume(placed[name], pod))
            status = {"phase": "Running", "podIP": prometheus.address, "conditions": [condition("Ready", ready)]}
            set_status(self.api, pod, status)
            if ready:
                serving.append((pod, prometheus.address))
                available.add(_owner(placed[name]))
            starting = starting or not ready
        self._publish(serving)
        return available, starting

    def _account(self, pod):
        name = pod["spec"].get("serviceAccountName", "default")
        account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name, "namespace": key(pod)[0]}}
        # A controller that the lab lacks gives each namespace its default account.
        return self.api.apply(account) if name == "default" else self.api.get(self.api.path_of(account))

    def _volume(self, stateful_set, pod):
        """The data lasts as long as its claim, or without one as long as the pod."""
        for template in stateful_set["spec"].get("volumeClaimTemplates", []):
            name = claim_name(stateful_set, template, 0)
            if claim := self.api.get(f"{NAMESPACES}/{key(pod)[0]}/persistentvolumeclaims/{name}"):
                return _uid(claim)
        return _uid(pod)

    def _publish(self, serving):
        pairs = []
        for service in self.api.list(SERVICES) if serving else ():
            selector = service["spec"].get("selector")
            selector = selector and {"matchLabels": selector}
            behind = [(pod, ip) for pod, ip in serving if key(pod)[0] == key(service)[0] and matches(selector, pod)]
            if behind:
                pairs.append(workloads.endpoints(service, behind))
        sync(self.api, "/api/v1/endpoints", [pair[0] for pair in pairs])
        sync(self.api, "/apis/discovery.k8s.io/v1/endpointslices", [pair[1] for pair in pairs])

    def _report(self, owner, available, fault):
        replicas = owner["spec"].get("replicas", 1)
        seen = {"observedGeneration": owner["metadata"]["generation"]}
        failure = {"reason": "ReconciliationFailed", "message": fault} if fault else {}
        status = {
            "paused": False,
            "replicas": replicas,
            "updatedReplicas": replicas,
            "availableReplicas": replicas if available else 0,
            "unavailableReplicas": 0 if available else replicas,
            "conditions": [
                condition("Available", available, reason="" if available else "NoPodReady", **seen),
                condition("Reconciled", not fault, **failure, **seen),
            ],
        }
        set_status(self.api, owner, status)


def _uid(obj):
    return obj["metadata"]["uid"]


def _owner(obj):
    return obj["metadata"]["ownerReferences"][0]["uid"]


def _is_running_operator(deployment):
    images = [container["image"] for container in deployment["spec"]["template"]["spec"]["containers"]]
    return deployment["status"].get("readyReplicas") and any("/prometheus-operator:" in image for image in images)
