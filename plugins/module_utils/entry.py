"""Where a module's work meets Ansible: one result or one message, never a traceback."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from . import secrets
from .errors import InvalidInput, TelemetryError

_ADDRESSES = ("url", "host", "proxy", "repository", "registry")  # how the names of such options end


class MaskingModule(AnsibleModule):
    """For every module that takes a secret or an address. It neither logs nor echoes its arguments.

    no_log cannot cover free-form settings, a misspelt option or a login inside a URL. It would also mask the harmless
    values, such as "1" or "mlx5_0", wherever they occur in the output.
    """

    def log(self, msg: str, log_args: Any = None) -> None:
        """AnsibleModule calls this to write the arguments to the host's journal."""

    def exit_json(self, **result: Any) -> None:
        super().exit_json(**secrets.without(self._undeclared_secrets(), result), invocation={})

    def fail_json(self, msg: str, **result: Any) -> None:
        """The newest ansible-core masks only what it prints, and a registered message can go into the report."""
        undeclared = self._undeclared_secrets()
        declared = {secret for secret in self.no_log_values if len(secret) >= secrets.SHORTEST}
        message = secrets.without(declared | undeclared, msg)
        super().fail_json(message, **secrets.without(undeclared, result), invocation={})

    def _undeclared_secrets(self) -> set[str]:
        return undeclared_secrets(self.argument_spec, getattr(self, "params", {}))


def undeclared_secrets(spec: Mapping[str, Any], params: Mapping[str, Any]) -> set[str]:
    """Those inside addresses, and text in place of a mapping that has secrets, which Ansible's check quotes."""
    found: set[str] = set()
    for name, value in params.items():
        if name.endswith(_ADDRESSES) and isinstance(value, str):
            found |= secrets.in_address(value)
        elif any(inner.get("no_log") for inner in spec.get(name, {}).get("options", {}).values()):
            texts = (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))
            found |= {text for text in texts if len(text) >= secrets.SHORTEST}
    return found


def _check_time_limits(params: dict[str, Any]) -> None:
    """A wait may be 0, which means "look once". A request needs some time."""
    for name, value in params.items():
        if name.endswith("timeout") and value is not None:
            least = 0 if name.endswith("wait_timeout") else 0.001
            if not least <= value <= 86400:
                raise InvalidInput(f"{name} is {value}. Give a positive number of seconds, at most 86400.")


def result_of(params: dict[str, Any], work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    try:
        _check_time_limits(params)
        return work()
    except TelemetryError as error:
        return {**error.result, "failed": True, "msg": str(error)}
    except Exception as error:
        return {"failed": True, "msg": f"Unexpected {type(error).__name__}: {error}. Run again; report it if it stays."}


def run_module(module: AnsibleModule, work: Callable[[], dict[str, Any]]) -> None:
    result = result_of(module.params, work)
    for warning in result.pop("warnings", []):
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**{"changed": False, **result})
