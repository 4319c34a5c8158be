import json
import re
import shlex

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health import summary
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health.diagnosis.codes import CODES
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health.diagnosis.commands import Commands
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health.diagnosis.diagnose import awaited
from tests.lab.core import ROOT
from tests.unit.health.evidence import UTM, Site

TI = "gpu02:8123"
# In the order of the chain.
BREAKS = {
    "hca_down": lambda site: site.row("gpu02").update(hca_cause="hca_down", hca_fault="Down."),
    "container_stopped": lambda site: site.row("gpu02").update(cause="container_stopped", fault="Exited."),
    "member_missing": lambda site: site.members.pop(f"http://{TI}"),
    "target_down": lambda site: site.spoil("TI", TI, "scrape_error"),
}


@pytest.fixture
def site():
    return Site()


def links(health, name):
    tis = [ti for host in health["hosts"] for ti in host["instances"]]
    return next(each["links"] for each in tis + health["dpus"] if each["name"] == name)


def test_the_reference_lists_every_code_with_its_link():
    rows = re.findall(r"^\| `(\w+)` \| [^|]+ \| `(\w+)` \|", (ROOT / "docs/reference/fault-codes.md").read_text(), re.M)
    assert dict(rows) == {name: code.link for name, code in CODES.items()}


def test_alerts_stand_out_and_leave_the_site_healthy(site):
    site.prometheus["alerts"] = [{"name": "LinkDown", "severity": "critical", "summary": "p0 is down"}]
    found = site.diagnose()
    assert (found.health["verdict"], found.blamed) == ("healthy", {})
    assert links(found.health, "dpu0") == dict.fromkeys(("dpu", "endpoint", "dns", "target", "sample", "netris"), "ok")
    first, *_, last = summary.lines(found.health)
    assert "FABRIC ALERTS FIRING: 1" in first
    assert "p0 is down" in last


@seed(7)
@settings(max_examples=30)
@given(st.sets(st.sampled_from(list(BREAKS)), min_size=1))
def test_only_the_first_broken_link_is_a_fault(codes):
    site = Site()
    for code in codes:
        BREAKS[code](site)
    assert site.causes() == [(next(code for code in BREAKS if code in codes), TI)]
    assert list(site.diagnose().blamed) == ["gpu02"]
    assert (TI in awaited(site.evidence())["monitoring"]["tis"]) == (codes == {"target_down"})


@pytest.mark.parametrize("code", ["hca_down", "container_stopped", "target_down"])
def test_a_paused_ti_is_neither_a_fault_nor_waited_for(site, code):
    BREAKS[code](site)
    site.members[f"http://{TI}"] = "paused"
    assert site.health()["verdict"] == "healthy"
    assert site.health()["hosts"][1]["instances"][0]["state"] == "paused"
    assert TI not in awaited(site.evidence())["monitoring"]["tis"]


def test_without_utm_a_ti_that_may_be_paused_is_unknown(site):
    site.lose_utm()
    site.row("gpu02").update(cause="port_empty", fault="No samples.")
    site.spoil("TI", TI, "no_samples")
    assert site.causes() == [("utm_down", UTM)]
    assert [link for link, state in links(site.health(), TI).items() if state != "ok"] == ["port", "member", "sample"]


def test_utm_is_down_with_its_host(site):
    site.lose_utm()
    site.hosts["gpu01"]["seen"] = {"unreachable": True, "msg": "No route."}
    (fault,) = site.health()["faults"]
    assert (fault["code"], fault["subject"]) == ("host_unreachable", "gpu01")
    assert {UTM, "gpu01:8124", TI} <= set(fault["affects"])


def test_a_utm_that_has_lost_all_members_is_one_fault_for_all_hosts(site):
    site.members.clear()
    (fault,) = site.health()["faults"]
    assert len(fault["affects"]) == 4
    assert shlex.split(fault["command"]) == [
        "ansible-playbook",
        "aifabric.telemetry.managed_telemetry",
        "-i",
        "my inventory",
    ]


def test_a_host_that_failed_earlier_is_a_fault(site):
    site.hosts["gpu02"].update(failed=True, seen={})
    site.failed.append({"name": "gpu02", "chain": "ti"})
    assert site.causes() == [("host_failed", "gpu02")]
    assert set(links(site.health(), TI).values()) == {"unknown"}


@pytest.mark.parametrize(
    "hide",
    [
        lambda site: site.hosts["gpu02"].update(seen={"msg": "Run with become: true."}),
        lambda site: site.hosts["gpu02"].update(instances=[], misrouted="ufm_telemetry_instances is undefined"),
        lambda site: site.members.update({f"http://{TI}": "initializing"}),
        lambda site: site.spoil("DPU", "dpu1", "not_scraped"),
        lambda site: site.prometheus["fresh_tis"].remove(TI),
        lambda site: site.prometheus["rules"].update(pending=["aifabric-fabric"]),
        lambda site: site.prometheus.clear(),
        lambda site: site.dpf.clear(),
        lambda site: site.netris.clear(),
        lambda site: site.dns.pop("targets"),
        lambda site: site.lose_utm(cause=None),
    ],
)
def test_what_was_not_seen_is_never_healthy(site, hide):
    hide(site)
    found = site.diagnose()
    assert (found.health["verdict"], found.health["faults"]) == ("unknown", [])
    assert found.blamed


def test_one_api_server_is_one_fault(site):
    site.dpf = site.prometheus = {"cause": "kubernetes_down", "api_server": "https://api", "msg": "Refused."}
    assert site.causes() == [("kubernetes_down", "dpf")]
    assert TI in site.health()["faults"][0]["affects"]


def test_a_dpu_without_an_endpoint(site):
    site.dpf["targets"].pop()
    assert site.causes() == [("endpoint_missing", "dpu2")]
    site.dpf["conditions"]["dpu2"]["phase"] = "Rebooting"
    site.netris["dpus"][2].update(health="critical", heartbeat="critical")
    assert site.causes() == [("dpu_not_ready", "dpu2")]
    site.dpf["conditions"]["dpu2"]["runs_dts"] = False
    assert site.causes() == [("netris_no_heartbeat", "dpu1@dpu2")]


def test_the_srv_job_loses_its_targets_with_dns(site):
    site.srv = True
    site.dns = {"names": site.dns["names"], "nameserver": "", "cause": "dns_down", "msg": "SERVFAIL."}
    site.spoil("DPU", "dpu0", "no_target")
    assert site.causes() == [("dns_down", "dpf")]


def test_netris_lacks_a_described_dpu(site):
    site.described = [{"name": "dpu0", "dpus": [{}, {}, {"state": "absent"}]}]
    assert site.causes() == [("netris_unregistered", "dpu2@dpu0")]


def test_a_fleet_of_faults_stays_short_and_hides_no_other_kind():
    site = Site(dpus=5000)
    site.prometheus["fresh_dpus"] = ["dpu0"]
    down = {"kind": "DPU", "cause": "scrape_error", "detail": "refused; look"}
    site.prometheus["not_fresh"] = [{**down, "name": f"dpu{number}"} for number in range(1, 5000)]
    site.netris["dpus"][0].update(health="critical", problems=["Too hot."])
    site.described = [{"name": "late", "dpus": [{}]}]
    found = site.diagnose()
    text = "\n".join(summary.lines(found.health))
    assert len(found.health["faults"]) == 5001
    assert "netris_unregistered dpu1@late" in text
    assert "4993 target_down" in text
    assert len(text) < 3000
    assert len(json.dumps(summary.artifact(found.health))) < 10000
    assert len(summary.failure(found.blamed["dpf"])) < 500


def test_commands_keep_text_as_text_and_suit_a_hostlist():
    commands = Commands(["-e", "telemetry_hostlist_file='a b'"], from_hostlist=True)
    assert shlex.split(commands.playbook("site", "gpu01"))[-3:] == [commands.options[1], "--limit", "gpu01,localhost"]
    words = shlex.split(commands.on_host("gpu01", ["docker", "restart", "a; b"]))
    assert words[:4] == ["ansible", "gpu01", "-i", "gpu01,"]
    assert shlex.split(words[-1]) == ["docker", "restart", "a; b"]


def test_a_ti_that_is_expected_by_name_is_asked_for_and_judged(site):
    site.expected_tis = [TI, "other:1", "other:2"]
    assert sorted(awaited(site.evidence())["monitoring"]["tis"])[2:] == [TI, "gpu02:8124", "other:1", "other:2"]
    site.prometheus["fresh_tis"] += ["other:1", "other:2"]
    site.spoil("TI", "other:2", "no_target")
    assert site.causes() == [("target_missing", "other:2")]
    site.expected_tis = ["portless"]
    assert "portless" not in awaited(site.evidence())["monitoring"]["tis"]
    assert [entry["subject"] for entry in site.health()["unknown"]] == ["portless"]


def test_a_netris_without_a_view_of_heartbeats_blames_no_dpu(site):
    site.netris["heartbeats_read"] = False
    for dpu in site.netris["dpus"]:
        dpu.update(health="unknown", heartbeat="unknown")
    health = site.health()
    assert (health["faults"], [entry["subject"] for entry in health["unknown"]]) == ([], ["netris"])
    site.netris["dpus"][0].update(health="critical", problems=["105 C"])
    assert site.causes() == [("netris_unhealthy", "dpu1@dpu0")]
