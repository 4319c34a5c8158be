"""Reads YAML, such as a configuration that Prometheus or Alertmanager serves."""

from __future__ import annotations

from typing import Any

from ..libraries import LazyLibrary

yaml = LazyLibrary("yaml")


def load_yaml(text: str) -> Any:
    try:
        return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
