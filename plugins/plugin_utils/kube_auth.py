"""The Kubernetes options of plugins that run on the controller."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils.errors import InvalidInput
from ..module_utils.kube_options import AUTH_OPTIONS
from .plain import plain


def authentication(given: Mapping[str, Any], plugin: str, plugin_type: str) -> dict[str, Any]:
    """By the modules' own specification, so that aliases and K8S_AUTH_* variables mean the same here."""
    spec = {name: {**option, "no_log": False} for name, option in AUTH_OPTIONS.items()}
    values = {key: value for key, value in plain(given).items() if value is not None}
    checked = ArgumentSpecValidator(spec).validate(values)
    if checked.unsupported_parameters:
        unknown = ", ".join(sorted(map(str, checked.unsupported_parameters)))
        raise InvalidInput(f"{plugin} has no option {unknown}. See ansible-doc -t {plugin_type} for those that it has.")
    if checked.error_messages:
        raise InvalidInput(" ".join(checked.error_messages))
    return checked.validated_parameters


def checked_timeout(timeout: float) -> float:
    if not 0 < timeout <= 86400:
        raise InvalidInput(f"timeout is {timeout}. Give a positive number of seconds, at most 86400.")
    return timeout
