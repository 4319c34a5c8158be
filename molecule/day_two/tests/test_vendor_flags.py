"""The vendor script's other flags, through the playbooks."""

import json

from tests.lab import observe
from tests.lab.bringup import package
from tests.lab.hosts import Host, ti_archive
from tests.lab.hosts.by_hand import TAG, VENDOR, by_hand

HOSTS = "gpu[01-02]:8123:mlx5_1"
RUNNING = {"gpu01:8123": "Running", "gpu02:8123": "Running"}


def test_adopting_with_distributed_telemetry_and_a_common_data_folder(lab, fabric):
    host = Host(lab, "gpu01")
    host.load(ti_archive(tag=TAG))
    by_hand(host, 8123, "--rm")
    flags = {
        "utm_switch_telemetry_image": ti_archive(tag="switch-telemetry:1.2"),
        "ufm_telemetry_common_data_dir": f"{VENDOR}/common",
        "ufm_telemetry_options": {"listen_address": "0.0.0.0"},
    }
    fabric("managed_telemetry", HOSTS, ufm_telemetry_adopt="true", **flags)

    assert observe.members() == RUNNING
    assert sorted(host.containers()) == ["aifabric-ti-8123", "aifabric-utm"]
    assert host.path(f"{VENDOR}/common/gpu01-8123/data/samples").read_text() == "precious"
    assert "switch-telemetry_1.2.tar.gz" in json.loads(observe.utm("/status"))["switch_images"]
    ini = Host(lab, "gpu02").path("/var/lib/managed_telemetry/ti/8123/config/launch_ibdiagnet_config.ini")
    assert "\nplugin_env_CLX_EXPORT_API_DT_RECEIVER_HCA=mlx5_1\n" in ini.read_text()
    for name in ("gpu01", "gpu02"):
        Host(lab, name).reset(VENDOR)


def test_the_bringup_package(lab, fabric):
    def run(playbook, version, broken=False):
        chosen = package(version, broken=broken)
        return fabric(playbook, HOSTS, ufm_telemetry_image="", ufm_telemetry_bringup_package=chosen, succeed=not broken)

    assert "Serving samples: gpu01:8123, gpu02:8123." in run("site", "1.0").output
    assert list(observe.containers(lab)) == ["gpu01/aifabric-utm"]
    assert "The upgrade stops" in run("upgrade", "2.0", broken=True).failures()
    assert observe.members() == RUNNING
    run("remove", "1.0")
    assert Host(lab, "gpu02").run(["ss", "-Hltn", "sport = :8123"]).stdout == ""
