import json

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health_files import write
from tests.unit.health.evidence import Site


def test_slices_keep_their_own_files_and_a_repeated_run_replaces_its_own(tmp_path):
    health = Site().health()
    for stamp, hosts in [("old", ["gpu01"]), ("other", ["gpu/02", "monitoring"]), ("new", ["dpf", "gpu01"])]:
        write(tmp_path, {**health, "generated_at": stamp}, hosts)
    stamps = {path.name: json.loads(path.read_text())["generated_at"] for path in tmp_path.glob("health*.json")}
    assert stamps == {"health.json": "new", "health-gpu_02.json": "other"}
    assert sorted(path.name for path in tmp_path.glob("*.html")) == ["health-gpu_02.html", "health.html"]
