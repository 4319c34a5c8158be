"""Does a module's work in this process, which spares the second that packing it and starting a Python take."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils import entry, secrets

Json = dict[str, Any]
Spec = Mapping[str, Mapping[str, Any]]
SHOWN = ("msg", "warnings", "diff")


def call(name: str, options: Json, check_mode: bool) -> Json:
    """The module has OPTIONS, maybe RULES among them, and run(params, check_mode)."""
    module = importlib.import_module(f"...modules.{name}", __package__)
    checked = ArgumentSpecValidator(_unmarked(module.OPTIONS), **getattr(module, "RULES", {})).validate(options)
    params = checked.validated_parameters
    if checked.unsupported_parameters:
        unknown = ", ".join(sorted(map(str, checked.unsupported_parameters)))
        result = {"failed": True, "msg": f"{name} has no option {unknown}. Its documentation lists those that it has."}
    elif checked.error_messages:
        result = {"failed": True, "msg": f"{name}: {' '.join(checked.error_messages)}"}
    else:
        result = entry.result_of(params, lambda: module.run(params, check_mode))
    known = {text for text in _secrets(module.OPTIONS, params) if len(text) >= secrets.SHORTEST}
    return {key: secrets.without(known, value) if key in SHOWN else value for key, value in result.items()}


def _unmarked(spec: Spec) -> dict[str, Json]:
    """The newest ansible-core would mask every word of a no_log value, such as a kubeconfig, in all later output."""
    return {
        name: {**option, "no_log": False, **({"options": _unmarked(option["options"])} if "options" in option else {})}
        for name, option in spec.items()
    }


def _secrets(spec: Spec, params: Mapping[str, Any]) -> Iterator[str]:
    yield from entry.undeclared_secrets(spec, params)
    for name, option in spec.items():
        value = params.get(name)
        is_path = name == "kubeconfig" and isinstance(value, str) and "\n" not in value
        if option.get("no_log") and isinstance(value, (dict, list)):
            yield from secrets.find({name: value}, secrets.SHORTEST_FOR_ANSIBLE)
        elif option.get("no_log") and value and not is_path:
            yield str(value)
        for item in value if isinstance(value, list) else [value]:
            if "options" in option and isinstance(item, dict):
                yield from _secrets(option["options"], item)
