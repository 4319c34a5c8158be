"""The export's action, for the cases that need no playbook."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.plugin_utils import static_targets
from tests.exports import export, snapshot, targets, ti


def test_check_mode_shows_the_files_and_writes_nothing(tmp_path):
    result = export(tmp_path / "out", check=True, ti_hosts=[ti("gpu01")])
    assert result["changed"]
    assert "gpu01:8123" in result["diff"][0]["after"]
    assert not (tmp_path / "out").exists()


def test_only_files_of_an_earlier_export_are_removed(tmp_path):
    export(tmp_path, dashboards={"a": {"title": "Synthetic"}})
    (tmp_path / "dashboards/theirs.json").write_text("{}")
    assert export(tmp_path)["removed"] == ["dashboards/own-a.json"]
    assert [path.name for path in tmp_path.glob("dashboards/*")] == ["theirs.json"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("dashboards/own-a.json", "theirs", "No export wrote dashboards/own-a.json"),
        ("dashboards", "a file", "not a folder"),
        ("prometheus/scrape.yml", "{", "no longer as an export wrote it"),
        (".aifabric-export.json", json.dumps({"files": ["../theirs.yml"]}), "damaged"),
    ],
)
def test_what_is_in_the_way_is_refused(tmp_path, name, text, words):
    export(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    before = snapshot(tmp_path)
    with pytest.raises(InvalidInput, match=words):
        export(tmp_path, dashboards={"a": {"title": "Synthetic"}})
    assert snapshot(tmp_path) == before


def test_a_renamed_host_is_not_scraped_twice(tmp_path):
    export(tmp_path, ti_hosts=[ti("old", "192.0.2.1")])
    with pytest.raises(InvalidInput, match="ufm_telemetry_retired_hosts"):
        export(tmp_path, ti_hosts=[ti("new", "192.0.2.1")])


def test_slices_may_write_at_once(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda host: export(tmp_path, ti_hosts=[ti(host)]), "abc"))
    assert list(targets(tmp_path)["ufm-telemetry"]) == ["a:8123", "b:8123", "c:8123"]


def test_prometheus_3_gets_a_fallback_protocol(tmp_path):
    export(tmp_path, ti_hosts=[ti("a")], prometheus_version=3)
    assert "fallback_scrape_protocol: PrometheusText0.0.4" in (tmp_path / "prometheus/scrape.yml").read_text()


def test_dpus_whose_names_start_alike_stay_apart():
    entries = static_targets.parse({"dts": ["bf.gpu01", "bf.gpu02", "bf3.gpu03", "bf3.gpu03:9101"]})["dts"]
    assert [entry["labels"]["dpu_instance"] for entry in entries] == ["bf.gpu01", "bf.gpu02", "bf3", "bf3"]


def test_a_short_window_is_warned_of_only_for_rules_and_targets_that_are_there(tmp_path):
    short = {"thresholds": {"evaluation_interval": "10s", "rate_window": "45s"}, "ti_scrape_interval": 600}
    both = {"targets": {"dts": "bf1"}, "ti_hosts": [ti("gpu01")]}
    assert export(tmp_path, content="rules-pods", **short)["warnings"] == []
    assert export(tmp_path, content="none", **short, **both)["warnings"] == []
    dts, tis = export(tmp_path, content="rules-pods", **short, **both)["warnings"]
    assert dts.startswith("rate_window is 45s, too short for two scrapes of DTS")
    assert tis.startswith("ti_rate_window is 15m, too short for two scrapes of the TIs")
