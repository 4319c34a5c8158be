"""Where a module's work meets Ansible: one result or one message, never a traceback."""

from __future__ import annotations

from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from .errors import InvalidInput, TelemetryError


class DiscreetModule(AnsibleModule):
    """A module that neither logs nor echoes its arguments, for free-form settings that may hold secrets.

    no_log would also mask the harmless values, such as "1" or "mlx5_0", wherever they occur in the output.
    """

    def log(self, msg: str, log_args: Any = None) -> None:
        """AnsibleModule calls this to write the arguments to the host's journal."""

    def exit_json(self, **result: Any) -> None:
        super().exit_json(**result, invocation={})

    def fail_json(self, msg: str, **result: Any) -> None:
        super().fail_json(msg, **result, invocation={})


def _check_time_limits(params: dict[str, Any]) -> None:
    """A wait may be 0, which means "look once". A request needs some time."""
    for name, value in params.items():
        if name.endswith("timeout") and value is not None:
            least = 0 if name.endswith("wait_timeout") else 0.001
            if not least <= value <= 86400:
                raise InvalidInput(f"{name} is {value}. Give a positive number of seconds, at most 86400.")


def run_module(module: AnsibleModule, work: Callable[[], dict[str, Any]]) -> None:
    try:
        _check_time_limits(module.params)
        result = work()
    except TelemetryError as error:
        result = {**error.result, "failed": True, "msg": str(error)}
    except Exception as error:
        result = {
            "failed": True,
            "msg": f"Unexpected {type(error).__name__}: {error}. Run again; report it if it stays.",
        }
    for warning in result.pop("warnings", []):
        module.warn(warning)
    # Outside the except blocks, where Ansible would attach the traceback.
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**{"changed": False, **result})
