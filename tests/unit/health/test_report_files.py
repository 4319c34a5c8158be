import json

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health.files import write
from tests.unit.health.evidence import Site


def test_slices_keep_their_own_files_and_a_repeated_run_replaces_its_own(tmp_path):
    health = Site().health()
    for stamp, hosts in [("old", ["gpu01"]), ("other", ["gpu/02", "monitoring"]), ("new", ["dpf", "gpu01"])]:
        write(tmp_path, {**health, "generated_at": stamp}, hosts)
    stamps = {path.name: json.loads(path.read_text())["generated_at"] for path in tmp_path.glob("health*.json")}
    assert stamps == {"health.json": "new", "health-gpu_02.json": "other"}
    assert sorted(path.name for path in tmp_path.glob("*.html")) == ["health-gpu_02.html", "health.html"]


def test_a_partial_run_never_writes_the_fleets_report(tmp_path):
    site = Site()
    site.limit("gpu02")
    assert write(tmp_path, site.health(), ["gpu02"]) == [f"{tmp_path}/health-gpu02.{end}" for end in ("json", "html")]
    assert not (tmp_path / "health.json").exists()
    write(tmp_path, Site().health(), ["gpu01", "gpu02"])
    write(tmp_path, site.health(), ["gpu02"])
    assert json.loads((tmp_path / "health.json").read_text())["partial"] is False
