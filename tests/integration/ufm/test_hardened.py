"""Hardened hosts. Every restriction here is made inside a disposable lab host."""

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.images.cache import describe
from tests.integration.ufm.on_host import call
from tests.integration.ufm.test_containers import ONE, actions, tis
from tests.lab.hosts import ti_archive, utm_archive
from tests.lab.hosts.host import DATA_ROOT

# To a file's permissions, root without these is any other user, as on NFS with root_squash.
SQUASHED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
UMASK_077 = ["sh", "-c", 'umask 077 && exec "$@"', "sh"]


def test_an_archive_in_a_root_squashed_home(host, tmp_path):
    archive = "/var/tmp/home/ti.tar.gz"
    host.run(["install", "-d", "--owner=nobody", "--mode=700", "/var/tmp/home"])
    host.run(["install", "--owner=nobody", ti_archive(), archive])
    described = describe(str(ti_archive()), str(tmp_path))
    for given in ({}, {"archive_images": described, "archive_path": archive}):
        message = tis(host, "fail", instances=ONE, image=archive, prefix=SQUASHED, **given)["msg"]
        assert "root_squash" in message
        assert "did not reply" not in message
    before_the_copy = [{**image, "copy_folder": "/var/tmp/home/.ansible/tmp"} for image in described]
    refused = tis(host, "fail", instances=ONE, archive_images=before_the_copy, prefix=SQUASHED)
    assert "Set ansible_remote_tmp" in refused["msg"]
    assert not host.path(DATA_ROOT).exists()


def test_userns_remap_and_a_strict_umask(host):
    host.use_engine("docker-userns-remap")
    assert "userns" in host.docker("info", "--format", "{{.SecurityOptions}}")
    assert actions(tis(host, instances=ONE, prefix=UMASK_077)) == {8123: "create"}
    assert call(host, "run", "utm_server", image=utm_archive(), wait_timeout=60)["action"] == "create"
    assert not tis(host, instances=ONE)["changed"]
    assert host.path(f"{DATA_ROOT}/ti/8123/data").stat().st_mode & 0o777 == 0o755
