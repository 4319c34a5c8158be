import platform

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.host.hcas import HcaPort, choose, read_ports
from tests import modules

SYNTHETIC = {
    "mlx5_10/ports/1": ("InfiniBand", "4: ACTIVE"),
    "mlx5_2/ports/1": ("InfiniBand", "1: DOWN"),
    "mlx5_2/ports/2": ("InfiniBand", "4: ACTIVE"),
    "mlx5_3/ports/1": ("InfiniBand", "2: INIT"),
    "mlx5_bond_0/ports/1": ("Ethernet", "4: ACTIVE"),
}


@pytest.fixture
def sysfs(tmp_path):
    for name, (link_layer, state) in SYNTHETIC.items():
        port = tmp_path / "class/infiniband" / name
        (port / "rate").mkdir(parents=True)  # reading it fails, as it can on a real port
        (port / "link_layer").write_text(f"{link_layer}\n")
        (port / "state").write_text(f"{state}\n")
    return tmp_path


def test_ports_come_in_natural_order(sysfs):
    result = modules.run("hca_info", sysfs_root=sysfs, check=True)
    assert [(hca["name"], hca["port"], hca["state"], hca["usable"], hca["rate"]) for hca in result["hcas"]] == [
        ("mlx5_2", 1, "DOWN", False, None),
        ("mlx5_2", 2, "ACTIVE", True, None),
        ("mlx5_3", 1, "INIT", False, None),
        ("mlx5_10", 1, "ACTIVE", True, None),
        ("mlx5_bond_0", 1, "ACTIVE", False, None),
    ]
    assert (result["architecture"], result["changed"]) == (platform.machine(), False)


def test_no_driver_is_no_hcas_and_no_sysfs_is_a_fault(tmp_path):
    assert modules.run("hca_info", sysfs_root=tmp_path)["hcas"] == []
    assert "not a folder" in modules.fail("hca_info", sysfs_root=tmp_path / "typo")["msg"]


@pytest.mark.parametrize(("name", "cause"), [("mlx5_3", "INIT"), ("mlx5_bond_0", "Ethernet"), ("mlx5_9", "no HCA")])
def test_a_refusal_lists_the_usable_ones(sysfs, name, cause):
    with pytest.raises(InvalidInput, match=f"{cause}.*mlx5_2, mlx5_10"):
        choose(name, read_ports(sysfs))


@given(st.dictionaries(st.sampled_from("abcd"), st.booleans()), st.sampled_from([None, *"abcd"]))
def test_auto_is_usable_and_stays(usable, current):
    ports = [HcaPort(name, 1, "InfiniBand", "ACTIVE" if up else "DOWN", up) for name, up in usable.items()]
    if not any(usable.values()):
        with pytest.raises(InvalidInput, match="None is usable"):
            choose("auto", ports, current)
        return
    chosen = choose("auto", ports, current)
    assert usable[chosen]
    assert (chosen == current) == usable.get(current, False)
