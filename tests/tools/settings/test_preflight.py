"""The playbooks import the TIs' role for all their hosts, so it must leave the others alone."""

import json

from tests.playbooks import play


def test_variables_are_checked_only_where_instances_run(tmp_path):
    fabric = {"gpu01": {}, "gpu02": {"ufm_telemetry_instances": [], "ufm_telemetry_options": "fast"}}
    groups = {"utm_hosts": {"hosts": {"utm01": {"utm_mode": "external"}}}, "ufm_telemetry": {"hosts": fabric}}
    (tmp_path / "hosts.yml").write_text(
        json.dumps({"all": {"children": groups, "vars": {"ansible_connection": "local"}}})
    )

    run = play("managed_telemetry", inventory=tmp_path / "hosts.yml", succeed=False)

    assert run.hosts("failed") == {"gpu01", "gpu02"}
    assert "ufm_telemetry_instances is not set" in run.failures()
    assert "ufm_telemetry_options is a single value. Give a mapping" in run.failures()
    assert "Dropped out, 2 of 3" in run.output
