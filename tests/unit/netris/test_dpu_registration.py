import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.dpu_registration import register
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.servers import dpus_of
from tests.lab.netris import UPLINK_TYPE, Controller, client

FIELDS = {
    "serial_number": "serialNumber",
    "management_address": "mgmtAddress",
    "loopback_address": "mainAddress",
    "asn": "asnNumber",
    "profile": "profile",
}
TEXT = st.text("ab=\"{é' ", max_size=6)


def call(controller, servers, folder):
    options = {
        "server": None,
        "servers": servers,
        "allow_vf_loss": True,
        "allow_server_recreation": False,
        "backup_dir": folder,
        "port_map_types": {"port1": UPLINK_TYPE},
    }
    return register(client(controller), options, check_mode=False)


def edits(index):
    values = {
        "serial_number": st.just(f"new-{index}"),
        "management_address": st.sampled_from(["auto", f"2001:DB8::{index}"]),
        "loopback_address": st.sampled_from(["auto", f"192.0.2.{index}"]),
        "asn": st.integers(1, 2**32 - 1),
        "profile": st.just("other"),
    }
    return st.fixed_dictionaries({"index": st.just(index)}, optional=values)


@st.composite
def cases(draw):
    """A server's DPUs, and a request that edits some and then adds one or removes the last."""
    shape = {"port2": st.none(), "mgmt_port": st.none(), "profile": st.none(), "vf_count": st.sampled_from([0, 2])}
    saved = draw(st.lists(st.fixed_dictionaries({}, optional=shape), max_size=3))
    request = [draw(edits(index)) for index in range(1, len(saved) + 1) if draw(st.booleans())]
    last = draw(st.sampled_from(["keep", "add", "remove"]))
    if last == "add":
        request.append({**draw(edits(len(saved) + 1)), "serial_number": "added", "vf_count": 3, "port1": "eth2"})
    elif last == "remove" and saved:
        request = [dpu for dpu in request if dpu["index"] != len(saved)] + [{"index": len(saved), "state": "absent"}]
    return saved, draw(st.permutations(request))


@settings(max_examples=50)
@given(case=cases(), tags=st.lists(TEXT, max_size=2), text=TEXT, asn=st.sampled_from([0, 65000]))
def test_all_that_was_not_asked_for_goes_back_unchanged(tmp_path_factory, case, tags, text, asn):
    saved, request = case
    controller = Controller()
    controller.add_profile("other")
    own = {"customData": text, "description": text, "asn": asn, "mainAddress": "192.0.2.99", "futureField": [text]}
    server = controller.add_server("gpu01", dpus=saved, tags=tags, port_count=20, **own)
    for dpu in server["dpus"] or []:
        dpu["futureField"] = text
    controller.add_switch("leaf01")
    controller.add_link("eth1@gpu01", "swp1@leaf01")
    before, folder = controller.server("gpu01"), tmp_path_factory.getbasetemp()

    result = call(controller, [{"name": "gpu01", "dpus": request}], folder)

    after = controller.server("gpu01")
    assert {field for field in {*before, *after} if after[field] != before[field]} <= {"dpus", "modifiedDate"}
    assert len(controller.writes()) == result["changed"] == (after != before)
    asked = {dpu["index"]: dpu for dpu in request}
    kept = [dpu for dpu in before["dpus"] or [] if "state" not in asked.get(dpu["index"], {})]
    now = {dpu["index"]: dpu for dpu in after["dpus"] or []}
    assert now.keys() == {dpu["index"] for dpu in kept} | {index for index in asked if "state" not in asked[index]}
    for dpu in kept:
        owned = {FIELDS[key] for key, value in asked.get(dpu["index"], {}).items() if key in FIELDS and value != "auto"}
        assert {field for field, value in now[dpu["index"]].items() if value != dpu[field]} <= owned
    for write in controller.writes():  # The stand-in drops the fields that it does not know.
        assert {**write.body, "dpus": None} == {**before, "dpus": None}
        assert [dpu["futureField"] for dpu in write.body["dpus"] if "id" in dpu] == [text] * len(kept)
    assert not call(controller, [{"name": "gpu01", "dpus": request}], folder)["changed"]


def test_requests_grow_with_the_servers(tmp_path):
    controller = Controller()
    dpus = [{"vf_count": 1, "port1": "eth9"}, {"vf_count": 1, "port1": "eth10"}]
    servers = [
        {"name": f"gpu{n}", "dpus": [{**dpu, "serial_number": f"{n}{dpu['port1']}"} for dpu in dpus]} for n in range(20)
    ]
    for server in servers:
        controller.add_server(server["name"])
    for each in (4, 1):  # read, read again, write and prove; and on the second run only read
        controller.requests.clear()
        call(controller, servers, tmp_path)
        assert len(controller.requests) == 2 + each * len(servers)


def test_loose_replies_are_read():
    portmap = [{"dpuPortNumber": "1", "srvPort": "eth9"}, {"dpuPortNumber": 2, "type": "MGMT", "srvPort": "eth10"}]
    raw = {"index": "2", "vfCount": "3", "asnNumber": {"asn": 0}, "mgmtAddress": "192.0.2.1/24", "portmap": portmap}
    assert dpus_of({"dpus": [raw]}) == [(2, None, 3, 1, "192.0.2.1", None, None, None, raw)]
    with pytest.raises(TelemetryError, match="DPUs of gpu01 in an unknown form"):
        dpus_of({"name": "gpu01", "dpus": [7]})
