"""What tests use to arrange and observe DPF. The package's docstring shows how."""

import contextlib
import copy
import uuid

from tests.lab.cluster import controller, crds, kinds, samples, state
from tests.lab.cluster.api import Api
from tests.lab.core import LabError

NAMESPACE = "dpf-operator-system"
GUIDE_DEPLOYMENT = "ovn-hbn"
MOST_PASSES = 20


class Dpf:
    def __init__(self, lab, namespace=NAMESPACE):
        self.lab, self.namespace, self.api = lab, namespace, Api(lab)

    # Arranging.

    def reset(self):
        """No DPF objects in any namespace, no records, default settings, and a running controller."""
        with state.locked(self.lab) as known:
            known.update(copy.deepcopy(state.EMPTY))
            for kind in (*kinds.GROUPS, *kinds.BUILT_IN):
                query = {"labelSelector": kinds.SERVICE_NAME_LABEL} if kind in kinds.BUILT_IN else {}
                objects = self.api.list(kinds.path(kind), **query)
                for obj in objects:
                    if obj["metadata"].get("finalizers"):
                        self.api.patch(kinds.path(*kinds.identity(obj)), {"metadata": {"finalizers": None}})
                for namespace in {obj["metadata"]["namespace"] for obj in objects}:
                    self.api.delete(kinds.path(kind, namespace), **query)
        return self

    def seed(self, **options):
        """The guide's cluster before its edit. Takes the options of add_deployment."""
        defaults = {"configuration": "dts", "template": "dts", "other_services": {"hbn": "doca-hbn"}}
        self.add_deployment(GUIDE_DEPLOYMENT, **{**defaults, **options})
        return self

    def add_deployment(
        self,
        name,
        key="dts",
        configuration=None,
        dpus=3,
        hostnames=True,
        config_ports=None,
        *,
        template=None,
        chart=samples.DTS_CHART,
        values=None,
        template_values=None,
        apply_node_effect=None,
        node_effect=None,
        other_services=None,
        dpus_per_host=1,
        dpu_objects=True,
    ):
        """A DPUDeployment with its own DPUs.

        `configuration` and `template` are names, `<name>-<key>` by default; one that exists is shared as it is.
        `values` go in the configuration. `other_services` maps more service keys to their charts.
        """
        namespace = self.namespace
        configuration, template = configuration or f"{name}-{key}", template or f"{name}-{key}"
        services = {key: {"serviceConfiguration": configuration, "serviceTemplate": template}}
        objects = [
            samples.configuration(namespace, configuration, key, config_ports, values, apply_node_effect),
            samples.template(namespace, template, key, chart, template_values),
        ]
        for other, its_chart in (other_services or {}).items():
            services[other] = {"serviceConfiguration": other, "serviceTemplate": other}
            objects += [
                samples.configuration(namespace, other, other),
                samples.template(namespace, other, other, its_chart),
            ]
        objects.append(samples.deployment(namespace, name, services, node_effect or {"drain": True}))
        self._add(objects, dpus, hostnames, dpus_per_host, dpu_objects)

    def add_standalone(
        self,
        name="doca-telemetry-service",
        dpus=3,
        hostnames=True,
        config_ports=None,
        *,
        chart=samples.DTS_CHART,
        values=None,
        dpus_per_host=1,
        dpu_objects=True,
    ):
        """A DPUService with no DPUDeployment. With dpus=None it covers the DPUs that the namespace has."""
        service = samples.standalone(self.namespace, name, chart, config_ports, values)
        self._add([service], dpus, hostnames, dpus_per_host, dpu_objects)

    def add_cluster(self, name, namespace=None):
        """One more DPUCluster, after which DPF exposes no more ports."""
        self.api.ensure_namespace(namespace or self.namespace)
        self._create([samples.dpu_cluster(namespace or self.namespace, name)])

    def add_dpu(self, name, **spec):
        """A DPU object that no service covers."""
        dpu = {"namespace": self.namespace, "name": name, "host": name, "address": "198.18.0.254"}
        obj = samples.dpu_object(dpu, deployed=False)
        self._create([{**obj, "spec": {**obj["spec"], **spec}}])

    def set_node(self, host, node):
        """The host's Kubernetes node, or None. The real CRD lets it be set only once, so the DPUNode is made anew."""
        (obj,) = samples.dpu_nodes(self.namespace, [dpu for dpu in self.dpus() if dpu["host"] == host])
        self.api.delete(self.path("DPUNode", host))
        self._create([{**obj, "status": {"kubeNodeRef": node} if node else {}}])

    def roll(self, *configurations):
        """A user's edit to each configuration, and all that DPF does about it."""
        edit = {"spec": {"serviceConfiguration": {"helmChart": {"values": {"edit": uuid.uuid4().hex}}}}}
        with state.locked(self.lab) as known:
            for name in configurations:
                self.api.patch(self.path("DPUServiceConfiguration", name), edit)
            self._settle(known)

    def allow_reading(self, user):
        """The rights that finding DTS takes, without those for DPU objects."""
        group = "rbac.authorization.k8s.io"
        head = {"apiVersion": f"{group}/v1", "metadata": {"name": "dts-read", "namespace": self.namespace}}
        rule = {"apiGroups": [kinds.SVC, "discovery.k8s.io", ""], "verbs": ["list"]}
        rule["resources"] = ["dpuservices", "dpudeployments", "dpuserviceconfigurations", "dpuservicetemplates"]
        rule["resources"] += ["services", "endpointslices"]
        role = {"apiGroup": group, "kind": "Role", "name": "dts-read"}
        self.api.apply({**head, "kind": "Role", "rules": [rule]})
        self.api.apply({**head, "kind": "RoleBinding", "roleRef": role, "subjects": [{"kind": "User", "name": user}]})

    def _add(self, objects, count, hostnames, per_host, dpu_objects):
        """The last of the objects owns the DPUs."""
        kind, namespace, name = kinds.identity(objects[-1])
        self.api.ensure_namespace(namespace)
        with state.locked(self.lab) as known:
            objects = [samples.dpu_cluster(namespace, samples.DPU_CLUSTER), *objects]
            self._create([obj for obj in objects if not self.api.get(kinds.path(*kinds.identity(obj)))])
            if not hostnames:
                known["without_hostnames"].append([namespace, name])
            if count is not None and [namespace, name] not in known["owners"]:
                dpus = samples.new_dpus(known["dpus"], namespace, name, count, per_host)
                known["owners"].append([namespace, name])
                known["dpus"] += dpus
                if dpu_objects:
                    self._create([samples.dpu_object(dpu, deployed=kind == "DPUDeployment") for dpu in dpus])
                    self._create(samples.dpu_nodes(namespace, dpus))
            if not known["held"]:
                self._settle(known)

    def _create(self, objects):
        schemas = {kind: crds.installed_schema(self.api, kind) for kind in {obj["kind"] for obj in objects}}
        for obj in objects:
            if schema := schemas[obj["kind"]]:  # an old DPF has no DPUNode
                head = {key: obj[key] for key in ("apiVersion", "kind", "metadata")}
                self.api.apply({**head, "spec": crds.fit(obj["spec"], schema["properties"]["spec"])})
                if "status" in obj:
                    status = crds.fit(obj["status"], schema["properties"]["status"])
                    self.api.patch(f"{self.api.path_of(obj)}/status", {"status": status})

    @contextlib.contextmanager
    def use_old_crds(self):
        """A DPF without configPorts and upgradePolicy. Objects stay, less those fields.

        Expose no ports beforehand: their return at the end is a change like any other, with a node effect.
        """
        try:
            if "configPorts" in str(crds.installed_schema(self.api, "DPUService")):  # LAB_CRDS may be that old itself
                crds.install(self.api, crds.too_old())
            yield self
        finally:
            crds.install(self.api, crds.current(self.lab))

    @contextlib.contextmanager
    def remove_crds(self):
        """A cluster without DPF. Every DPF object goes; the guide's cluster comes back if it was there."""
        seeded = self.get("DPUDeployment", GUIDE_DEPLOYMENT)
        self.reset()
        try:
            crds.remove(self.api, crds.current(self.lab))
            yield self
        finally:
            crds.install(self.api, crds.current(self.lab))
            if seeded:
                self.seed()

    # The controller.

    def configure(self, **settings):
        """Change `lag`, `sync`, `retire`, `chart_ports` or `applications` until the next reset."""
        with state.locked(self.lab) as known:
            if unknown := set(settings) - set(known["settings"]):
                raise LabError(f"The DPF stand-in has no setting {sorted(unknown)}")
            known["settings"].update(settings)
        controller.wake(self.api)

    def hold(self):
        """Once this returns, the controller writes nothing until release()."""
        with state.locked(self.lab) as known:
            known["held"] = True

    def release(self):
        with state.locked(self.lab) as known:
            known["held"] = False
        controller.wake(self.api)

    def settle(self):
        """Do now all that the controller would do in time."""
        with state.locked(self.lab) as known:
            if known["held"]:
                raise LabError("The DPF stand-in is held: release() it first.")
            self._settle(known)

    def _settle(self, known):
        for _ in range(MOST_PASSES):
            done = controller.Pass(self.api, known, hurry=True).run()
            if not done.wrote and not done.errors:
                return
        raise LabError(f"The DPF stand-in does not settle: {done.errors or 'it keeps writing'}")

    # DTS.

    def silence(self, dpu):
        address = self._address_of(dpu)
        with state.locked(self.lab) as known:
            known["silent"].append(address)

    def revive(self, dpu):
        address = self._address_of(dpu)
        with state.locked(self.lab) as known:
            known["silent"] = [other for other in known["silent"] if other != address]

    def _address_of(self, name):
        return {dpu["name"]: dpu["address"] for dpu in self.dpus()}[name]

    # Observing.

    def path(self, kind, name=None):
        return kinds.path(kind, self.namespace, name)

    def get(self, kind, name):
        return self.api.get(self.path(kind, name))

    def services(self, key="dts"):
        """The DPUServices of a service key, or of that very name; paused revisions come last."""

        def matches(name):
            return key in (name, name.rpartition("-")[0]) or name.endswith(f"-{key}")

        found = [service for service in self.api.list(self.path("DPUService")) if matches(service["metadata"]["name"])]
        return sorted(found, key=lambda service: service["spec"].get("paused", False))

    def service_name(self, key="dts"):
        return self.services(key)[0]["metadata"]["name"]

    def node_effects(self):
        """What DPF would have done to hosts: {namespace, deployment, service, effect, hosts, old, new}."""
        with state.locked(self.lab) as known:
            return [effect for effect in known["node_effects"] if effect["namespace"] == self.namespace]

    def dpus(self, owner=None):
        """{name, host, address, namespace, owner} of each DPU, or of one deployment's or standalone service's."""
        dpus = state.read(self.lab)["dpus"]
        return [dpu for dpu in dpus if dpu["namespace"] == self.namespace and owner in (None, dpu["owner"])]

    def dpu_names(self, owner=None):
        return sorted(dpu["name"] for dpu in self.dpus(owner))
