"""The one Kubernetes identity of a task, which both the API client and Helm are given."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from ..addresses import host_port
from ..errors import InvalidInput
from ..libraries import LazyLibrary
from . import config as kube_config
from .config import Json, anchored, file_or_data

requests = LazyLibrary("requests")

SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_CONTENT = re.compile(r"\n|^\s*\{|^[\w+/]{300,}=*$")  # YAML, JSON or base64, which no message may quote as a path
_CA = ("certificate-authority", "certificate-authority-data")
_IMPERSONATION = ("as", "as-uid", "as-groups", "as-user-extra")
_CREDENTIAL_OPTIONS = {
    "api_key": "token",
    "username": "username",
    "password": "password",
    "client_cert": "client-certificate",
    "client_key": "client-key",
}


@dataclass(frozen=True)
class Identity:
    cluster: Json
    user: Json
    user_file: str | None = None  # the kubeconfig that defines the user, if that may be written

    @property
    def server(self) -> str:
        return self.cluster["server"]

    @property
    def kubeconfig(self) -> Json:
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "task",
            "contexts": [{"name": "task", "context": {"cluster": "task", "user": "task"}}],
            "clusters": [{"name": "task", "cluster": self.cluster}],
            "users": [{"name": "task", "user": self.user}],
        }


def resolve(options: Mapping[str, Any]) -> Identity:
    """From the options of the `k8s` documentation fragment.

    Options beat the kubeconfig. A `host` with its own credentials takes nothing from the environment's kubeconfig,
    so that a stray file cannot lend its rights.
    """
    credentials = {key: str(options[name]) for name, key in _CREDENTIAL_OPTIONS.items() if options.get(name)}
    cluster: Json = {}
    user: Json = {}
    user_file = None
    if options.get("kubeconfig") or not (options.get("host") and credentials):
        cluster, user, user_file = _from_kubeconfig(options.get("kubeconfig"), options.get("context"))
    cluster = _with_proxy(_with_server(cluster, options), options)
    user = anchored(credentials, "") or user
    if "token" in user:
        user["token"] = user["token"].strip()
    if options.get("impersonate_user"):
        user["as"] = options["impersonate_user"]
    if options.get("impersonate_groups"):
        user["as-groups"] = list(options["impersonate_groups"])
    _check(cluster, user)
    if not credentials and not cluster["server"].startswith("https:"):  # kubectl sends no login in clear text
        user = {key: user[key] for key in _IMPERSONATION if key in user}
    return Identity(cluster, user, None if options.get("persist_config") is False else user_file)


def _from_kubeconfig(given: Any, context_name: str | None) -> tuple[Json, Json, str | None]:
    if isinstance(given, Mapping):
        return kube_config.select([kube_config.document(given)], context_name, "The given kubeconfig")
    if given and _CONTENT.search(str(given)):
        raise InvalidInput("kubeconfig holds a file's text. Give the file's path, or pass the text through from_yaml.")
    named = str(given or os.environ.get("KUBECONFIG") or "~/.kube/config")
    paths = [os.path.abspath(os.path.expanduser(path)) for path in named.split(os.pathsep) if path]
    documents = [kube_config.read(path) for path in paths if _may_exist(path)]
    host, port = (os.environ.get(f"KUBERNETES_SERVICE_{part}") for part in ("HOST", "PORT"))
    in_a_pod = host and port and os.path.exists(f"{SERVICE_ACCOUNT}/token")
    if in_a_pod and not given and not context_name and all(each.is_empty for each in documents):
        server = f"https://{host_port(str(host), int(str(port)))}"
        cluster = {"server": server, "certificate-authority": f"{SERVICE_ACCOUNT}/ca.crt"}
        return cluster, {"tokenFile": f"{SERVICE_ACCOUNT}/token"}, None
    if not documents:
        raise InvalidInput(f"The kubeconfig {named} does not exist. Give kubeconfig, or host with api_key.")
    return kube_config.select(documents, context_name, f"The kubeconfig {named}")


def _may_exist(path: str) -> bool:
    """A file in a folder that we may not enter is not missing, and must not yield to the next one."""
    try:
        os.stat(path)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return True


def _with_server(cluster: Json, options: Mapping[str, Any]) -> Json:
    server, scheme = (options["host"], "https") if options.get("host") else (cluster.get("server"), "http")
    if not server:
        raise InvalidInput("The kubeconfig's cluster has no server. Correct it, or give host.")
    parts = _url(server if "://" in server else f"{scheme}://{server}", ("http", "https"))
    if parts is None:
        raise InvalidInput("The Kubernetes server is not a URL such as https://host:6443. Correct it.")
    cluster = {**cluster, "server": f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"}
    verify = options.get("validate_certs")
    if options.get("ca_cert") or verify is False:
        cluster = {key: value for key, value in cluster.items() if key not in _CA}
    if options.get("ca_cert") and verify is not False:
        cluster["certificate-authority"], verify = os.path.abspath(options["ca_cert"]), True
    return cluster if verify is None else {**cluster, "insecure-skip-tls-verify": not verify}


def _with_proxy(cluster: Json, options: Mapping[str, Any]) -> Json:
    """The proxy's exceptions and login go into proxy-url, which is all that Helm is told."""
    direct = {key: value for key, value in cluster.items() if key != "proxy-url"}
    proxy = options.get("proxy") or cluster.get("proxy-url")
    if not proxy:
        return direct
    parts = _url(proxy, ("http", "https", "socks5"))
    if parts is None:
        raise InvalidInput(
            "The Kubernetes proxy is not an http, https or socks5 URL, such as http://host:3128. Correct it."
        )
    if options.get("no_proxy") and requests.utils.should_bypass_proxies(cluster["server"], options["no_proxy"]):
        return direct
    if login := (options.get("proxy_headers") or {}).get("proxy_basic_auth"):
        parts = parts._replace(netloc=f"{quote(login, safe=':')}@{parts.netloc.rpartition('@')[2]}")
    return {**direct, "proxy-url": parts.geturl()}


def _url(text: str, schemes: tuple[str, ...]) -> SplitResult | None:
    try:
        parts = urlsplit(text.strip())
        return parts if parts.scheme in schemes and parts.hostname and parts.port != 0 and " " not in parts[1] else None
    except ValueError:
        return None


def _check(cluster: Json, user: Json) -> None:
    def has(*keys: str) -> bool:
        return any(user.get(key) or cluster.get(key) for key in keys)

    with_certificate = has("client-certificate", "client-certificate-data")
    files = ("certificate-authority", *(("client-certificate", "client-key") if with_certificate else ()))
    is_tls = cluster["server"].startswith("https:")
    faults = {
        **{f"has both {key} and {key}-data. Keep one": has(key) and has(f"{key}-data") for key in files},
        "has a client certificate and no client-key. Add the key": (
            with_certificate and not has("client-key", "client-key-data")
        ),
        "has both a certificate authority and insecure-skip-tls-verify. Remove the latter": (
            is_tls and has(*_CA) and has("insecure-skip-tls-verify")
        ),
        "has more than one authentication method: a token, and a username or password. Keep one": (
            has("username", "password") and (has("token") or (is_tls and has("tokenFile")))
        ),
        "has both exec and auth-provider. Keep one": "exec" in user and "auth-provider" in user,
        "impersonates a uid, groups or extras, and no user. Add that user": has(*_IMPERSONATION) and not has("as"),
    }
    if fault := next((text for text, found in faults.items() if found), None):
        raise InvalidInput(f"The Kubernetes identity {fault}.")
    for key in files:
        file_or_data({**cluster, **user}, key)
