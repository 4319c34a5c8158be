"""A module's work in a task's own process gives what the module gives, and shows no more."""

import json

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.modules import dts_info, utm_members
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.steps.in_process import call
from tests import modules
from tests.servers import closed_port

UTM = {"url": f"http://127.0.0.1:{closed_port()}", "members": [], "wait_timeout": 0}


def test_a_failure_is_the_modules_own():
    ours, theirs = call("utm_members", UTM, False), modules.fail("utm_members", **UTM)
    assert all(ours[key] == theirs[key] for key in ("failed", "msg", "utm_answered"))


def test_a_wrong_option_is_named_without_its_value():
    assert call("utm_members", {**UTM, "pasword": "MARKER"}, False)["msg"].startswith(
        "utm_members has no option pasword."
    )
    assert "prune" in call("utm_members", {**UTM, "prune": "?"}, False)["msg"]


@pytest.mark.parametrize(
    ("module", "options"),
    [
        (utm_members, {**UTM, "password": "the MARKER"}),
        (utm_members, {**UTM, "url": "http://the MARKER@utm"}),
        (dts_info, {"kubeconfig": {"users": [{"name": "admin", "user": {"token": "the MARKER"}}]}}),
        (dts_info, {"proxy_headers": {"basic_auth": "the MARKER"}}),
    ],
)
def test_a_secret_that_a_service_repeats_is_masked_and_no_other_word(monkeypatch, module, options):
    def run(params, check_mode):
        raise TelemetryError("admin said the MARKER", warnings=["the MARKER"], diff={"after": {"a": "the MARKER"}})

    monkeypatch.setattr(module, "run", run)
    result = call(module.__name__.rpartition(".")[2], options, False)
    assert result["msg"] == "admin said ********"
    assert "MARKER" not in json.dumps(result)
