"""Runs a kubeconfig's credential plugin, as kubectl does where it has no terminal."""

from __future__ import annotations

import base64
import contextlib
import json
import math
import os
import re
import signal
import subprocess
from datetime import datetime
from typing import NamedTuple

from .. import secrets
from ..errors import InvalidInput, Unreachable, shortened
from .config import Json, file_or_data

_GROUP = "client.authentication.k8s.io"
_DEFAULT_MODES = {f"{_GROUP}/v1": None, f"{_GROUP}/v1beta1": "IfAvailable"}
_CLUSTER_INFO = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")


class Credentials(NamedTuple):
    authorization: str = ""
    key_pair: bytes = b""  # a client certificate and its key, in PEM
    expiry: float = math.inf


def check(plugin: Json) -> None:
    version = plugin.get("apiVersion", "")
    fault = ""
    if not plugin.get("command"):
        fault = "has no command"
    elif version not in _DEFAULT_MODES:
        fault = f"needs the apiVersion {' or '.join(_DEFAULT_MODES)}"
    elif (plugin.get("interactiveMode") or _DEFAULT_MODES[version]) not in ("Never", "IfAvailable", "Always"):
        fault = "needs the interactiveMode Never, IfAvailable or Always"
    elif not all(variable.get("name") for variable in plugin.get("env", [])):
        fault = "has an env variable without a name"
    if fault:
        raise InvalidInput(f"The kubeconfig's exec plugin {fault}. Correct it, or fetch the kubeconfig again.")


def run(plugin: Json, cluster: Json, timeout: float) -> Credentials:
    subject = f"The kubeconfig's login command {os.path.basename(plugin['command'])}"
    if plugin.get("interactiveMode") == "Always":
        raise InvalidInput(
            f"{subject} has interactiveMode Always, and a task has no terminal. Set IfAvailable and log in first."
        )
    output = _output(plugin, _request(plugin, cluster), subject, timeout)
    try:
        reply = json.loads(output)
        if (reply.get("kind", "ExecCredential"), reply.get("apiVersion")) != ("ExecCredential", plugin["apiVersion"]):
            raise InvalidInput(
                f"{subject} does not answer in the apiVersion {plugin['apiVersion']}. Update one of them."
            )
        status = reply.get("status") or {}
        token, certificate, key = (status.get(name) for name in ("token", "clientCertificateData", "clientKeyData"))
        if not (token or certificate) or bool(certificate) != bool(key):
            raise InvalidInput(f"{subject} returned neither a token nor a certificate with its key. Run it by hand.")
        key_pair = f"{certificate}\n{key}".encode() if key else b""
        return Credentials(f"Bearer {token}" if token else "", key_pair, _time(status.get("expirationTimestamp")))
    except (AttributeError, TypeError, ValueError):
        raise InvalidInput(f"{subject} printed something other than an ExecCredential. Run it by hand.") from None


def _request(plugin: Json, cluster: Json) -> Json:
    spec: Json = {"interactive": False}
    if plugin.get("provideClusterInfo"):
        info = {key: cluster.get(key) for key in _CLUSTER_INFO}
        info["certificate-authority-data"] = base64.b64encode(file_or_data(cluster, "certificate-authority")).decode()
        extensions = {item.get("name"): item.get("extension") for item in cluster.get("extensions", [])}
        spec["cluster"] = {key: value for key, value in info.items() if value}
        spec["cluster"]["config"] = extensions.get(f"{_GROUP}/exec")
    return {"kind": "ExecCredential", "apiVersion": plugin["apiVersion"], "spec": spec}


def _output(plugin: Json, request: Json, subject: str, timeout: float) -> bytes:
    variables = {variable["name"]: variable.get("value", "") for variable in plugin.get("env", [])}
    try:
        process = subprocess.Popen(
            [plugin["command"], *plugin.get("args", [])],
            env={**os.environ, **variables, "KUBERNETES_EXEC_INFO": json.dumps(request)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that it cannot prompt, and ends with its children
        )
    except OSError as error:
        cause = "was not found" if isinstance(error, FileNotFoundError) else f"cannot be run: {error.strerror}"
        hint = " ".join(plugin.get("installHint", "").split()) or "Install it where this task runs."
        raise InvalidInput(f"{subject} {cause}. {shortened(hint)}") from None
    with process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise Unreachable(f"{subject} did not finish within {timeout:g} s. Run it by hand.") from None
    if process.returncode:
        said = secrets.scrub(errors[-4000:].decode(errors="replace"), secrets.find(plugin))
        said = re.sub(r"[\w.+/=-]{40,}", secrets.MASK, " ".join(said.split()))  # a token that it logs
        raise InvalidInput(
            f"{subject} failed with exit code {process.returncode}: {shortened(said[-300:]) or 'it gave no reason'}. "
            "Log in again, or run it by hand."
        )
    return output


def _time(text: str | None) -> float:
    return datetime.strptime(re.sub(r"\.\d+", "", text), "%Y-%m-%dT%H:%M:%S%z").timestamp() if text else math.inf
