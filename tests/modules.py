"""Runs a module's real entry point without a playbook, which would cost seconds per case."""

import contextlib
import importlib
import io
import json
from unittest import mock

from ansible.module_utils import basic

try:
    from ansible.module_utils.testing import patch_module_args
except ImportError:  # before ansible-core 2.19

    def patch_module_args(args):
        return mock.patch.object(basic, "_ANSIBLE_ARGS", json.dumps({"ANSIBLE_MODULE_ARGS": args}).encode())


def _call(name, options, check):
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
    result = _call(name, options, check)
    assert not result.get("failed"), result["msg"]
    return result


def fail(name, /, *, check=False, **options):
    """The result of a module that must fail, with a message of its own."""
    result = _call(name, options, check)
    assert result.get("failed"), f"{name} succeeded: {result}"
    assert not result["msg"].startswith("Unexpected"), result["msg"]
    assert "Traceback" not in json.dumps(result)
    return result
