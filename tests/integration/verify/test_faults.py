"""For each fault, `verify` names that one and no other, and calls unknown only what the fault hides."""

import contextlib
import json
from itertools import product

from tests.integration.verify.site import DPU_LINKS, DPUS, TI_LINKS, TIS
from tests.lab import faults
from tests.lab.hosts.host import DATA_ROOT
from tests.lab.inventory import UTM_URL

FROM_PROMETHEUS = ("target", "sample")
ON_GPU02 = ["gpu02:8123", "gpu02:8124"]
DPU = DPUS[1]
RULE = "AifabricLinkDown"
MAX_AGE = 8


def the_fault(report, code, *subjects):
    """The only fault, which has this code and one of these subjects, and ends the run."""
    assert report.causes() in [[(code, subject)] for subject in subjects]
    assert report.health["verdict"] == "faults"
    assert report.run.code != 0
    (fault,) = report.health["faults"]
    assert fault["detail"]
    assert fault["remedy"]
    assert fault["subject"] in report.run.output.rpartition("TASK [")[2], "the summary comes last"
    return fault


def assert_broken(report, code, subject, link, names=None):
    """One link of these TIs or DPUs is broken. Those before it are sound, and so is everything else."""
    fault, names = the_fault(report, code, subject), names or [subject]
    assert (fault["link"], sorted(fault["affects"])) == (link, names)
    assert sorted(report.chains) == TIS + DPUS
    assert report.links("fault") == set(product(names, [link]))
    order = TI_LINKS if names[0] in TIS else DPU_LINKS
    after = set(product(names, order[order.index(link) + 1 :]))
    assert report.links("unknown") | report.links("paused") <= after
    assert {name for unknown in report.health["unknown"] for name in unknown["affects"]} <= set(names)
    return fault


def assert_hidden(report, names, links):
    """These links could not be checked, the report says so, and all others are sound."""
    assert sorted(report.chains) == TIS + DPUS
    assert report.links("unknown") == set(product(names, links))
    assert report.links("fault") == set()
    assert bool(report.health["unknown"]) == bool(names)


# TIs.


def test_hca_down(site):
    with faults.hca_state(site.gpu02, "mlx5_1", "down"):
        fault = assert_broken(site.verify(), "hca_down", "gpu02:8124", "hca")
    assert "mlx5_1" in fault["detail"]


def test_host_cut_off(site):
    with faults.cut_off(site.gpu02):
        faults.await_target(site.lab, "gpu02:8124", "down")
        report = site.verify()
    assert sorted(the_fault(report, "host_unreachable", "gpu02")["affects"]) == ON_GPU02
    assert_hidden(report, ON_GPU02, TI_LINKS)


def test_engine_stopped(site):
    with faults.engine_stopped(site.gpu02):
        faults.await_target(site.lab, "gpu02:8124", "down")
        assert_broken(site.verify(), "engine_down", "gpu02", "container", ON_GPU02)


def test_container_stopped(site):
    with faults.container_stopped(site.gpu02, 8124):
        faults.await_target(site.lab, "gpu02:8124", "down")
        assert_broken(site.verify(), "container_stopped", "gpu02:8124", "container")


def test_container_missing_and_the_command_mends_it(site):
    with faults.container_missing(site.gpu03, 8123):
        try:
            fault = assert_broken(site.verify(), "container_missing", "gpu03:8123", "container")
            site.paste(fault["command"])
        except Exception:
            site.run("managed_telemetry")  # for the tests that follow
            raise
        site.await_healthy()


def test_port_silent(site):
    with faults.port_silent(site.gpu03, 8123):
        faults.await_target(site.lab, "gpu03:8123", "down")
        assert_broken(site.verify(), "port_silent", "gpu03:8123", "port")


def test_member_missing(site):
    with faults.member_missing(site.gpu02, 8123):
        assert_broken(site.verify(), "member_missing", "gpu02:8123", "member")


def test_a_pause_that_a_killed_run_left_and_a_full_disk_fail_their_own_hosts(site):
    record = site.gpu03.path(f"{DATA_ROOT}/utm-intents.json")
    data = f"{DATA_ROOT}/ti/8124/data"
    with contextlib.ExitStack() as stack:
        site.gpu02.run(["mount", "-t", "tmpfs", "none", data])
        stack.callback(site.gpu02.run, ["umount", "--lazy", data])
        stack.enter_context(faults.disk_full(site.gpu02, data))
        stack.enter_context(faults.paused(site.gpu03, 8123))
        record.write_text(json.dumps({"format": 1, "intents": {"8123": "running"}}))
        stack.callback(record.unlink)
        report = site.verify("--limit", "gpu02,gpu03", file="health-gpu02.json")
    assert sorted(report.causes()) == [("disk_full", "gpu02"), ("left_paused", "gpu03:8123")]
    assert report.run.hosts("failed") == {"gpu02", "gpu03"}
    assert "PARTIAL RUN. FAULTS" in report.run.output


def test_utm_down_and_the_command_mends_it(site):
    with faults.utm_down(site.gpu01):
        report = site.verify()
        fault = the_fault(report, "utm_down", UTM_URL)
        assert_hidden(report, TIS, ["member"])
        site.paste(fault["command"])
        site.await_healthy(seconds=15)


def test_target_missing(site):
    with faults.target_missing(site.lab, "gpu02:8124"):
        assert_broken(site.verify(), "target_missing", "gpu02:8124", "target")


def test_scrape_blocked(site):
    with faults.firewalled(site.gpu03, 8123):
        faults.await_target(site.lab, "gpu03:8123", "down")
        assert_broken(site.verify(), "target_down", "gpu03:8123", "target")


def test_stale_samples_and_the_command_mends_them(site):
    with faults.sampling_stopped(site.gpu02, 8123):
        faults.await_stale(site.lab, "gpu02:8123", MAX_AGE)
        fault = assert_broken(site.verify(monitoring_max_age=MAX_AGE), "sample_stale", "gpu02:8123", "sample")
        site.paste(fault["command"])
        site.await_healthy(seconds=15)


# DPUs.


def test_dpu_not_ready(site):
    with faults.dpu_not_ready(site.lab, DPU):
        assert_broken(site.verify(), "dpu_not_ready", DPU, "dpu")


def test_endpoint_missing(site):
    with faults.endpoint_missing(site.lab, DPU):
        assert_broken(site.verify(), "endpoint_missing", DPU, "endpoint")


def test_dts_silent(site):
    with faults.dts_silent(site.lab, DPU):
        assert_broken(site.verify(), "target_down", DPU, "target")


def test_dts_unexposed(site):
    with faults.dts_unexposed(site.lab):
        assert_broken(site.verify(), "dts_not_exposed", "dpf", "endpoint", DPUS)


def test_dns_down(site):
    with faults.dns_down(site.lab):
        report = site.verify()
    the_fault(report, "dns_down", "dpf")
    assert_hidden(report, DPUS, ["dns"])


# Prometheus and its rules.


def test_rules_missing(site):
    with faults.rules_missing(site.lab, RULE):
        report = site.verify()
    the_fault(report, "rules_missing", "monitoring")
    assert_hidden(report, [], [])


def test_rule_failing(site):
    with faults.rule_failing(site.lab, RULE):
        report = site.verify()
    fault = the_fault(report, "rules_failing", "monitoring")
    assert RULE in fault["detail"]
    assert "same labelset" in fault["detail"]
    assert_hidden(report, [], [])


def test_prometheus_down(site):
    with faults.prometheus_down(site.lab):
        report = site.verify()
    the_fault(report, "prometheus_down", "monitoring")
    assert_hidden(report, TIS + DPUS, FROM_PROMETHEUS)
    assert "rules" in {unknown["chain"] for unknown in report.health["unknown"]}


def test_api_server_down(site):
    """It is one fault, though two placeholders stand for the cluster and Prometheus is reached through it."""
    with faults.api_server_down(site.lab):
        report = site.verify()
    the_fault(report, "kubernetes_down", "dpf", "monitoring")
    assert {(name, link) for name, link in report.links("unknown") if name in TIS} == set(product(TIS, FROM_PROMETHEUS))
    assert report.links("fault") == set()
    assert {"dpu", "rules"} <= {unknown["chain"] for unknown in report.health["unknown"]}
    assert "ok" not in {dpu["state"] for dpu in report.health["dpus"]}


# Netris.


def test_netris_heartbeat(site):
    site.netris.controller.set_heartbeat("dpu1@worker2", "critical")
    try:
        report = site.verify()
    finally:
        site.netris.controller.set_heartbeat("dpu1@worker2", "ok")
    the_fault(report, "netris_no_heartbeat", "dpu1@worker2")
    assert report.links("fault") == {(DPU, "netris")}
    assert report.links("unknown") == set()


def test_netris_down(site):
    with site.netris.down():
        report = site.verify()
    the_fault(report, "netris_down", "netris")
    assert_hidden(report, DPUS, ["netris"])
