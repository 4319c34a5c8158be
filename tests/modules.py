"""Runs a module's real entry point without a playbook, which would cost seconds per case."""

import contextlib
import importlib
import io
import json
from unittest import mock

from ansible.module_utils import basic
from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

try:
    from ansible.module_utils.testing import patch_module_args
except ImportError:  # before ansible-core 2.19

    def patch_module_args(args):
        return mock.patch.object(basic, "_ANSIBLE_ARGS", json.dumps({"ANSIBLE_MODULE_ARGS": args}).encode())


def call(name, options, check):
    """The result, whatever it is."""
    module = importlib.import_module(f"ansible_collections.aifabric.telemetry.plugins.modules.{name}")
    internal = {"_ansible_check_mode": check, "_ansible_diff": True, "_ansible_module_name": name}
    output = io.StringIO()
    arguments = json.loads(json.dumps({**options, **internal}, default=str))
    with patch_module_args(arguments), contextlib.redirect_stdout(output), contextlib.suppress(SystemExit):
        module.main()
    result = json.loads(output.getvalue())
    result.pop("_ansible_new_secrets", None)  # the newest controller takes this out, and masks what it lists
    return result


def run(name, /, *, check=False, **options):
    """The result of a module that must succeed."""
    result = call(name, options, check)
    assert not result.get("failed"), result["msg"]
    return result


def fail(name, /, *, check=False, **options):
    """The result of a module that must fail, with a message of its own."""
    result = call(name, options, check)
    assert result.get("failed"), f"{name} succeeded: {result}"
    assert not result["msg"].startswith("Unexpected"), result["msg"]
    assert "Traceback" not in json.dumps(result)
    return result


def argument_spec(name):
    """What the module checks its options against, or its action where all the work is on the controller."""
    plugins = "ansible_collections.aifabric.telemetry.plugins"
    module = importlib.import_module(f"{plugins}.modules.{name}")
    if hasattr(module, "main"):
        with (
            mock.patch.object(AnsibleModule, "__init__", side_effect=SystemExit) as init,
            contextlib.suppress(SystemExit),
        ):
            module.main()
        assert init.call_args.kwargs["supports_check_mode"]
    else:
        from ansible.plugins.action import ActionBase  # late, since a lab host has no use for the controller

        action = importlib.import_module(f"{plugins}.action.{name}").ActionModule(*[mock.MagicMock(args={})] * 6)
        stop = mock.patch.object(ArgumentSpecValidator, "__init__", side_effect=SystemExit)
        with mock.patch.object(ActionBase, "run", return_value={}), stop as init, contextlib.suppress(SystemExit):
            action.run(task_vars={})
    return init.call_args.args[0] if init.call_args.args else init.call_args.kwargs["argument_spec"]
