"""The options that the modules for TIs and UTM share. The `docker` documentation fragment describes them."""

from __future__ import annotations

from typing import Any

from .engine import DEFAULT_HOST

ENGINE_OPTIONS: dict[str, dict[str, Any]] = {
    "docker_host": {"type": "str", "default": DEFAULT_HOST},
    "data_root": {"type": "path", "default": "/var/lib/managed_telemetry"},
    "timeout": {"type": "float", "default": 60},
}

CONTAINER_OPTIONS: dict[str, dict[str, Any]] = {
    **ENGINE_OPTIONS,
    "state": {"type": "str", "choices": ["present", "absent", "staged", "rolled_back"], "default": "present"},
    "adopt": {"type": "bool", "default": False},
    "boot_unit": {"type": "bool", "default": True},
    "purge_data": {"type": "bool", "default": False},
    "image": {"type": "raw"},
    "pull": {"type": "str", "choices": ["missing", "never"], "default": "missing"},
    "settings": {"type": "dict"},
    "devices": {"type": "list", "elements": "str"},
    "volumes": {"type": "list", "elements": "str"},
    "license_dir": {"type": "path"},
    "log_max_size": {"type": "str"},
    "log_max_files": {"type": "int"},
    "install_packages": {"type": "bool", "default": False},
    "load_timeout": {"type": "float", "default": 1800},
    "wait_timeout": {"type": "float", "default": 300},
    "archive_images": {"type": "list", "elements": "dict"},
    "archive_path": {"type": "path"},
}

INSTANCE_OPTIONS: dict[str, dict[str, Any]] = {
    "port": {"type": "int", "required": True},
    "hca": {"type": "str", "default": "auto"},
    "settings": {"type": "dict"},
}
