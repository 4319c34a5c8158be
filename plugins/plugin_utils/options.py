"""Checks the options of a plugin on the controller by the specification that the modules use."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils.errors import InvalidInput
from .plain import plain


def validated(spec: Mapping[str, Any], given: Mapping[str, Any], plugin: str, plugin_type: str) -> dict[str, Any]:
    """Defaults, aliases and environment variables then mean the same as in a task. Null is as good as left out."""
    values = {key: value for key, value in plain(given).items() if value is not None}
    checked = ArgumentSpecValidator({name: {**option, "no_log": False} for name, option in spec.items()}).validate(
        values
    )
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
