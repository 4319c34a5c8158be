"""The lab's Kubernetes cluster: real etcd, kube-apiserver and CoreDNS; stand-ins for DPF and for DTS.

The API server (module `api`):

    api = Api(lab)                          get, list, create, apply, patch, delete, install_crds, on_change
    kubeconfig(lab, "operator")             users: admin, and nobody, operator and viewer, who start with no rights
    SERVER, token(user), ca_file(lab)       the same identities without a kubeconfig
    mark = audit_mark(lab)
    writes(lab, "admin", since=mark)        real writes; dry_run=True gives the dry runs; requests_of() gives all
    lab.stop("kube-apiserver"); control_plane.start(lab)        a restart

CoreDNS serves cluster.local at DNS_ADDRESS, port 53.

DPF. A new lab has the guide's cluster before its edit: DPUDeployment ovn-hbn, services dts and hbn, three DPUs.

    dpf = Dpf(lab).reset().seed()           that cluster again; seed(config_ports=DTS_PORTS) has DTS exposed
    dpf.add_deployment("b", key="telemetry", dpus=1000, dpu_objects=False, config_ports=DTS_PORTS)
    dpf.add_standalone(hostnames=False)
    dpf.api.patch(dpf.path("DPUServiceConfiguration", "dts"), {...})
    dpf.settle()                            skips the controller's delays; seed and add_* end with it
    dpf.node_effects(), dpf.service_name(), dpf.services(), dpf.get(kind, name), dpf.dpu_names(), dpf.dpus()
    dpf.roll("dts")                         edits configurations as a user would, which gives new suffixes
    dpf.add_dpu(name), dpf.allow_reading(user)      a DPU object with no endpoint; the least rights of dts_info
    dpf.set_node(host, node)                the host's Kubernetes node, which is otherwise named like it
    dpf.hold(), dpf.release()               freeze the controller
    dpf.silence(name), dpf.revive(name)     that DPU's DTS drops connections; its endpoint stays ready, as in DPF
    with dpf.use_old_crds(): ...            also remove_crds(); LAB_CRDS=DIR starts a lab on real CRDs
    dpf.configure(retire=None)

    lag          0.15   seconds until a changed configuration is noticed, and applyNodeEffect is read
    sync         0.15   seconds of stale conditions after a DPUService changes, then as long of Argo's error
    retire       0.3    seconds that an old revision outlives the new one's readiness. For all three, None is for ever
    chart_ports  ["httpserverport"]     the ports that the charts have; any other name never becomes ready
    applications None   a message makes ApplicationsReady false, as a dead DPU does; ports are still published

hostnames=True gives the guide's objects. hostnames=False gives the newest DPF's: no host names, the service key as a
label, the DPUService's labels on the slice, and a legacy Endpoints object. dpu_objects=False makes endpoints without
DPU and DPUNode objects, which cost four requests a DPU. DTS answers /metrics at each endpoint's address and port.
"""

import socket
import sys
from importlib import import_module

from tests.lab.cluster import control_plane, crds, state
from tests.lab.cluster.control_plane import DNS_ADDRESS
from tests.lab.cluster.dpf import Dpf
from tests.lab.cluster.samples import DTS_PORTS

__all__ = ["DNS_ADDRESS", "DTS_PORTS", "Dpf", "start"]


def start(lab):
    """Start whatever is not running. A cluster that has been seeded keeps its objects."""
    control_plane.start(lab)
    if not state.file(lab).exists():
        dpf = Dpf(lab)
        crds.install(dpf.api, crds.current(lab))
        dpf.seed()
    for name, module in (("dpf", "controller"), ("dts", "dts")):
        if not lab.pid(name):
            lab.spawn(name, [sys.executable, "-c", f"from {__name__}.{module} import serve; serve()"])
    lab.wait("dts", _dts_listens)
    import_module("tests.lab.monitoring").start(lab)  # late, because it imports this package


def _dts_listens():
    with socket.create_connection(("127.0.0.1", state.NODE_PORTS[-1]), timeout=1):
        return True
