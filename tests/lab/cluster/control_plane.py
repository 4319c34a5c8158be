"""The real parts: etcd, kube-apiserver and CoreDNS."""

import base64
import os

import dns.exception
import dns.message
import dns.query
import dns.rcode
import yaml

from tests.lab.certificates import make_certificate
from tests.lab.cluster import api
from tests.lab.core import CONTROLLER_ADDRESS

DNS_ADDRESS = "198.18.0.10"
ETCD = "http://127.0.0.1:2379"
ETCD_PEER = "http://127.0.0.1:2380"
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived", "ResponseStarted"],
    "rules": [
        {"level": "None", "users": ["system:apiserver"]},
        {"level": "None", "users": [api.STAND_IN], "verbs": ["get", "list", "watch"]},
        {"level": "Metadata", "users": [api.STAND_IN]},
        {"level": "Request", "verbs": ["delete", "deletecollection"]},  # their dry-run flag may be in the body
        {"level": "Request", "resources": [{"group": "svc.dpu.nvidia.com"}]},
        {"level": "Metadata"},
    ],
}


def start(lab):
    """Start whichever is not running, so `lab.stop("kube-apiserver")` and this make a restart."""
    if not (api.folder(lab) / "Corefile").exists():
        _write_files(lab)
    for name, run in (("etcd", _start_etcd), ("kube-apiserver", _start_api_server), ("coredns", _start_dns)):
        if not lab.pid(name):
            run(lab)


def _write_files(lab):
    folder = api.folder(lab)
    folder.mkdir(exist_ok=True)
    make_certificate(folder, "ca", "basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign")
    make_certificate(
        folder,
        "server",
        "basicConstraints=critical,CA:FALSE",
        "keyUsage=critical,digitalSignature",
        "extendedKeyUsage=serverAuth",
        "authorityKeyIdentifier=keyid",
        f"subjectAltName=IP:{CONTROLLER_ADDRESS},IP:127.0.0.1,DNS:controller,DNS:kubernetes.default.svc",
        signer=["-CA", "ca.crt", "-CAkey", "ca.key"],
    )
    groups = {user: "system:masters" if user in api.ADMINISTRATORS else "lab" for user in api.USERS}
    (folder / "tokens.csv").write_text("".join(f"{api.token(u)},{u},{u},{group}\n" for u, group in groups.items()))
    for user in api.USERS:
        api.kubeconfig(lab, user).write_text(yaml.safe_dump(_kubeconfig(lab, user)))
        api.kubeconfig(lab, user).chmod(0o600)
    (folder / "audit-policy.yaml").write_text(yaml.safe_dump(AUDIT_POLICY))
    # Bound to one address, CoreDNS also answers from it, which a client on the bridge insists on.
    (folder / "Corefile").write_text(
        f".:53 {{\n  bind {DNS_ADDRESS}\n  errors\n"
        f"  kubernetes cluster.local {{\n    kubeconfig {api.kubeconfig(lab, api.STAND_IN)} lab\n  }}\n}}\n"
    )


def _kubeconfig(lab, user):
    authority = base64.b64encode(api.ca_file(lab).read_bytes()).decode()
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "lab", "cluster": {"server": api.SERVER, "certificate-authority-data": authority}}],
        "users": [{"name": user, "user": {"token": api.token(user)}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": user}}],
        "current-context": "lab",
    }


def _flags(values):
    return [f"--{name}={value}" for name, value in values.items()]


def _start_etcd(lab):
    flags = {
        "data-dir": api.folder(lab) / "etcd",
        "listen-client-urls": ETCD,
        "advertise-client-urls": ETCD,
        "listen-peer-urls": ETCD_PEER,
        "initial-advertise-peer-urls": ETCD_PEER,
        "initial-cluster": f"default={ETCD_PEER}",
        "unsafe-no-fsync": "true",
    }
    unset = [f"--unset={name}" for name in os.environ if name.startswith("ETCD_")]  # etcd takes them for flags
    lab.spawn("etcd", ["env", *unset, "etcd", *_flags(flags)])


def _start_api_server(lab):
    folder = api.folder(lab)
    flags = {
        "etcd-servers": ETCD,
        "advertise-address": CONTROLLER_ADDRESS,
        "tls-cert-file": folder / "server.crt",
        "tls-private-key-file": folder / "server.key",
        "token-auth-file": folder / "tokens.csv",
        "authorization-mode": "RBAC",
        "service-account-issuer": api.SERVER,
        "service-account-key-file": folder / "server.crt",
        "service-account-signing-key-file": folder / "server.key",
        "service-cluster-ip-range": "10.233.0.0/18",
        "endpoint-reconciler-type": "none",
        # Each of these waits for a controller that the lab lacks.
        "disable-admission-plugins": "ServiceAccount,StorageObjectInUseProtection,TaintNodesByCondition",
        "enable-priority-and-fairness": "false",
        "audit-policy-file": folder / "audit-policy.yaml",
        "audit-log-path": api.audit_file(lab),
        "audit-log-maxsize": 10_000,
    }
    lab.spawn("kube-apiserver", ["kube-apiserver", *_flags(flags)])
    session = api.Api(lab).session
    lab.wait("kube-apiserver", lambda: session.get(f"{api.SERVER}/readyz", timeout=5).ok)


def _start_dns(lab):
    lab.spawn("coredns", ["coredns", "-conf", api.folder(lab) / "Corefile"])
    lab.wait("coredns", _dns_answers)


def _dns_answers():
    question = dns.message.make_query("kubernetes.default.svc.cluster.local", "A")
    try:
        return dns.query.tcp(question, DNS_ADDRESS, timeout=1).rcode() == dns.rcode.NOERROR
    except dns.exception.Timeout:
        return False
