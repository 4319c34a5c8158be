"""The role's first step, which needs no cluster."""

import json

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.content import bundle
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.content.shipped import LIBRARY
from tests.playbooks import play

PLAY = """
- hosts: localhost
  gather_facts: false
  vars:
    monitoring_dashboards: {mine: !unsafe '{"title": "{{ node }}"}'}
  tasks:
    - import_role: {name: aifabric.telemetry.monitoring, tasks_from: TASKS}
    - copy:
        content: "{{ {'bundle': _monitoring_bundle, 'exporters': _monitoring_exporters} | to_json }}"
        dest: "{{ playbook_dir }}/seen.json"
"""


def test_braces_and_json_come_through_untemplated(tmp_path):
    (tmp_path / "play.yml").write_text(PLAY.replace("TASKS", "check"))
    run = play(tmp_path / "play.yml", variables={"monitoring_exporters": "dcgm, spiderpool"})
    assert "PluginLoader" not in run.output  # as it is when the lookup copies a lazy mapping
    options = {**dict.fromkeys(bundle.OPTIONS), "dashboards": {"mine": '{"title": "{{ node }}"}'}}
    expected = {"bundle": bundle.assemble(LIBRARY, options).for_cluster(), "exporters": ["dcgm", "spiderpool"]}
    expected["bundle"]["settings"] = {"thresholds": {}, "alert_labels": {}}
    assert "{{ $labels" in json.dumps(expected)
    assert json.loads((tmp_path / "seen.json").read_text()) == expected


def test_a_bad_threshold_is_refused_before_the_cluster_is_asked(tmp_path):
    (tmp_path / "play.yml").write_text(PLAY.replace("TASKS", "main"))
    variables = {"monitoring_thresholds": {"rate_window": 5}, "monitoring_kubeconfig": tmp_path / "none"}
    run = play(tmp_path / "play.yml", variables=variables, succeed=False)
    assert "rate_window is 5, and must be a duration" in run.failures()
    assert "Find the DTS services" not in run.output


def test_a_scrape_interval_that_empties_the_rates_is_warned_of_once(tmp_path):
    (tmp_path / "play.yml").write_text(PLAY.replace("TASKS", "check"))
    assert "too short" not in play(tmp_path / "play.yml").output
    slow = {f"monitoring_{kind}_scrape_interval": "300" for kind in ("dts", "ti", "exporter")}
    run = play(tmp_path / "play.yml", variables={**slow, "monitoring_exporters": "none"})
    said = " ".join(run.output.split())
    assert said.count("too short") == 1
    assert "rate_window is 5m, too short for two scrapes of DTS, which are 300 s apart" in said
