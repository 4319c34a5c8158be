"""Every DNS outcome, through the lookup (dnspython) and through dts_info on a node that has only dig."""

import pytest
from ansible.errors import AnsibleError

from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf import dns_clients, srv
from tests import modules
from tests.unit.dpf.dns_server import DOMAIN, NAME, DnsServer, reply, silence
from tests.unit.dpf.lookups import dpu_targets

HOSTS = ["w2", "w10", "w1"]
ADDRESSES = [("w1", "192.0.2.1"), ("w2", "192.0.2.2"), ("w10", "192.0.2.10")]
WHOLE = reply(HOSTS, ADDRESSES)
TARGETS = [
    {"dpu_instance": name, "host": f"{name}.{DOMAIN}", "port": 30342, "address": address}
    for name, address in sorted(ADDRESSES)
]


@pytest.fixture
def server(monkeypatch):
    for variable in ("K8S_AUTH_KUBECONFIG", "K8S_AUTH_HOST"):
        monkeypatch.delenv(variable, raising=False)
    server = DnsServer()
    yield server
    server.close()


def at(server, **options):
    return {"nameserver": "127.0.0.1", "nameserver_port": server.port, **options}


class ByLookup:
    def __init__(self, server):
        self.server = server

    def targets(self, allow_empty=False, **options):
        return dpu_targets(NAME, allow_empty=allow_empty, **at(self.server, **options))

    def error(self, **options):
        with pytest.raises(AnsibleError) as caught:
            self.targets(**options)
        return str(caught.value)


class ByDig(ByLookup):
    def targets(self, allow_empty=False, **options):
        options = at(self.server, allow_missing=allow_empty, **options)
        return modules.run("dts_info", srv_names=[NAME], **options)["targets"]

    def error(self, allow_empty=False, **options):
        options = at(self.server, allow_missing=allow_empty, **options)
        return modules.fail("dts_info", srv_names=[NAME], **options)["msg"]


@pytest.fixture(params=[ByLookup, ByDig])
def ask(request, server, monkeypatch):
    if request.param is ByDig:
        monkeypatch.setattr(dns_clients, "IMPORT_ERROR", ImportError("No module named 'dns'"))
    return request.param(server)


def test_records_are_sorted_as_text_and_listed_once(server, ask):
    server.udp = reply([*HOSTS, "w1", "W2"], [("w1", "2001:db8::1"), *ADDRESSES, *ADDRESSES])
    assert ask.targets() == TARGETS
    assert server.asked == [("udp", NAME + ".")]


@pytest.mark.parametrize(
    ("answer", "words"), [(reply(status="NXDOMAIN"), "NXDOMAIN"), (reply(), "no data"), (reply(["."]), "no data")]
)
def test_nothing_there_is_an_error_unless_allowed(server, ask, answer, words):
    server.udp = answer
    message = ask.error()
    assert words in message and f"127.0.0.1:{server.port}" in message and NAME in message
    assert ask.targets(allow_empty=True) == []


@pytest.mark.parametrize(
    ("udp", "tcp", "words"),
    [
        (reply(status="SERVFAIL"), WHOLE, "answered SERVFAIL"),
        (reply(status="REFUSED"), WHOLE, "answered REFUSED"),
        (silence, WHOLE, "timed out"),
        (reply(HOSTS, ADDRESSES, cut=30), WHOLE, "cannot be read"),
        (reply(["w1"], truncated=True), reply(["w1"], ADDRESSES, truncated=True), "truncated reply"),
        (reply(["w1"], truncated=True), reply(HOSTS, ADDRESSES[:1], truncated=True), "truncated reply"),
        (reply(truncated=True), reply(truncated=True), "truncated reply"),
        (reply(["w1"], truncated=True), None, "was truncated"),
        (reply(["w1"], truncated=True), silence, "was truncated"),
        (reply(["w1"], truncated=True), reply(status="SERVFAIL"), "SERVFAIL"),
        (reply([DOMAIN + "."], [(DOMAIN + ".", "192.0.2.9")]), None, "not headless"),
    ],
)
def test_a_failure_or_a_part_is_never_an_answer(server, ask, udp, tcp, words):
    server.udp, server.tcp = udp, tcp
    assert words in ask.error(allow_empty=True, timeout=0.5 if silence in (udp, tcp) else 5)


@pytest.mark.parametrize(
    "udp", [reply(["w1"], truncated=True), reply(HOSTS, truncated=True, cut=5), reply(HOSTS, ADDRESSES[:1])]
)
def test_tcp_completes_a_short_datagram(server, ask, udp):
    server.udp, server.tcp = udp, WHOLE
    assert ask.targets() == TARGETS


@pytest.mark.parametrize("tcp", [None, reply(HOSTS, ADDRESSES[:1])])
def test_an_address_that_dns_does_not_give_is_null(server, ask, tcp):
    server.udp, server.tcp = reply(HOSTS, ADDRESSES[:1]), tcp
    assert [target["address"] for target in ask.targets()] == ["192.0.2.1", None, None]


def test_a_lost_datagram_is_sent_again(server):
    server.udp = lambda query: WHOLE(query) if len(server.asked) > 1 else None
    assert dpu_targets(NAME, **at(server, timeout=1)) == TARGETS


def test_resolv_conf_is_needed_only_without_a_nameserver(server, ask, monkeypatch, tmp_path):
    server.udp = WHOLE
    monkeypatch.setattr(srv, "RESOLV_CONF", tmp_path / "resolv.conf")
    assert ask.targets() == TARGETS
    assert "Set nameserver" in ask.error(nameserver=None)
    srv.RESOLV_CONF.write_text("# none\n")
    assert "names no DNS server" in ask.error(nameserver=None)
    srv.RESOLV_CONF.write_text("search example.com\noptions ndots:15\nnameserver 127.0.0.1\n")
    assert ask.targets(nameserver=None) == TARGETS
    assert {name for _, name in server.asked} == {NAME + "."}


def test_a_service_name_is_completed(server):
    server.udp = WHOLE
    assert dpu_targets("dts-mk55x", NAME.upper() + ".", **at(server)) == TARGETS
    dpu_targets("a", **at(server, namespace="b", port_name="c", cluster_domain="d.example."))
    assert [name for _, name in server.asked] == [NAME + ".", NAME + ".", "_c._tcp.a.b.svc.d.example."]


@pytest.mark.parametrize(
    ("term", "options", "words"),
    [
        ("", {}, "not a DNS name"),
        ("two words", {}, "not a DNS name"),
        ("x" * 64, {}, "not a DNS name"),
        (None, {}, "not text"),
        (NAME, {"timeout": 0}, "timeout"),
        (NAME, {"nameserver_port": 70000}, "nameserver_port"),
        (NAME, {"source": "guess"}, "source"),
        (NAME, {"name_server": "x"}, "no option name_server"),
        ("a.example", {"source": "endpointslice"}, "not the SRV name of a Kubernetes Service"),
    ],
)
def test_bad_input_sends_nothing(server, term, options, words):
    with pytest.raises(AnsibleError, match=words):
        dpu_targets(term, **at(server, **options))
    assert server.asked == []


def test_the_text_false_does_not_allow_an_empty_fleet(server):
    server.udp = reply(status="NXDOMAIN")
    assert "NXDOMAIN" in ByLookup(server).error(allow_empty="false")


def test_a_node_with_neither_client_is_told_what_to_install(server, monkeypatch, tmp_path):
    monkeypatch.setattr(dns_clients, "IMPORT_ERROR", ImportError("No module named 'dns'"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "bind9-dnsutils" in ByDig(server).error()


def test_the_srv_check_waits_for_caches_and_names_the_differences(server):
    server.udp = lambda query: (WHOLE if len(server.asked) > 1 else reply(status="NXDOMAIN"))(query)
    assert ByDig(server).targets(expected_targets=TARGETS) == TARGETS

    expected = [*TARGETS[1:], {"host": f"w9.{DOMAIN}", "port": 30342}]
    message = ByDig(server).error(expected_targets=expected, wait_timeout=0)
    assert f"lacks w9.{DOMAIN}:30342" in message and f"also lists w1.{DOMAIN}:30342" in message
