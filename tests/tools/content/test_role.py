"""The role's content, as far as it needs no cluster."""

import json

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.content import bundle
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.content.shipped import LIBRARY
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.roles import monitoring
from tests.playbooks import play
from tests.steps import settings

PLAY = """
- hosts: localhost
  gather_facts: false
  vars:
    monitoring_dashboards: {mine: !unsafe '{"title": "{{ node }}"}'}
  tasks:
    - copy:
        content: "{{ lookup('aifabric.telemetry.monitoring_bundle', dashboards=monitoring_dashboards) | to_json }}"
        dest: "{{ playbook_dir }}/seen.json"
    - import_role: {name: aifabric.telemetry.monitoring, tasks_from: TASKS}
"""


def test_braces_and_json_come_through_untemplated(tmp_path):
    (tmp_path / "play.yml").write_text(PLAY.replace("TASKS", "export"))
    run = play(tmp_path / "play.yml", variables={"monitoring_export_dir": tmp_path / "export"})
    assert "PluginLoader" not in run.output  # as it is when the lookup copies a lazy mapping
    options = {**dict.fromkeys(bundle.OPTIONS), "dashboards": {"mine": '{"title": "{{ node }}"}'}}
    expected = {**bundle.assemble(LIBRARY, options).for_cluster(), "settings": {"thresholds": {}, "alert_labels": {}}}
    assert "{{ $labels" in json.dumps(expected)
    assert json.loads((tmp_path / "seen.json").read_text()) == expected
    assert json.loads(next(tmp_path.glob("export/**/*mine.json")).read_text())["title"] == "{{ node }}"


def test_a_bad_threshold_is_refused_before_the_cluster_is_asked(tmp_path):
    (tmp_path / "play.yml").write_text(PLAY.replace("TASKS", "main"))
    variables = {"monitoring_thresholds": {"rate_window": 5}, "monitoring_kubeconfig": tmp_path / "none"}
    run = play(tmp_path / "play.yml", variables=variables, succeed=False)
    assert "rate_window is 5, and must be a duration" in run.failures()


def test_a_scrape_interval_that_empties_the_rates_is_warned_of_once():
    assert monitoring.bundle(settings())[1] == []
    slow = {f"monitoring_{kind}_scrape_interval": "300" for kind in ("dts", "ti", "exporter")}
    (warning,) = monitoring.bundle(settings(**slow, monitoring_exporters="none"))[1]
    assert "rate_window is 5m, too short for two scrapes of DTS, which are 300 s apart" in warning
