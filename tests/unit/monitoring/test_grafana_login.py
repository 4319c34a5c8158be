import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values import grafana_login
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.chart_values import merge
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.credentials import encode
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.grafana_login import (
    PASSWORD,
    ROTATION,
    USER,
    PasswordRequest,
)

wishes = st.sampled_from(
    [
        PasswordRequest(),
        PasswordRequest(version="1"),
        PasswordRequest(version="2"),
        PasswordRequest("synthetic-a"),
        PasswordRequest("synthetic-b"),
    ]
)


def plan(secret, asked, fresh):
    first = encode({USER: "admin", PASSWORD: fresh})
    return grafana_login.plan("login", secret, asked, first, has_database=secret is not None)


@given(st.lists(st.tuples(wishes, st.sampled_from(["after the write", "after the restart", "at the end"])), max_size=6))
def test_wherever_runs_stop_the_secret_holds_the_working_password(runs):
    secret = working = restarted_for = None
    for number, (asked, stops) in enumerate(runs):
        todo = plan(secret, asked, f"fresh-{number}")
        data = {**(secret["data"] if secret else {}), **todo.interim, **todo.data}
        secret = {"metadata": {"annotations": todo.annotations}, "data": data}
        rotation = todo.annotations.get(ROTATION)
        if working is None or (stops != "after the write" and rotation != restarted_for):
            working, restarted_for = data[PASSWORD], rotation
        if stops == "at the end":
            secret["data"] = todo.data
            assert working == todo.data[PASSWORD]
            assert plan(secret, asked, "unused").changes() == []
        assert working in secret["data"].values()
        assert not plan(secret, asked, "unused").writes


@pytest.mark.parametrize("has_script", [True, False], ids=["image with a shell", "distroless image"])
@pytest.mark.parametrize("status", [0, 1])
def test_the_server_starts_only_after_the_reset(tmp_path, status, has_script):
    """A real shell with no other program on its path, and a stand-in for Grafana's that repeats its input."""
    programs = {
        "grafana": f'[ "$1" = server ] && echo server && exit; read -r line; printf "%s\\n" "$line"; exit {status}'
    }
    if has_script:
        programs["run.sh"] = "echo script"
    for name, text in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    password = "-n $(a) %s \\n 'synthetic'"
    script = grafana_login.RESET_AND_START.replace("/run.sh", f"{tmp_path}/run.sh")
    environment = {"PATH": str(tmp_path), "GF_SECURITY_ADMIN_PASSWORD": password}
    done = subprocess.run(["/bin/sh", "-c", script], env=environment, capture_output=True, text=True, timeout=10)
    started = [] if status else ["script" if has_script else "server"]
    assert (done.stdout.splitlines(), done.returncode) == ([password, *started], status)


def test_a_rotation_brings_its_shell_beside_the_users_containers_and_can_be_taken_out_again():
    asked = {"global": {"imageRegistry": "mirror.example"}, "grafana": {"extraInitContainers": [{"name": "theirs"}]}}
    rotated = merge(
        asked, grafana_login.values(plan({"data": encode({PASSWORD: "a"})}, PasswordRequest(version="1"), "b"), asked)
    )
    grafana = rotated["grafana"]
    theirs, ours = grafana["extraInitContainers"]
    assert (theirs, ours["image"].partition("/")[0]) == ({"name": "theirs"}, "mirror.example")
    assert ours["command"][-1] == grafana["command"][0]
    assert ours["volumeMounts"] == grafana["extraEmptyDirMounts"]
    assert grafana_login.without_rotation(rotated) == asked
