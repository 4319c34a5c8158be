"""What a purge may reach, where that takes a real engine, mounts or system folders: inside a disposable lab host."""

import sys

from tests.integration.ufm.on_host import call
from tests.lab.core import ROOT
from tests.lab.hosts import ti_archive
from tests.lab.hosts.host import DATA_ROOT

RECORD = '{"format": 1, "initializing": false}'
PURGE = {"state": "absent", "purge_data": True}
MODULES = ("ufm_telemetry_instances", "utm_server", "ufm_telemetry_bringup")
IN_SYSTEM_FOLDERS = f"""
from tests import conftest, modules
for module in {MODULES}:
    for root in ("/", "//", "/etc/..", "", ".", "..", "etc", "/run/top"):
        assert "data_root is" in modules.fail(module, data_root=root, **{PURGE})["msg"], (module, root)
    for root in ("/etc", "/usr", "/var/lib", "/root", "~"):
        assert not modules.run(module, data_root=root, **{PURGE})["changed"], (module, root)
"""
MOUNTED_AFTER_THE_CHECK = f"""
from pathlib import Path
from tests import conftest
from ansible_collections.aifabric.telemetry.plugins.module_utils.host import removal
removal.check = lambda *_: None
removal.remove(Path("{DATA_ROOT}"), "ti/8123")
"""


def put(host, *paths, text="precious"):
    for path in map(host.path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def python(host, script, **options):
    return host.run([sys.executable, "-c", script], env={"PYTHONPATH": f"{ROOT}:{ROOT}/build/collections"}, **options)


def test_a_system_folder_as_the_data_root_loses_nothing(host):
    folders = [f"/var/lib/{name}" for name in ("ti/8123", "utm", "bringup/8123", "bringup/packages/theirs")]
    theirs = [f"{folder}/state.json" for folder in folders]
    put(host, *theirs, text='{"of": "another program"}')
    host.path("/run/top").symlink_to("/")
    try:
        python(host, IN_SYSTEM_FOLDERS)
        deploying = {"data_root": "/var/lib", "instances": [{"port": 8123}], "image": str(ti_archive())}
        assert "ti/8123 is not ours" in call(host, "fail", "ufm_telemetry_instances", **deploying)["msg"]
        assert all(host.path(path).exists() for path in theirs)
    finally:
        host.run(["rm", "-rf", "/run/top", "/var/lib/ti", "/var/lib/utm", "/var/lib/bringup"])


def test_neither_a_mount_nor_a_label_leads_a_purge_outside(host):
    inner = f"{DATA_ROOT}/ti/8123/data/with space"
    outside = ["/var/tmp/outside/data/samples", "/var/tmp/outside/ti/8124/state.json"]
    put(
        host,
        f"{DATA_ROOT}/ti/8123/state.json",
        f"{DATA_ROOT}/utm/state.json",
        f"{inner}/samples",
        *outside,
        text=RECORD,
    )
    host.run(["mount", "--bind", "/var/tmp/outside", inner])  # on the same disk
    try:
        assert "mount point" in call(host, "fail", "ufm_telemetry_instances", **PURGE)["msg"]
        assert "mount point" in python(host, MOUNTED_AFTER_THE_CHECK, check=False).stderr
    finally:
        host.run(["umount", inner])

    put(host, f"{DATA_ROOT}/ti/8123/state.json", text=RECORD)
    host.load(ti_archive())
    for port, root, label in ((8123, DATA_ROOT, 8123), (8124, "/var/tmp/outside", 8124), (8125, DATA_ROOT, "../..")):
        labels = {"role": "ti", "data-root": root, "port": label, "hca": "../..", "data-dir": "/var/tmp/outside/data"}
        flags = [f"--label=aifabric.telemetry.{name}={value}" for name, value in labels.items()]
        host.docker("create", f"--name=aifabric-ti-{port}", "--net=host", *flags, "mellanox/ufm-telemetry:1.0", "true")
    host.path(f"{DATA_ROOT}/utm/log").symlink_to("/var/tmp/outside")
    for module in MODULES[:2]:
        assert call(host, "run", module, **PURGE)["changed"]
    assert sorted(host.containers()) == ["aifabric-ti-8124", "aifabric-ti-8125"]
    assert not any(host.path(f"{DATA_ROOT}/{name}").exists() for name in ("ti/8123", "utm"))
    assert all(host.path(path).exists() for path in outside)
