"""The playbook `remove` loses nothing that was not named. One story, told in order, with UTM on gpu01."""

from tests.lab import observe
from tests.lab.hosts import Host
from tests.lab.hosts.host import DATA_ROOT

RACK = "gpu[01-02]:8123:mlx5_0\n"
EXTRA = "gpu01:8124:mlx5_1\n"


def test_another_data_root_is_refused(lab, fabric):
    fabric("managed_telemetry", RACK + EXTRA)
    before = observe.containers(lab)
    refused = fabric("remove", RACK, telemetry_data_root="/srv/other", telemetry_purge_data=True, succeed=False)
    assert refused.failures().count(f"keeps its data under {DATA_ROOT}, not under /srv/other") == 2
    assert (observe.containers(lab), len(observe.members())) == (before, 3)


def test_a_purge_takes_only_the_listed_ti(lab, fabric):
    assert "Not listed, so not removed: gpu01:8123." in fabric("remove", EXTRA, telemetry_purge_data=True).output
    assert observe.members() == {"gpu01:8123": "Running", "gpu02:8123": "Running"}
    assert [path.name for path in Host(lab, "gpu01").path(f"{DATA_ROOT}/ti").iterdir()] == ["8123"]


def test_dropping_its_host_leaves_utm_and_a_misspelt_retired_host_is_named(lab, fabric):
    observe.utm("/add_server?url=http://gpu03:8123")
    run = fabric("remove", RACK, "--limit", "gpu01", ufm_telemetry_retired_hosts="gpu[03-04],gpu2")
    assert "UTM stays, since it still has the members http://gpu02:8123." in run.output
    assert "names gpu04, gpu2, which matches nothing" in run.output
    assert sorted(observe.containers(lab)) == ["gpu01/aifabric-utm", "gpu02/aifabric-ti-8123"]
    assert observe.members() == {"gpu02:8123": "Running"}


def test_utm_goes_with_its_last_member(lab, fabric):
    assert "Would change: the UTM server, removed" in fabric("remove", RACK, "--check").output
    assert "UTM stays" not in fabric("remove", RACK).output
    assert observe.containers(lab) == {}
