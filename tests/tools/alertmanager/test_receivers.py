"""The generated configuration, as the real amtool reads it. All receivers are synthetic, and nothing is sent."""

import subprocess

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values import receivers

HOOK = {"name": "hook", "type": "webhook", "url": "https://hook.example/SYNTHETIC"}
MAIL = {"name": "mail", "type": "email", "to": "a@example.com, B <b@example.com>", "sender": "c@example.com"}
ALL = [
    {"name": "chat", "type": "slack", "url": "https://chat.example/a", "channel": "#é🚀", "severities": ["warning"]},
    {"name": "pager", "type": "pagerduty", "routing_key": "0123", "severities": ["critical", "page"]},
    {**MAIL, "smarthost": "mail.example:587", "username": "u", "password": 'a": {{b', "severities": ["info"]},
    {**HOOK, "token": "t"},
    {**HOOK, "name": "login", "username": "u", "password": "p", "severities": ["page"], "send_resolved": False},
]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("alerting") / "alertmanager.yaml"
    path.write_text(receivers.secret_texts(ALL)[path.name], encoding="utf-8")
    return path


def amtool(*arguments):
    return subprocess.run(["amtool", *arguments], capture_output=True, text=True, check=True, timeout=30).stdout


def test_amtool_accepts_every_kind(file):
    assert "6 receivers" in amtool("check-config", file)


@pytest.mark.parametrize(
    ("alert", "reached"),
    [
        ("alertname=Watchdog severity=critical", "null"),
        ("alertname=InfoInhibitor", "null"),
        ("alertname=A severity=critical", "pager,hook"),
        ("alertname=A severity=warning", "chat,hook"),
        ("alertname=A severity=info", "mail,hook"),
        ("alertname=A", "hook"),
    ],
)
def test_alerts_reach_the_receivers_of_their_severity(file, alert, reached):
    assert amtool("config", "routes", "test", f"--config.file={file}", *alert.split()).strip() == reached


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([HOOK, HOOK], "name that is taken"),
        ([{**HOOK, "name": "null"}], "name that is taken"),
        ([{**HOOK, "name": ""}], "as name"),
        ([{**HOOK, "url": "hook.example/SYNTHETIC"}], "not an http"),
        ([{**HOOK, "channel": "a"}], "takes no channel"),
        ([{**HOOK, "password": "SYNTHETIC"}], "both username"),
        ([{**HOOK, "token": "SYNTHETIC\n"}], "line break"),
        ([{**HOOK, "severities": ["a|b"]}], "single words"),
        ([{**HOOK, "type": "slack", "channel": "{{ .A }}"}], "template"),
        ([HOOK, MAIL], "receiver 2 needs smarthost"),
        ([{**MAIL, "smarthost": "mail.example", "to": "nobody"}], "host:port as smarthost; .* as to"),
    ],
)
def test_faults_are_named_without_their_values(given, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        receivers.configuration(given)
    assert "SYNTHETIC" not in str(refusal.value)
