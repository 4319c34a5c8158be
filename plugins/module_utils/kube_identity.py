"""The one Kubernetes identity of a task, as a kubeconfig that both the API client and Helm are given."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Mapping
from typing import Any

from .errors import InvalidInput, require_library

IMPORT_ERROR: ImportError | None = None
try:
    import yaml
except ImportError as error:
    IMPORT_ERROR = error

Json = dict[str, Any]

SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_PATH_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_CONTENT = re.compile(r"\n|^\s*\{|^[\w+/]{300,}=*$")  # YAML, JSON or base64, which no message may quote as a path
_CREDENTIAL_OPTIONS = {
    "api_key": "token",
    "username": "username",
    "password": "password",
    "client_cert": "client-certificate",
    "client_key": "client-key",
}


def resolve(options: Mapping[str, Any]) -> Json:
    """A kubeconfig with one context, from the options of the `k8s` documentation fragment.

    Options beat the kubeconfig. A `host` with its own credentials takes nothing from the environment's kubeconfig,
    so that a stray file cannot lend its rights.
    """
    require_library("PyYAML", IMPORT_ERROR)
    credentials = {key: options[name] for name, key in _CREDENTIAL_OPTIONS.items() if options.get(name)}
    cluster: Json = {}
    user: Json = {}
    if options.get("kubeconfig") or not (options.get("host") and credentials):
        cluster, user = _from_kubeconfig(options.get("kubeconfig"), options.get("context"))
    if credentials:
        user = credentials
    if "token" in user:
        user["token"] = str(user["token"]).strip()
    if options.get("host"):
        cluster["server"] = options["host"] if "://" in options["host"] else f"https://{options['host']}"
    if options.get("ca_cert"):
        cluster.pop("certificate-authority-data", None)
        cluster["certificate-authority"] = options["ca_cert"]
    if options.get("validate_certs") is not None:
        cluster["insecure-skip-tls-verify"] = not options["validate_certs"]
    if cluster.get("insecure-skip-tls-verify"):  # Helm refuses a CA beside this flag
        cluster = {key: value for key, value in cluster.items() if not key.startswith("certificate-authority")}
    if options.get("proxy"):
        cluster["proxy-url"] = options["proxy"]
    if options.get("impersonate_user"):
        user["as"] = options["impersonate_user"]
    if options.get("impersonate_groups"):
        user["as-groups"] = list(options["impersonate_groups"])
    cluster, user = _anchored(cluster, os.getcwd()), _anchored(user, os.getcwd())  # Helm reads it from another folder
    _check(cluster, user)
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "task",
        "contexts": [{"name": "task", "context": {"cluster": "task", "user": "task"}}],
        "clusters": [{"name": "task", "cluster": cluster}],
        "users": [{"name": "task", "user": user}],
    }


def _check(cluster: Json, user: Json) -> None:
    if not cluster.get("server"):
        raise InvalidInput("The kubeconfig's cluster has no server. Correct it, or give host.")
    for section in (cluster, user):
        for key in _PATH_KEYS:
            if section.get(key) and not os.access(section[key], os.R_OK):
                raise InvalidInput(
                    f"The Kubernetes {key} file {section[key]} cannot be read. Check its path and rights."
                )


def _from_kubeconfig(given: Any, context_name: str | None) -> tuple[Json, Json]:
    if isinstance(given, Mapping):
        return _select([(dict(given), os.getcwd())], context_name, "The given kubeconfig")
    if given and _CONTENT.search(str(given)):
        raise InvalidInput("kubeconfig holds a file's text. Give the file's path, or pass the text through from_yaml.")
    named = str(given or os.environ.get("KUBECONFIG") or "~/.kube/config")
    paths = [os.path.abspath(os.path.expanduser(path)) for path in named.split(os.pathsep) if path]
    found = [path for path in paths if os.path.exists(path)]
    if found:
        return _select(
            [(_read(path), os.path.dirname(path)) for path in found], context_name, f"The kubeconfig {named}"
        )
    if not given and "KUBERNETES_SERVICE_HOST" in os.environ and os.path.exists(f"{SERVICE_ACCOUNT}/token"):
        server = "https://kubernetes.default.svc"
        return {"server": server, "certificate-authority": f"{SERVICE_ACCOUNT}/ca.crt"}, {
            "tokenFile": f"{SERVICE_ACCOUNT}/token"
        }
    raise InvalidInput(f"The kubeconfig {named} does not exist. Give kubeconfig, or host with api_key.")


def _read(path: str) -> Any:
    try:
        with open(path, "rb") as stream:
            return yaml.safe_load(stream)
    except OSError as error:
        raise InvalidInput(
            f"The kubeconfig {path} cannot be read: {error.strerror}. Check its path and rights."
        ) from None
    except yaml.YAMLError as error:  # its text quotes the file, secrets included
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 1}" if mark else ""
        raise InvalidInput(f"The kubeconfig {path} is not valid YAML{where}. Correct it, or fetch it again.") from None


def _select(files: list[tuple[Any, str]], context_name: str | None, label: str) -> tuple[Json, Json]:
    """Merge (content, folder) pairs as kubectl does, where the first definition wins, and pick one context."""

    def entry(kind: str, name: str | None) -> Json:
        names = []
        for content, folder in files:
            for item in content.get(f"{kind}s") or []:
                if item["name"] == name:
                    return _anchored(copy.deepcopy(dict(item[kind] or {})), folder)
                names.append(str(item["name"]))
        lack = f"has no {kind} {name!r}" if name else f"selects no {kind}"
        raise InvalidInput(f"{label} {lack} (it has: {', '.join(names) or 'none'}). Correct it, or set context.")

    try:
        current = next(filter(None, (content.get("current-context") for content, _ in files)), None)
        context = entry("context", context_name or current)
        return entry("cluster", context.get("cluster")), entry("user", context["user"]) if context.get("user") else {}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InvalidInput(
            f"{label} does not have a kubeconfig's structure. Check it with `kubectl config view`."
        ) from None


def _anchored(section: Json, folder: str) -> Json:
    """Relative paths in a kubeconfig are relative to its file."""
    for key in _PATH_KEYS:
        if section.get(key):
            section[key] = os.path.join(folder, section[key])
    if os.sep in (section.get("exec") or {}).get("command", ""):
        section["exec"]["command"] = os.path.join(folder, section["exec"]["command"])
    return section
