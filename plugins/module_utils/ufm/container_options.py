"""The options that the modules for TIs and UTM share. The `docker` documentation fragment describes them."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

from . import ini
from .engine import DEFAULT_HOST

ENGINE_OPTIONS: dict[str, dict[str, Any]] = {
    "docker_host": {"type": "str", "default": DEFAULT_HOST},
    "data_root": {"type": "path", "default": "/var/lib/managed_telemetry"},
    "timeout": {"type": "float", "default": 60},
}

CONTAINER_OPTIONS: dict[str, dict[str, Any]] = {
    **ENGINE_OPTIONS,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "purge_data": {"type": "bool", "default": False},
    "image": {"type": "str"},
    "pull": {"type": "str", "choices": ["missing", "never"], "default": "missing"},
    "settings": {"type": "dict", "no_log": True},
    "devices": {"type": "list", "elements": "str", "default": ["/dev/infiniband"]},
    "volumes": {"type": "list", "elements": "str", "default": []},
    "license_dir": {"type": "path"},
    "log_max_size": {"type": "str", "default": "10m"},
    "log_max_files": {"type": "int", "default": 3},
    "install_packages": {"type": "bool", "default": False},
    "load_timeout": {"type": "float", "default": 1800},
    "wait_timeout": {"type": "float", "default": 300},
    "archive_images": {"type": "list", "elements": "dict"},
    "archive_path": {"type": "path"},
}

INSTANCE_OPTIONS: dict[str, dict[str, Any]] = {
    "port": {"type": "int", "required": True},
    "hca": {"type": "str", "default": "auto"},
    "settings": {"type": "dict", "no_log": True},
}


def take_secrets(params: dict[str, Any]) -> tuple[dict[str, Any], set[str]]:
    """A copy of `params` to work with, and the secrets in it. In `params`, which Ansible echoes, they are masked.

    no_log keeps settings out of the host's log, but on its own it would also mask every "1" and "60" in our results.
    """
    options = copy.deepcopy(params)
    pairs = []
    for holder in (params, *(params.get("instances") or [])):
        for mapping, key in _leaves(holder.get("settings") or {}):
            pairs.append((key, mapping[key]))
            if ini.is_secret(key, mapping[key]):
                mapping[key] = ini.MASK
    return options, ini.secrets(pairs)


def _leaves(settings: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _leaves(value)
        else:
            yield settings, key
