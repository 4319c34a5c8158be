"""Each run is killed as soon as it has changed something, so the next one starts from every step in turn."""

import signal

from tests.lab import observe
from tests.lab.hosts import Host, ti_archive
from tests.playbooks import KILL_AFTER_CHANGE

HOSTS = "gpu01:8123:mlx5_0\ngpu01:8124:mlx5_0"
RUNNING = {"gpu01:8123": "Running", "gpu01:8124": "Running"}


def killed_runs(fabric, playbook, **variables):
    """Yields after each run that was killed, until one gets to its end."""
    for _ in range(20):
        run = fabric(playbook, HOSTS, env=KILL_AFTER_CHANGE, succeed=None, **variables)
        if run.code != -signal.SIGKILL:
            assert run.code == 0
            return
        yield
    raise AssertionError("The runs make no progress.")


def test_a_deployment(lab, fabric):
    steps = []
    for _ in killed_runs(fabric, "managed_telemetry"):
        steps.append(observe.members())
        if steps[-1] == RUNNING and steps.count(RUNNING) == 1:  # as if killed between adding a TI and starting it
            observe.utm("/pause_server?url=http://gpu01:8124")

    assert len(steps) >= 5
    assert observe.members() == RUNNING
    assert not Host(lab, "gpu01").path("/var/lib/managed_telemetry/utm-intents.json").exists()


def test_an_upgrade_of_a_group_that_is_all_on_one_host(lab, fabric):
    old = observe.images(lab)
    new = {"ufm_telemetry_image": ti_archive("2.0"), "ufm_telemetry_sample_rate": 7}

    with observe.polling_members() as seen:
        steps = [observe.members() for _ in killed_runs(fabric, "upgrade", **new)]

    assert sum("Paused" in states.values() for states in steps) >= 2
    assert all("Running" in states.values() for states in seen)
    assert observe.members() == RUNNING
    assert not observe.images(lab) & old
    assert fabric("site", HOSTS, **new).hosts("changed") == set()
