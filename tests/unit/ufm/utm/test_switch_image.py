import gzip

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.service import ini
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm import switch_image
from tests.lab.hosts.images import ti_archive

TAG = "switch-telemetry:1.2"


def image(given, folder):
    return switch_image.SwitchImage({**dict.fromkeys(switch_image.OPTIONS), "switch_image": str(given)}, folder)


def test_a_plain_tar_is_staged_once_under_the_scanned_name(tmp_path):
    compressed, plain, config = ti_archive(tag=TAG), tmp_path / "any name.tar", tmp_path / "config"
    plain.write_bytes(gzip.decompress(compressed.read_bytes()))
    first = image(plain, config)
    assert first.restart_due
    assert not config.exists()
    first.stage()
    staged = config / "telem_files/switch-telemetry_1.2.tar.gz"
    assert list(staged.parent.iterdir()) == [staged]
    assert gzip.decompress(staged.read_bytes()) == plain.read_bytes()

    written = staged.stat().st_mtime_ns
    after_a_kill = image(compressed, config)
    assert (after_a_kill.differs, after_a_kill.restart_due) == (False, True)
    after_a_kill.stage()
    after_a_kill.scanned()
    assert not image(compressed, config).restart_due
    assert staged.stat().st_mtime_ns == written

    assert image(ti_archive("2.0", tag=TAG), config).differs
    assert staged.name in image(ti_archive(tag="switch-telemetry:2"), config).warnings[0]
    staged.write_bytes(staged.read_bytes()[:-9])
    assert image(plain, config).differs


def test_what_cannot_be_staged(tmp_path):
    (tmp_path / "cut.tgz").write_bytes(ti_archive().read_bytes()[:999])
    causes = {
        ti_archive(): "docker tag mellanox/ufm-telemetry:1.0 switch-telemetry:VERSION",
        ti_archive(tag="switch-telemetry:../../x"): "UTM needs switch-telemetry:VERSION",
        ti_archive(tag=None): "untagged",
        tmp_path / "cut.tgz": "corrupt",
        "registry:5000/no-version": "NAME:VERSION",
    }
    for given, cause in causes.items():
        with pytest.raises(InvalidInput, match=cause):
            image(given, tmp_path)


def test_the_user_s_dt_enable_stands():
    off = [ini.Setting("DT_enable", False, "any")]
    assert switch_image.with_dt_enabled(off) == off
    assert switch_image.with_dt_enabled([]) == [ini.Setting("dt_enable", "1")]
