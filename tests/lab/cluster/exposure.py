"""The DPUService controller's part: conditions, and the Service and EndpointSlice behind configPorts."""

from tests.lab.cluster import kinds
from tests.lab.cluster.state import NODE_PORTS

MANAGER = "dpuservice-manager"
SUCCESS = ("Success", "")
OTHER_CONDITIONS = (
    "ApplicationPrereqsReconciled",
    "ApplicationsReconciled",
    "ApplicationsReady",
    "DPUServiceInterfaceReconciled",
)


def reconcile(cluster, service):
    metadata, spec = service["metadata"], service["spec"]
    revision = metadata["uid"], metadata["generation"]
    if spec.get("paused") or not cluster.waited("sync", *revision, "notice"):
        cluster.report(service, {})  # the status's generation moves on; the conditions go stale
    elif "configPorts" not in spec:
        _withdraw(cluster, service)
        _report(cluster, service, None, configPorts=None)
    elif problem := _problem(cluster, service, synced=cluster.waited("sync", *revision, "argo")):
        _report(cluster, service, problem)
    else:
        dpu_cluster = cluster.all("DPUCluster")[0]["metadata"]["name"]
        _expose(cluster, service, dpu_cluster)
        ports = [{key: port[key] for key in ("name", "port", "protocol")} for port in spec["configPorts"]["ports"]]
        _report(cluster, service, None, configPorts={dpu_cluster: ports})


def _report(cluster, service, problem, **fields):
    conditions = {
        "Ready": ("Pending", "The following conditions are not ready:\n* ConfigPortsReconciled")
        if problem
        else SUCCESS,
        **dict.fromkeys(OTHER_CONDITIONS, SUCCESS),
        "ConfigPortsReconciled": ("Error", f"Error occurred: {problem}") if problem else SUCCESS,
    }
    if unhealthy := cluster.state["settings"]["applications"]:
        conditions["ApplicationsReady"] = ("Pending", unhealthy)
        conditions["Ready"] = ("Pending", "The following conditions are not ready:\n* ApplicationsReady")
    cluster.report(service, conditions, **fields)


def _problem(cluster, service, synced):
    """Why DPF cannot read the ports from the DPU cluster, if it cannot."""
    dpu_clusters = cluster.all("DPUCluster")
    if len(dpu_clusters) > 1:
        return "multiple clusters are currently not supported"
    names = {port["name"] for port in service["spec"]["configPorts"]["ports"]}
    if synced:
        switches = service["spec"]["helmChart"].get("values", {}).get("exposedPorts", {}).get("ports", {})
        offered = {name for name in cluster.state["settings"]["chart_ports"] if switches.get(name, name in names)}
    else:
        offered = set(cluster.state["node_ports"].get(service["metadata"]["uid"], {}))
    if not offered or not dpu_clusters:
        return "expected 1 service, got 0"
    return "expected 1 nodePorts, got 0" if names - offered else None


def _withdraw(cluster, service):
    _, namespace, name = kinds.identity(service)
    cluster.state["node_ports"].pop(service["metadata"]["uid"], None)
    for kind in kinds.BUILT_IN:
        if obj := cluster.find(kind, namespace, name):
            cluster.delete(obj)


def _node_ports(cluster, service):
    """The DPU cluster picks these, and a port keeps its number while its Service lives."""
    allocated, uid = cluster.state["node_ports"], service["metadata"]["uid"]
    taken = {number for ports in allocated.values() for number in ports.values()}
    free = (number for number in NODE_PORTS if number not in taken)
    names = [port["name"] for port in service["spec"]["configPorts"]["ports"]]
    allocated[uid] = {name: allocated.get(uid, {}).get(name) or next(free) for name in names}
    return allocated[uid]


def _expose(cluster, service, dpu_cluster):
    _, namespace, name = kinds.identity(service)
    owner = kinds.owner_of(service).get("name", name)
    newest = cluster.is_newest_dpf(namespace, owner)
    config, live = service["spec"]["configPorts"], cluster.find("Service", namespace, name)
    if live and (live["spec"]["clusterIP"] == "None") != (config["serviceType"] == "None"):
        _withdraw(cluster, service)  # the ports went and came back between two looks
    dpus, node_ports = cluster.dpus_of(namespace, owner), _node_ports(cluster, service)
    labels = {
        kinds.SERVICE_NAME_LABEL: name,
        "dpu.nvidia.com/dpuservice-namespace": namespace,
        "dpu.nvidia.com/exposed-port-for-dpucluster": dpu_cluster,
    }

    def ensure(kind, more_labels=None, **body):
        metadata = {"labels": {**(more_labels or {}), **labels}, "ownerReferences": kinds.owned_by(service)}
        cluster.ensure(kinds.manifest(kind, namespace, name, metadata, **body), MANAGER)

    ensure("Service", spec=_service_spec(config, node_ports, cluster.find("Service", namespace, name)))
    ports = [{"name": p["name"], "port": node_ports[p["name"]], "protocol": p["protocol"]} for p in config["ports"]]
    slice_labels = {
        **(service["metadata"].get("labels", {}) if newest else {}),
        "kubernetes.io/service-name": name,
        "endpointslice.kubernetes.io/managed-by": MANAGER,
    }
    endpoints = [
        {"addresses": [dpu["address"]], "nodeName": dpu["host"], "conditions": {"ready": True}}
        | ({} if newest else {"hostname": dpu["name"]})
        for dpu in dpus
    ]
    ensure("EndpointSlice", slice_labels, addressType="IPv4", ports=ports, endpoints=endpoints)
    if newest:
        addresses = [{"ip": dpu["address"], "nodeName": dpu["host"]} for dpu in dpus]
        ensure("Endpoints", subsets=[{"addresses": addresses, "ports": ports}] if dpus else [])


def _service_spec(config, node_ports, live):
    ports = [{**port, "targetPort": node_ports[port["name"]]} for port in config["ports"]]
    if config["serviceType"] == "None":
        return {"type": "ClusterIP", "clusterIP": "None", "ports": ports}
    # The API server picks the management side's nodePort, and that choice is no drift.
    picked = {p["name"]: {"nodePort": p["nodePort"]} for p in live["spec"]["ports"] if "nodePort" in p} if live else {}
    return {"type": config["serviceType"], "ports": [{**picked.get(port["name"], {}), **port} for port in ports]}
