"""The identities that rbac/ ships, in the lab's cluster."""

import subprocess

import yaml

from tests.lab.cluster.api import kubeconfig
from tests.lab.core import ROOT


def _kubectl(lab, *arguments, text=None):
    command = ["kubectl", "--kubeconfig", kubeconfig(lab), *arguments]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, timeout=60, check=True).stdout


def apply(lab):
    _kubectl(lab, "apply", "--filename", ROOT / "rbac")


def bind_in(lab, account, namespace):
    """For a stack in another namespace, as the manual says."""
    text = (ROOT / f"rbac/{account}.yml").read_text()
    _kubectl(lab, "apply", "--filename", "-", text=text.replace("kube-prometheus-stack", namespace))


def user(account):
    return f"system:serviceaccount:aifabric-telemetry:{account}"


def kubeconfig_of(lab, account):
    config = yaml.safe_load(kubeconfig(lab).read_text())
    token = _kubectl(lab, "--namespace", "aifabric-telemetry", "create", "token", account, "--duration", "3h")
    config["users"][0]["user"] = {"token": token.strip()}
    path = lab.directory / f"{account}.kubeconfig"
    path.write_text(yaml.safe_dump(config))
    return path
