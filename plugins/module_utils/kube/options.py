"""The authentication options of Kubernetes modules, named as in kubernetes.core."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from ansible.module_utils.basic import AnsibleModule, env_fallback

from .. import secrets
from ..entry import MaskingModule


def _option(kind: str, *variables: str, **spec: Any) -> dict[str, Any]:
    return {"type": kind, "fallback": (env_fallback, [f"K8S_AUTH_{name}" for name in variables]), **spec}


AUTH_OPTIONS: dict[str, dict[str, Any]] = {
    "kubeconfig": _option("raw", "KUBECONFIG", no_log=True),
    "context": _option("str", "CONTEXT"),
    "host": _option("str", "HOST"),
    "api_key": _option("str", "API_KEY", no_log=True),
    "username": _option("str", "USERNAME"),
    "password": _option("str", "PASSWORD", no_log=True),
    "validate_certs": _option("bool", "VERIFY_SSL", "VALIDATE_CERTS", aliases=["verify_ssl"]),
    "ca_cert": _option("path", "SSL_CA_CERT", "CA_CERT", aliases=["ssl_ca_cert"]),
    "client_cert": _option("path", "CERT_FILE", "CLIENT_CERT", aliases=["cert_file"]),
    "client_key": _option("path", "KEY_FILE", "CLIENT_KEY", aliases=["key_file"], no_log=False),
    "proxy": _option("str", "PROXY"),
    "no_proxy": _option("str", "NO_PROXY"),
    "proxy_headers": {
        "type": "dict",
        "options": {
            "proxy_basic_auth": _option("str", "PROXY_HEADERS_PROXY_BASIC_AUTH", no_log=True),
            "basic_auth": _option("str", "PROXY_HEADERS_BASIC_AUTH", no_log=True),
            "user_agent": _option("str", "PROXY_HEADERS_USER_AGENT"),
        },
        "apply_defaults": True,
    },
    "persist_config": _option("bool", "PERSIST_CONFIG"),
    "impersonate_user": _option("str", "IMPERSONATE_USER"),
    "impersonate_groups": _option("list", "IMPERSONATE_GROUPS", elements="str"),
}
KUBE_OPTIONS: dict[str, dict[str, Any]] = {**AUTH_OPTIONS, "timeout": {"type": "float", "default": 30}}


class _KubeModule(MaskingModule):
    """Shows Ansible only the kubeconfig's secrets while it checks the options.

    no_log masks every word of a value in all output, and the newest ansible-core cannot be told to forget one. A
    kubeconfig's path, and words in it such as "Config" or a namespace, also occur in our results.
    """

    def __init__(self, partly_secret: Sequence[str], **settings: Any) -> None:
        self._partly_secret = partly_secret
        self._withheld: dict[str, Any] = {}
        super().__init__(**settings)
        self.params.update(self._withheld)
        self.params["kubeconfig"] = self._kubeconfig

    def _load_params(self) -> None:
        super()._load_params()
        given = self._kubeconfig = self.params.get("kubeconfig") or os.environ.get("K8S_AUTH_KUBECONFIG")
        is_path = isinstance(given, str) and "\n" not in given
        if is_path or isinstance(given, dict):
            self.params["kubeconfig"] = [] if is_path else _for_ansible(given)
        for name in self._partly_secret:
            if isinstance(self.params.get(name), dict):
                self._withheld[name] = self.params[name]
                self.params[name] = {"secrets": _for_ansible(self.params[name])}


def _for_ansible(value: Any) -> list[str]:
    return sorted(secrets.find(value, secrets.SHORTEST_FOR_ANSIBLE))


def kube_module(options: dict[str, Any], partly_secret: Sequence[str] = (), **settings: Any) -> AnsibleModule:
    """`options` include KUBE_OPTIONS. `partly_secret` names further no_log mappings to treat as the kubeconfig."""
    return _KubeModule(partly_secret, argument_spec=options, supports_check_mode=True, **settings)
