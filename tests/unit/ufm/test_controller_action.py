"""A module's work runs in the controller's process only where nobody could tell."""

from types import SimpleNamespace
from unittest import mock

import pytest
from ansible.plugins.action.normal import ActionModule as ModuleAction

from ansible_collections.aifabric.telemetry.plugins.action import hostlist_info, utm_members
from tests import modules
from tests.servers import closed_port

PACKAGED = {"packaged": True}
UTM = {"url": f"http://127.0.0.1:{closed_port()}", "members": [], "wait_timeout": 0}


def act(plugin, arguments, *, transport="local", become=None, python="/ours", environment=None, async_val=0):
    action = plugin.ActionModule(*[mock.MagicMock()] * 6)
    action._task = SimpleNamespace(
        args=arguments, environment=[environment or {}], async_val=async_val, delegate_to="localhost", check_mode=False
    )
    action._connection = SimpleNamespace(transport=transport, become=become)
    action._templar = SimpleNamespace(template=str)
    delegated = {"localhost": {"ansible_python_interpreter": python}}
    with mock.patch.object(ModuleAction, "run", return_value=PACKAGED):
        return action.run(task_vars={"ansible_playbook_python": "/ours", "ansible_delegated_vars": delegated})


def test_results_and_failures_are_the_modules_own():
    text = "gpu[1-2]:8123:auto"
    assert act(hostlist_info, {"text": text})["hosts"] == modules.run("hostlist_info", text=text)["hosts"]
    ours, theirs = act(utm_members, UTM), modules.fail("utm_members", **UTM)
    assert all(ours[key] == theirs[key] for key in ("failed", "msg", "utm_answered"))


@pytest.mark.parametrize(
    "task",
    [{"transport": "ssh"}, {"become": "sudo"}, {"python": "/other"}, {"environment": {"A": "b"}}, {"async_val": 9}],
)
def test_another_kind_of_process_gets_the_module(task):
    assert act(utm_members, UTM, **task) == PACKAGED


@pytest.mark.parametrize(
    "options",
    [{"password": "x"}, {"token": "x"}, {"url": "http://me:x@127.0.0.1:1"}, {"ca_cert": "ca.pem"}, {"prune": "?"}],
)
def test_secrets_relative_paths_and_wrong_options_get_the_module(options):
    assert act(utm_members, {**UTM, **options}) == PACKAGED
