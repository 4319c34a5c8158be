"""The role delivers the collection's rules and dashboards to a real API server and Prometheus."""

import json

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.content import bundle
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.content.shipped import LIBRARY
from tests import modules
from tests.integration.monitoring.existing_stacks import DPF, Cluster
from tests.lab import inventory
from tests.playbooks import play


def test_parts_are_installed_kept_and_removed(lab, monitoring, login, tmp_path):
    def held(path, field):
        objects = monitoring.api.list(path)
        named = {obj["metadata"]["name"].partition("-aifabric-")[2]: obj.get(field) for obj in objects}
        return {name: body for name, body in named.items() if name}

    def run(*arguments):
        return play("dpu_monitoring", "--limit", "monitoring", *arguments, inventory=folder)

    rules = f"/apis/monitoring.coreos.com/v1/namespaces/{DPF}/prometheusrules"
    cluster = Cluster(monitoring.api, tmp_path)
    cluster.like_dpf()
    options = {"thresholds": {"rate_window": "2m"}, "alert_labels": {"team": "hpc"}}
    expected = bundle.assemble(LIBRARY, {**dict.fromkeys(bundle.OPTIONS), **options})
    variables = {f"monitoring_{name}": value for name, value in options.items()}
    own = {"mine": [{"name": "mine", "rules": [{"alert": "Mine", "expr": "up == 0"}]}]}
    variables.update(monitoring_rules=own, monitoring_dashboards={"mine": {"title": "Mine"}})
    variables.update(monitoring_dts_scrape_interval=7, monitoring_dts_scrape_timeout=3)
    blanks = ["-e", json.dumps(dict.fromkeys(variables, ""))]
    folder = inventory.write(lab, tmp_path / "inventory", fabric=False, **variables)
    try:
        run()
        assert held(rules, "spec") == {name: {"groups": groups} for name, groups in expected.rules.items()}
        boards = held("/api/v1/configmaps", "data")
        assert {name: next(iter(data.values())) for name, data in boards.items()} == expected.dashboards

        again = run("--diff", "-v")
        assert not again.hosts("changed")
        assert len(again.output) < 30_000

        assert not run(*blanks).hosts("changed")
        before = held(rules, "spec")
        for obj in monitoring.api.list(rules):  # as the first version left them
            monitoring.api.patch(f"{rules}/{obj['metadata']['name']}", {"metadata": {"annotations": None}})
        run(*blanks)
        assert held(rules, "spec") == before

        run("-e", '{"monitoring_content": "rules-fabric", "monitoring_rules": {}}')
        assert len(monitoring.api.list(rules)) == 1
        assert list(held(rules, "spec")) == ["fabric"]
        assert held("/api/v1/configmaps", "data") == {}
    finally:
        modules.run("monitoring_content", **login, state="absent")
        cluster.clear()
