"""The DPF stand-in is as dangerous as DPF, so that "no node effect" in other tests means something."""

import dns.message
import dns.query
import pytest
import requests

from tests.lab.cluster import DNS_ADDRESS, DTS_PORTS, Dpf
from tests.lab.cluster.api import Api, audit_mark, writes
from tests.lab.core import Lab, eventually

GUIDE_EDIT = {"serviceConfiguration": {"configPorts": DTS_PORTS}}


@pytest.fixture
def dpf():
    dpf = Dpf(Lab.current()).reset().seed()
    yield dpf
    dpf.reset().seed()


def edit(dpf, spec, **query):
    Api(dpf.lab, "admin").patch(dpf.path("DPUServiceConfiguration", "dts"), {"spec": spec}, **query)


def srv_answer(name):
    reply = dns.query.udp(dns.message.make_query(name, "SRV"), DNS_ADDRESS, timeout=2)
    return sorted(record.to_text() for records in reply.answer for record in records)


def test_the_guides_edit_drains_every_host_and_gives_the_guides_srv_answer(dpf):
    old = dpf.service_name()

    edit(dpf, GUIDE_EDIT)
    eventually(lambda: not dpf.get("DPUService", old), "the old revision to go", 10)

    new = dpf.service_name()
    assert [(e["effect"], e["hosts"], e["old"], e["new"]) for e in dpf.node_effects()] == [
        ("drain", ["worker1", "worker2", "worker3"], old, new)
    ]
    domain = f"{new}.dpf-operator-system.svc.cluster.local."
    answer = eventually(lambda: srv_answer(f"_httpserverport._tcp.{domain}"), "SRV records", 10)
    assert answer == [f"0 33 30342 worker{n}-0000-89-00.{domain}" for n in (1, 2, 3)]


@pytest.mark.parametrize(("restored_early", "drains"), [(False, 0), (True, 1)])
def test_turning_the_node_effect_off_helps_only_until_dpf_has_looked(dpf, restored_early, drains):
    old = dpf.service_name()
    dpf.configure(lag=60)

    edit(dpf, {**GUIDE_EDIT, "upgradePolicy": {"applyNodeEffect": False}})
    if not restored_early:
        dpf.settle()
    edit(dpf, {"upgradePolicy": {"applyNodeEffect": True}})
    dpf.settle()

    assert len(dpf.node_effects()) == drains
    assert (dpf.service_name() != old) == restored_early


def test_dts_answers_until_it_is_silenced(dpf):
    edit(dpf, GUIDE_EDIT)
    dpf.settle()
    session = requests.Session()
    session.trust_env = False
    url = "http://198.18.1.2:30342/metrics"

    reply = session.get(url, timeout=5)
    assert 'p0_eth_rx_bytes{source="worker2-0000-89-00"' in reply.text
    assert "Content-Type" not in reply.headers
    dpf.silence("worker2-0000-89-00")
    with pytest.raises(requests.ConnectionError):
        session.get(url, timeout=5)


def test_the_audit_log_tells_writes_from_dry_runs(dpf):
    mark = audit_mark(dpf.lab)

    edit(dpf, GUIDE_EDIT, dryRun="All")
    assert writes(dpf.lab, since=mark) == []
    assert len(writes(dpf.lab, since=mark, dry_run=True)) == 1
    edit(dpf, GUIDE_EDIT)
    assert [write["body"] for write in writes(dpf.lab, since=mark)] == [{"spec": GUIDE_EDIT}]
