import pytest

from tests.lab import observe
from tests.lab.hosts import all_hosts


@pytest.fixture
def hosts(lab, fabric):
    for host in all_hosts(lab):
        host.reset()
    return all_hosts(lab)


def test_one_table_of_faults_and_the_sound_host_goes_on(lab, fabric, hosts):
    hostlist = "gpu01:8123:auto\ngpu02:8123:mlx5_2\ngpu02:22:mlx5_0\ngpu03:8123:mlx5_3\ngpu03:8124:mlx5_9"
    run = fabric("managed_telemetry", hostlist, succeed=False)

    table = [line for line in run.output.splitlines() if line.strip().startswith(('"gpu02 | ', '"gpu03 | '))]
    assert len(table) == 4
    for cause in ("Ethernet", "Port 22 is taken", "mlx5_3", "mlx5_9"):
        assert sum(cause in row for row in table) == 1
    assert run.output.index("gpu03 | ") < run.output.index("changed: [")
    assert run.hosts("failed") == {"gpu02", "gpu03"}
    assert observe.members() == {"gpu01:8123": "Running"}


def test_mixed_fabrics_stop_the_run(lab, fabric, hosts):
    for host, name in zip(hosts, "aab"):
        host.join_fabric(name)
    message = fabric("site", "gpu[01-03]:8123:mlx5_0", succeed=False).failures()
    assert "gpu01 mlx5_0, gpu02 mlx5_0" in message
    assert "has gpu03 mlx5_0" in message
    assert observe.containers(lab) == {}
    fabric("site", "gpu[01-02]:8123:mlx5_0", "--check")


@pytest.mark.parametrize(
    ("variables", "cause"),
    [({"ufm_telemetry_bringup_package": "/srv/bringup.tar.gz"}, "Choose one"), ({"utm_mode": "plugn"}, "standalone")],
)
def test_bad_variables_change_nothing(lab, fabric, hosts, variables, cause):
    assert cause in fabric("site", "gpu01:8123:mlx5_0", succeed=False, **variables).failures()
    assert observe.containers(lab) == {}
