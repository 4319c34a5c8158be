"""The options that every Netris module takes."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import env_fallback

from .client import ENVIRONMENT


def _from_environment(name: str, **spec: Any) -> dict[str, Any]:
    return {"type": "str", "fallback": (env_fallback, [ENVIRONMENT[name]]), **spec}


NETRIS_OPTIONS: dict[str, dict[str, Any]] = {
    "url": _from_environment("url"),
    "username": _from_environment("username"),
    "password": _from_environment("password", no_log=True),
    "ca_cert": _from_environment("ca_cert", type="path"),
    "validate_certs": {"type": "bool", "default": True},
    "use_proxy": {"type": "bool", "default": False},
    "timeout": {"type": "float", "default": 60},
}
