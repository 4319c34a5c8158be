"""Any V-Nets and any request, against the stand-in without a socket."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.vnet_ports import reconcile
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.vnets import memberships, read_vnets
from tests.lab.netris import Controller, client

VLANS = {"a": 100, "b": None, "c": 300}
VFS = [f"pf{pf}vf{vf}-dpu1@gpu01" for pf in (0, 1) for vf in (0, 1)]
PORTS = [*VFS, "eth1@gpu01", "swp1@leaf01"]
DEFAULTS = {
    "prune": False,
    "move": False,
    "allow_label_pinning": False,
    "wait_timeout": 0,
    "require_heartbeat": True,
    "planned_vfs": [],
}

homes = st.sampled_from(list(VLANS))
member = st.fixed_dictionaries(
    {"tagged": st.booleans(), "state": st.sampled_from(["active", "disabled"]), "lacp": st.sampled_from(["on", "off"])}
)
layouts = st.dictionaries(st.sampled_from(PORTS), st.tuples(homes, member))
fields = st.fixed_dictionaries(
    {},
    optional={
        "state": st.just("disabled"),
        "tags": st.lists(st.text(max_size=3), max_size=2),
        "gateways": st.sampled_from([[], None]),
        "ipv6ND": st.just({"mode": "managed"}),
        "nativeVlan": st.sampled_from([1, "1", None]),
    },
)
wishes = st.dictionaries(
    st.sampled_from(PORTS), st.sampled_from(["present", "absent", "tagged", "untagged"]), max_size=3
)


def arranged(layout, extra):
    controller = Controller()
    controller.add_server("gpu01", dpus=1)
    controller.add_switch("leaf01")
    for name, vlan in VLANS.items():
        ports = [
            {"name": port, **way, "vlan": 200 if way["tagged"] else None}
            for port, (home, way) in layout.items()
            if home == name
        ]
        controller.add_vnet(name, tenant=name.upper(), vlan=vlan, ports=ports, **extra)
    return controller


def entry(vnet, port, wish):
    if wish in ("present", "absent"):
        return {"name": port, "state": wish}
    return {"name": port, "tagged": wish == "tagged", "vlan": 200 if wish == "tagged" and not VLANS[vnet] else None}


def snapshot(controller):
    vnets = {name: controller.vnet(name) for name in VLANS}
    return {name: {**vnet, "ports": {port["port"]: port for port in vnet["ports"]}} for name, vnet in vnets.items()}


@settings(max_examples=60)
@given(layouts, fields, st.dictionaries(homes, st.tuples(wishes, st.booleans()), min_size=1), st.booleans())
def test_all_that_was_not_asked_for_is_identical_afterwards(layout, extra, request, move):
    controller = arranged(layout, extra)
    vnets = [
        {"name": name, "ports": [entry(name, *each) for each in asked.items()], "labels": None, "prune": prune}
        for name, (asked, prune) in request.items()
    ]
    params = {**DEFAULTS, "vnets": vnets, "move": move}
    before = snapshot(controller)
    try:
        reconcile(client(controller), params, check_mode=False)
    except InvalidInput as refusal:
        assert "in both V-Nets" in str(refusal)
        assert not controller.writes()
        return
    after = snapshot(controller)
    taken = {port for asked, _ in request.values() for port, wish in asked.items() if wish != "absent"}
    for name in VLANS:
        asked, prune = request.get(name, ({}, False))
        assert {key for key in before[name] if before[name][key] != after[name][key]} <= {"ports", "modifiedDate"}
        for port in PORTS:
            was, now = (state[name]["ports"].get(port.partition("@")[0]) for state in (before, after))
            wish = asked.get(port, "absent" if prune else None)
            if wish is None:
                assert now == was or (now is None and move and port in taken)
            elif wish == "absent":
                assert now is None
            elif wish == "present" and was:
                assert now == was
            else:
                assert now["untagged"] == (wish != "tagged")
                assert not was or (now["state"], now["lacp"]) == (was["state"], was["lacp"])
    assert not reconcile(client(controller), params, check_mode=False)["changed"]


@settings(max_examples=40)
@given(st.fixed_dictionaries(dict.fromkeys(VFS, st.tuples(homes, member))), st.tuples(*[homes] * len(VFS)))
def test_vfs_change_tenants_in_any_pattern_and_are_never_in_two(layout, targets):
    controller = arranged(layout, {})
    wanted = dict(zip(VFS, targets))

    def never_in_two(_request):
        held = [port for name in VLANS for port in controller.members(name)]
        overlaps.extend(port for port in held if held.count(port) > 1)

    overlaps = []
    controller.intercept = never_in_two
    vnets = [{"name": name, "ports": [vf for vf in VFS if wanted[vf] == name], "labels": None} for name in VLANS]
    reconcile(client(controller), {**DEFAULTS, "vnets": vnets, "move": True}, check_mode=False)
    found = memberships(read_vnets(client(controller)))
    assert {vf: [row["tenant"] for row in rows] for vf, rows in found.items()} == {
        vf: [name.upper()] for vf, name in wanted.items()
    }
    assert not overlaps
