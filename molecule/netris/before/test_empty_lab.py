import json

from tests.lab.netris_story import VF0, VF2


def test_check_mode_plans_dpus_and_vfs_that_do_not_exist_yet(run, netris):
    result = run("netris_dpus", "--check")
    assert result.changes() == {("netris_dpu", "netris")}
    assert "MT2400X00002" in "".join(line for line in result.output.splitlines() if line.startswith("+"))
    assert f"+blue: {VF2}" in result.output
    assert "No heartbeat yet: dpu1@gpu01, dpu1@gpu02" in result.output
    assert "DPF installs the agent" in result.output
    assert netris.writes() == []


def test_a_controller_that_knows_no_dpus_is_refused(run, netris, monkeypatch):
    old = 200, {"isSuccess": True, "data": {"buildVersion": "4.6.9"}}
    monkeypatch.setattr(netris.controller, "intercept", lambda call: old if "permissions" in call.path else None)
    assert "DPUs need 4.7" in run("netris_dpus", succeed=False).failures()
    assert netris.writes() == []


def test_faults_in_the_vnets_are_refused_before_a_dpu_is_registered(run, netris):
    vnets = [{"name": "bleu", "ports": [VF0]}, {"name": "red", "ports": ["pf0vf4-dpu1@gpu01"]}]
    message = run("netris_dpus", vnets=json.dumps(vnets), succeed=False).failures()
    assert "Near matches: blue" in message
    assert "pf0vf4-dpu1@gpu01" in message
    assert netris.writes() == []
