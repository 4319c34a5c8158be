import json
import shutil

import pytest
from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import inventory_loader
from ansible.template import Templar
from ansible.utils.display import Display

PLUGIN = "aifabric.telemetry.netris"


@pytest.fixture
def source(netris, tmp_path):
    def write(**settings):
        path = tmp_path / "site.netris.yml"
        path.write_text(json.dumps({"plugin": PLUGIN, **netris.login, **settings}))
        return str(path)

    return write


@pytest.fixture
def warnings(monkeypatch):
    said = []
    monkeypatch.setattr(Display, "warning", lambda _, message, *args, **options: said.append(message))
    return said


def load(path):
    return InventoryManager(DataLoader(), [path])


def members(inventory, prefix):
    return {name: hosts for name, hosts in inventory.get_groups_dict().items() if name.startswith(prefix)}


def failure(path):
    """The message of a source that must fail, and leave its mark and no hosts."""
    inventory = InventoryData()
    with pytest.raises(AnsibleError) as caught:
        inventory_loader.get(PLUGIN).parse(inventory, DataLoader(), path)
    assert not inventory.hosts and inventory.groups["all"].vars["_telemetry_inventory_failed"]
    assert "MARKER" not in str(caught.value)
    return str(caught.value)


def test_servers_and_dpus_are_grouped_by_site_tenant_and_label(netris, source, warnings):
    dpu = {"serial_number": "0012", "management_address": "192.0.2.5/24", "loopback_address": "192.0.2.9", "asn": 65001}
    tags = ["iface.eth3=storage", "rack=a1"]
    netris.controller.add_server("gpu01", dpus=[dpu], tags=tags, site="DC West", tenant="Acme", customData="MARKER")
    netris.controller.add_server("plain", site="Zürich", mgmtAddress="192.0.2.7")["tags"] = None
    netris.controller.add_switch("leaf01")
    inventory = load(source())
    both = ["gpu01", "dpu1@gpu01"]
    assert members(inventory, "netris_") == {
        "netris_servers": ["gpu01", "plain"],
        "netris_dpus": ["dpu1@gpu01"],
        "netris_site_dc_west": both,
        "netris_site_zürich": ["plain"],
        "netris_tenant_acme": both,
        "netris_tenant_admin": ["plain"],
        "netris_label_storage": both,
        "netris_label_rack_a1": both,
    }
    (host,) = inventory.get_hosts("dpu1@gpu01")
    assert {name: value for name, value in host.vars.items() if not name.startswith("inventory_")} == {
        "ansible_host": "192.0.2.5",
        "netris_kind": "dpu",
        "netris_server": "gpu01",
        "netris_site": "DC West",
        "netris_tenant": "Acme",
        "netris_labels": tags,
        "netris_index": 1,
        "netris_serial_number": "0012",
        "netris_vf_count": 4,
        "netris_uplinks": 2,
        "netris_management_address": "192.0.2.5",
        "netris_loopback_address": "192.0.2.9",
        "netris_asn": "65001",
        "netris_profile": "dpu",
    }
    plain = inventory.hosts["plain"].vars
    assert "ansible_host" not in plain and plain["netris_management_address"] == "192.0.2.7"
    assert inventory.hosts["gpu01"].vars["netris_server_dpus"] == ["dpu1@gpu01"]
    assert "MARKER" not in repr([host.vars for host in inventory.get_hosts()])
    assert not netris.writes() and not warnings


@pytest.mark.parametrize("address", ["", None, "auto"])
def test_a_dpu_without_an_address_is_not_taken_for_its_server(netris, source, warnings, address):
    netris.controller.add_server("gpu01", dpus=1)["dpus"][0]["mgmtAddress"] = address
    variables = load(source()).hosts["dpu1@gpu01"].vars
    assert variables["ansible_host"].endswith(".invalid") and variables["netris_management_address"] is None
    assert "no management address for dpu1@gpu01" in warnings[0]


def test_an_empty_controller_and_tenants_that_share_a_group_are_reported(netris, source, warnings):
    assert members(load(source()), "netris_") == {"netris_servers": [], "netris_dpus": []}
    netris.controller.add_server("a", tenant="team-a")
    netris.controller.add_server("b", tenant="Team A")
    load(source())
    assert "no servers" in warnings[0] and "netris_tenant_team_a joins 'Team A', 'team-a'" in warnings[1]


def test_constructed_options_apply_and_the_controllers_text_stays_text(netris, source):
    text = "{{ 6 * 7 }}"
    netris.controller.add_server("gpu01", dpus=[{}, {"port2": None}], tags=[text], tenant=text, description=text)
    constructed = {
        "compose": {"owner": "netris_tenant", "first": "netris_labels[0] ~ '!'"},
        "groups": {"single": "netris_kind == 'dpu' and netris_uplinks == 1"},
        "keyed_groups": [{"key": "netris_kind", "prefix": "kind"}],
    }
    inventory = load(source(strict=True, **constructed))
    assert members(inventory, ("single", "kind_server")) == {"single": ["dpu2@gpu01"], "kind_server": ["gpu01"]}
    variables = inventory.hosts["gpu01"].vars
    values = [variables[name] for name in ("netris_description", "netris_labels", "owner", "first")]
    assert Templar(DataLoader()).template(values) == [text, [text], text, f"{text}!"]


def test_the_login_comes_from_the_file_and_else_from_the_environment(netris, source, tmp_path, monkeypatch):
    netris.controller.add_server("gpu01")
    for name, value in netris.environment.items():
        monkeypatch.setenv(name, value)
    assert list(load(source(**dict.fromkeys(netris.login))).hosts) == ["gpu01"]
    monkeypatch.setenv("NETRIS_PASSWORD", "stale")
    monkeypatch.delenv("NETRIS_CA_CERT")
    shutil.copy(netris.ca_cert, tmp_path / "beside.pem")
    assert list(load(source(ca_cert="beside.pem")).hosts) == ["gpu01"]


def test_the_cache_saves_requests_keeps_text_and_holds_no_secret(netris, source, tmp_path):
    netris.controller.add_server("gpu01", dpus=1, description="{{ 6 * 7 }}", customData="MARKER")
    cache = {"cache": True, "cache_plugin": "ansible.builtin.jsonfile", "cache_connection": str(tmp_path / "cache")}
    first = load(source(**cache))
    netris.requests.clear()
    second = load(source(**cache))
    assert not netris.requests and second.get_groups_dict() == first.get_groups_dict()
    assert Templar(DataLoader()).template(second.hosts["gpu01"].vars["netris_description"]) == "{{ 6 * 7 }}"
    (stored,) = (tmp_path / "cache").iterdir()
    assert "MARKER" not in stored.read_text()
    assert "refused the login of other" in failure(source(username="other", **cache))
    netris.controller.add_server("gpu02")
    refreshed = load(source(**cache))
    refreshed.refresh_inventory()
    assert "gpu02" in refreshed.hosts


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"password": "wrong-MARKER"}, "refused the login"),
        ({"password": None}, "NETRIS_PASSWORD"),
        ({"password": ["MARKER"]}, "password is not text"),
        ({"ca_cert": None}, "give its CA as ca_cert"),
        ({"ca_cert": None, "validate_certs": None}, "give its CA as ca_cert"),
        ({"validate_certs": "ture"}, "validate_certs"),
        ({"adress": "x"}, "no option adress"),
        ({"timeout": 0}, "timeout is 0"),
        ({"strict": True, "compose": {"x": "netris_description"}}, "netris_description"),
    ],
)
def test_a_bad_file_gives_no_hosts(netris, source, settings, message):
    netris.controller.add_server("gpu01", dpus=1)
    assert message in failure(source(**settings))


def test_one_unreadable_server_gives_no_hosts(netris, source):
    netris.controller.add_server("gpu01", dpus=1)
    last = f"/api/v2/hw/{netris.controller.add_server('gpu02')['id']}"
    netris.controller.intercept = lambda request: (200, "<html>") if request.path == last else None
    assert "other than JSON" in failure(source())


@pytest.mark.parametrize("name", ["{{ 6 * 7 }}", "-gpu", "dpu1@gpu01"])
def test_a_name_that_would_be_misread_is_refused(netris, source, name):
    netris.controller.add_server(name)
    assert repr(name) in failure(source())
