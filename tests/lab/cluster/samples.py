"""Synthetic DPF objects. Each has the fields of every DPF release; `crds.fit` keeps those that are installed."""

from tests.lab.cluster.kinds import OWNED_BY_LABEL, manifest

DPU_CLUSTER = "dpu-cplane-tenant1"
DTS_CHART = "doca-telemetry"
DTS_PORTS = {"serviceType": "None", "ports": [{"name": "httpserverport", "port": 9100, "protocol": "TCP"}]}


def _given(**fields):
    return {name: value for name, value in fields.items() if value is not None}


def _chart(chart, values):
    return _given(source=_given(repoURL="https://charts.example.com/doca", chart=chart, version="1.0.6"), values=values)


def dpu_cluster(namespace, name):
    return manifest(
        "DPUCluster", namespace, name, spec={"type": "kamaji", "version": "v1.30.2"}, status={"phase": "Ready"}
    )


def deployment(namespace, name, services, node_effect):
    spec = {
        "dpus": {
            "bfb": "bf-bundle",
            "flavor": "default",
            "nodeEffect": node_effect,
            "dpuSetStrategy": {"type": "RollingUpdate"},
        },
        "services": services,
        "serviceChains": [{"ports": [{"serviceInterface": {"matchLabels": {"uplink": "p0"}}}]}],
    }
    return manifest("DPUDeployment", namespace, name, spec=spec)


def template(namespace, name, key, chart, values=None):
    spec = {"deploymentServiceName": key, "helmChart": _chart(chart, values)}
    return manifest("DPUServiceTemplate", namespace, name, spec=spec)


def configuration(namespace, name, key, config_ports=None, values=None, apply_node_effect=None):
    spec = _given(
        deploymentServiceName=key,
        serviceConfiguration=_given(configPorts=config_ports, helmChart=values and {"values": values}) or None,
        upgradePolicy=_given(applyNodeEffect=apply_node_effect) or None,
    )
    return manifest("DPUServiceConfiguration", namespace, name, spec=spec)


def standalone(namespace, name, chart, config_ports, values):
    return manifest(
        "DPUService", namespace, name, spec=_given(helmChart=_chart(chart, values), configPorts=config_ports)
    )


def new_dpus(existing, namespace, owner, count, per_host):
    """The next DPUs of the lab, on hosts that have none yet. Addresses start at 198.18.1.1."""
    first_host = len({dpu["host"] for dpu in existing}) + 1
    dpus = []
    for index in range(count):
        host = f"worker{first_host + index // per_host}"
        subnet, last = divmod(len(existing) + index, 250)
        name, address = f"{host}-0000-{0x89 + index % per_host:x}-00", f"198.18.{subnet + 1}.{last + 1}"
        dpus.append({"name": name, "host": host, "address": address, "namespace": namespace, "owner": owner})
    return dpus


def dpu_object(dpu, deployed):
    namespace, name = dpu["namespace"], dpu["name"]
    spec = {
        "dpuNodeName": dpu["host"],
        "nodeName": dpu["host"],
        "dpuDeviceName": name,
        "serialNumber": "SYNTHETIC" + dpu["address"].replace(".", "X"),
        "bfb": "bf-bundle",
        "dpuFlavor": "default",
        "nodeEffect": {"drain": True},
        "cluster": {"name": DPU_CLUSTER, "namespace": namespace},
    }
    addresses = [{"type": "InternalIP", "address": dpu["address"]}, {"type": "Hostname", "address": name}]
    labels = {OWNED_BY_LABEL: f"{namespace}_{dpu['owner']}"} if deployed else {}
    return manifest(
        "DPU", namespace, name, {"labels": labels}, spec=spec, status={"phase": "Ready", "addresses": addresses}
    )


def dpu_nodes(namespace, dpus):
    hosts = {}
    for dpu in dpus:
        hosts.setdefault(dpu["host"], []).append({"name": dpu["name"]})
    return [
        manifest("DPUNode", namespace, host, spec={"dpus": devices}, status={"kubeNodeRef": host})
        for host, devices in hosts.items()
    ]
