"""The export playbook, with the real promtool."""

import subprocess

import yaml

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.shipped import LIBRARY
from tests.exports import export, snapshot, targets, ti
from tests.playbooks import play

INVENTORY = """
ufm_telemetry:
  hosts:
    gpu01: {ansible_host: 192.0.2.1, ufm_telemetry_instances: [{port: 8123, hca: mlx5_0}]}
    gpu02: {ufm_telemetry_address: "2001:db8::2", ufm_telemetry_instances: [{port: 8124, hca: mlx5_1}]}
monitoring_clusters:
  hosts:
    monitoring:
      monitoring_thresholds: {evaluation_interval: 45s}
      monitoring_rules:
        mine: [{name: mine, rules: [{alert: Mine, expr: up == 0, annotations: {summary: !unsafe "{{ $value }}"}}]}]
"""


def promtool_accepts(folder):
    rules = list(folder.glob("rules/*.yml"))
    assert rules
    for arguments in (["config", folder / "prometheus/scrape.yml"], ["rules", *rules]):
        subprocess.run(["promtool", "check", *arguments], check=True, timeout=60)


def test_needs_no_inventory_and_writes_where_it_was_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "out"
    assert play("export", "-e", "monitoring_export_dir=out").hosts("changed")
    promtool_accepts(folder)
    assert {path.stem: path.read_text() for path in folder.glob("dashboards/*")} == LIBRARY.dashboards()
    assert (folder / "dashboards/rdma-node.json").stat().st_mode & 0o777 == 0o644
    before = snapshot(folder)
    again = play("export", "-e", "monitoring_export_dir=out", "--diff", "-v")
    assert not again.hosts("changed")
    assert len(again.output) < 10_000
    assert snapshot(folder) == before


def test_a_limit_keeps_the_other_hosts_and_the_settings(tmp_path):
    inventory, folder = tmp_path / "site.yml", tmp_path / "out"
    inventory.write_text(INVENTORY)
    variables = {
        "monitoring_export_dir": folder,
        "monitoring_alert_labels": {"team": "hpc"},
        "monitoring_export_targets": {"dcgm": "gpu[01,02]", "dts": [{"address": "bf1.example:9189", "node": "gpu01"}]},
    }
    play("export", "--limit", "gpu02", inventory=inventory, variables=variables)
    assert list(targets(folder)["ufm-telemetry"]) == ["[2001:db8::2]:8124"]
    play("export", "--limit", "gpu01", inventory=inventory, variables=variables)
    promtool_accepts(folder)
    assert targets(folder) == {
        "ufm-telemetry": {
            "192.0.2.1:8123": {"ti_host": "gpu01", "ti_hca": "mlx5_0"},
            "[2001:db8::2]:8124": {"ti_host": "gpu02", "ti_hca": "mlx5_1"},
        },
        "dts-metrics": {"bf1.example:9189": {"dpu_instance": "bf1", "dpu": "bf1", "host_node": "gpu01"}},
        "aifabric-dcgm": {"gpu01:9400": {"node": "gpu01"}, "gpu02:9400": {"node": "gpu02"}},
    }
    groups = {path.stem: yaml.safe_load(path.read_text())["groups"] for path in folder.glob("rules/*")}
    alerts = [rule for file in groups.values() for group in file for rule in group["rules"] if "alert" in rule]
    assert {rule["labels"]["team"] for rule in alerts} == {"hpc"}
    assert groups.pop("own-mine")[0]["rules"][0]["annotations"] == {"summary": "{{ $value }}"}
    assert {group["interval"] for file in groups.values() for group in file} == {"45s"}


def test_a_hostlist_gives_targets_and_retired_hosts_leave(tmp_path):
    export(tmp_path, ti_hosts=[ti("old"), ti("other")])
    variables = {
        "monitoring_export_dir": tmp_path,
        "monitoring_content": "none",
        "telemetry_hostlist_text": "localhost:8123:mlx5_0",
        "ufm_telemetry_retired_hosts": "old",
    }
    assert "Only a Prometheus on" in play("export", variables=variables).output
    assert list(targets(tmp_path)["ufm-telemetry"]) == ["localhost:8123", "other:8123"]


def test_a_refusal_names_every_fault_and_writes_nothing(tmp_path):
    variables = {
        "monitoring_export_dir": tmp_path / "out",
        "monitoring_thresholds": {"rate_windw": "5m", "evaluation_interval": "1d"},
        "monitoring_alert_labels": {"a-b": "c"},
        "monitoring_export_targets": {"dcgm": ["gpu01:0"], "gpus": []},
    }
    message = play("export", variables=variables, succeed=False).failures()
    for words in ("Did you mean rate_window", "at most 2m", "'a-b'", "gpu01:0", "'gpus'"):
        assert words in message
    assert not (tmp_path / "out").exists()
