"""Matching Netris's VFs to DTS's DPUs, and the rules that carry the result."""

import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.fleet import Fleet
from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.targets import Target
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.objects import Stack
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.tenant_rules import TenantRules
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.tenant_vfs import Owner, Vf, assign

DPUS = [
    {"serial_number": "MT1", "addresses": ["192.0.2.1"], "dpu_instances": ["one"]},
    {"serial_number": None, "addresses": ["192.0.2.2"], "dpu_instances": ["two"]},
]


def row(dpu="dpu1@a", **fields):
    return {"dpu": dpu, "interface": "pf0vf0", "vnet": "x", "tenant": "red", **fields}


def groups(vfs):
    return TenantRules.of("netris", vfs, "1m").groups


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ([row(serial_number=" mt1", management_address="192.0.2.2")], {"dpu1@a": ("one",)}),
        ([row(serial_number="other", management_address="192.0.2.2/24")], {"dpu1@a": ("two",)}),
        ([row(serial_number="", management_address=None)], {}),
        ([row(management_address="192.0.2.1"), row("dpu1@b", serial_number="MT1")], {"dpu1@b": ("one",)}),
        ([row(management_address="192.0.2.2"), row("dpu1@b", management_address="192.0.2.2")], {}),
    ],
)
def test_a_dpu_is_matched_beyond_doubt_or_named(rows, found):
    result = assign(rows, DPUS)
    assert {vf.dpu: vf.instances for vf in result.vfs} == found
    assert result.unmatched == sorted({item["dpu"] for item in rows} - found.keys())
    assert all(name in result.warnings[0] for name in result.unmatched)


@pytest.mark.parametrize(("tenant", "owner"), [("red", ("red", "w+x")), ("blue", ("blue+red", "w+x"))])
def test_a_vf_in_two_vnets_counts_once(tenant, owner):
    result = assign([row(serial_number="MT1"), row(serial_number="MT1", vnet="w", tenant=tenant)], DPUS)
    assert [vf.owner for vf in result.vfs] == [owner]
    assert result.shared == ["pf0vf0-dpu1@a"]


def test_all_faults_are_named():
    with pytest.raises(InvalidInput, match=r"entry 1 of vfs lacks.*entry 2 of vfs has the interface.*entry 1 of dpus"):
        assign([row(vnet=None), row(interface="pf0vf.*")], [{"dpu_instances": "one"}])


def test_a_dpu_has_the_names_of_all_revisions_and_keeps_some_while_away():
    def dpu(name, address):
        status = {"addresses": [{"type": "InternalIP", "address": address}]}
        return {"metadata": {"name": name}, "spec": {"serialNumber": name.upper()}, "status": status}

    fleet = Fleet([dpu("a", "192.0.2.1"), dpu("away", "192.0.2.2")], [])
    targets = [Target("a.dts", 1, "192.0.2.1", "a"), *(Target(f"192-0-2-{n}.dts", 1, f"192.0.2.{n}") for n in (1, 3))]
    assert [tuple(found.values()) for found in fleet.identities(fleet.named(targets))] == [
        ("192-0-2-3", None, ["192.0.2.3"], ["192-0-2-3"]),
        ("a", "A", ["192.0.2.1"], ["192-0-2-1", "a"]),
        ("away", "AWAY", ["192.0.2.2"], ["192-0-2-2", "away"]),
    ]


@given(
    st.dictionaries(st.tuples(st.sampled_from("abcd"), st.sampled_from(["vf1", "vf10", "vf2"])), st.sampled_from("xy"))
)
def test_the_rules_select_each_vf_once_for_its_owner(vnets):
    vfs = [Vf(dpu, interface, (dpu,), Owner("red", vnet)) for (dpu, interface), vnet in vnets.items()]
    selected = []
    for rule in (rule for group in groups(vfs) for rule in group["rules"]):
        dpus, interfaces = (text.split("|") for text in re.findall(r'=~"(.*?)"', rule["expr"]))
        selected += [((dpu, interface), rule["labels"]["vnet"]) for dpu in dpus for interface in interfaces]
    assert sorted(selected) == sorted(vnets.items())
    assert groups(vfs[::-1]) == groups(vfs)


def test_a_move_renames_the_group():
    before, after = (groups([Vf("a", "pf0vf0", ("a",), Owner("red", vnet))])[0]["name"] for vnet in "xy")
    assert before != after


@pytest.mark.parametrize("vnets", [1, 2000])
def test_each_object_of_2000_dpus_fits_in_the_operators_config_map(vnets):
    vfs = [Vf("", "pf0vf0", (f"{n:063}",), Owner("red", f"v{n % vnets}")) for n in range(2000)]
    found = groups(vfs)
    assert json.dumps(found).count("0" * 59) == 2000
    assert max(len(yaml.dump(group, Dumper=yaml.CSafeDumper)) for group in found) < 256 * 1024


def test_no_source_claims_the_objects_of_another():
    sources = ["dc", "dc-1", "DC", "é"]
    starts = [TenantRules.of(name, [], "1m").part(Stack("a", "b"), None).prefixes[0] for name in sources]
    assert [sum(other.startswith(start) for other in starts) for start in starts] == [1] * len(sources)
