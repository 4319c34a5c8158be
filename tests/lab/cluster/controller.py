"""Stand-in for DPF's controllers and for the garbage collection that they rely on."""

import sys
import time

from tests.lab.cluster import exposure, kinds, revisions, state
from tests.lab.cluster.api import Api, ApiError
from tests.lab.core import Lab

WATCHED = [
    *(kinds.path(kind) for kind in kinds.GROUPS if kind not in ("DPU", "DPUNode")),
    *(f"{kinds.path(kind)}?labelSelector={kinds.SERVICE_NAME_LABEL}" for kind in kinds.BUILT_IN),
]
DOORBELL = "/api/v1/namespaces/kube-system/configmaps?fieldSelector=metadata.name=dpf-stand-in"
RETRY_SECONDS = 0.5


class Pass:
    """One look at the cluster, and the writes that follow from it."""

    def __init__(self, api, known, hurry=False):
        self.api, self.state, self.hurry = api, known, hurry
        self.objects = {kinds.identity(obj): obj for path in WATCHED for obj in api.list(path)}
        self.wrote = False
        self.errors = []
        self.delays = []
        self._timers = {}

    def run(self):
        for deployment in self.all("DPUDeployment"):
            self._attempt(revisions.reconcile, deployment)
        for dependency in self.all("DPUServiceConfiguration") + self.all("DPUServiceTemplate"):
            self._attempt(revisions.mark_consumers, dependency)
        for service in self.all("DPUService"):
            self._attempt(exposure.reconcile, service)
        self._collect_garbage()
        self.state["timers"] = self._timers
        return self

    def _attempt(self, step, obj):
        try:
            step(self, obj)
        except ApiError as error:
            self.errors.append(str(error))
            self.delays.append(RETRY_SECONDS)

    def _collect_garbage(self):
        for kind in ("DPUService", *kinds.BUILT_IN):
            alive = {obj["metadata"]["uid"] for obj in self.objects.values()}
            for obj in self.all(kind):
                owner = kinds.owner_of(obj)
                if owner.get("kind") in kinds.GROUPS and owner["uid"] not in alive:
                    self.delete(obj)
        self.state["node_ports"] = {uid: ports for uid, ports in self.state["node_ports"].items() if uid in alive}

    def all(self, kind, namespace=None):
        return [
            obj
            for (its_kind, its_namespace, _), obj in self.objects.items()
            if its_kind == kind and namespace in (None, its_namespace)
        ]

    def find(self, kind, namespace, name):
        return self.objects.get((kind, namespace, name))

    def dpus_of(self, namespace, owner):
        """An owner that was given no DPUs of its own covers the whole namespace."""
        dpus = [dpu for dpu in self.state["dpus"] if dpu["namespace"] == namespace]
        return dpus if [namespace, owner] not in self.state["owners"] else [d for d in dpus if d["owner"] == owner]

    def is_newest_dpf(self, namespace, owner):
        return [namespace, owner] in self.state["without_hostnames"]

    def waited(self, setting, *subject):
        """Whether the setting's time has passed since this was first asked about the subject."""
        key, seconds = repr((setting, *subject)), self.state["settings"][setting]
        started = self.state["timers"].get(key, time.time())
        if started and seconds is not None:
            left = started + seconds - time.time()
            if self.hurry or left <= 0:
                started = 0  # stays over, whatever the setting becomes
            else:
                self.delays.append(left)
        self._timers[key] = started
        return not started

    def _stored(self, obj):
        self.wrote = True
        self.objects[kinds.identity(obj)] = obj
        return obj

    def ensure(self, wanted, manager):
        live = self.objects.get(kinds.identity(wanted))
        return live if live and _contains(live, wanted) else self._stored(self.api.apply(wanted, manager))

    def patch(self, obj, body):
        return self._stored(self.api.patch(kinds.path(*kinds.identity(obj)), body))

    def delete(self, obj):
        if not obj["metadata"].get("deletionTimestamp"):
            self.api.delete(kinds.path(*kinds.identity(obj)))
            self.wrote = True
        del self.objects[kinds.identity(obj)]

    def report(self, obj, conditions, **fields):
        """Write a status. `conditions` maps a type to (reason, message); those left out stay as they were."""
        status, generation = obj.get("status", {}), obj["metadata"]["generation"]
        merged = {condition["type"]: condition for condition in status.get("conditions", [])}
        for name, (reason, message) in conditions.items():
            value, previous = str(reason == "Success"), merged.get(name, {})
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            merged[name] = {
                "type": name,
                "status": value,
                "reason": reason,
                "message": message,
                "observedGeneration": generation,
                "lastTransitionTime": previous["lastTransitionTime"] if previous.get("status") == value else now,
            }
        wanted = {"observedGeneration": generation, "conditions": list(merged.values()), **fields}
        if not _contains(status, wanted):
            self._stored(self.api.patch(kinds.path(*kinds.identity(obj)) + "/status", {"status": wanted}))


def _contains(live, wanted):
    if isinstance(wanted, dict):
        return isinstance(live, dict) and all(_contains(live.get(key), value) for key, value in wanted.items())
    return live == wanted or (live is None and wanted == [])


def wake(api):
    """Ask for a pass after a change that the API server does not see."""
    api.apply(
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "dpf-stand-in", "namespace": "kube-system"},
            "data": {"rung": str(time.time())},
        }
    )


def serve():
    lab = Lab.current()
    api = Api(lab)

    def react():
        with state.locked(lab) as known:
            if known["held"]:
                return None
            done = Pass(api, known).run()
        for error in done.errors:
            print(error, file=sys.stderr)
        return min(done.delays, default=None)

    api.on_change([*WATCHED, DOORBELL], react)
