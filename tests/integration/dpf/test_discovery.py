"""The lookup and dts_info against the real API server and CoreDNS."""

import re

import pytest
from ansible.errors import AnsibleError

from tests import modules
from tests.lab.cluster import DNS_ADDRESS, DTS_PORTS
from tests.lab.cluster.api import SERVER, ca_file, kubeconfig, token
from tests.unit.dpf.lookups import dpu_targets

EXPOSED = {"config_ports": DTS_PORTS, "dpu_objects": False}


def once_dns_agrees():
    found = modules.run("dts_info")
    names = [service["srv_name"] for service in found["services"]]
    modules.run("dts_info", srv_names=names, nameserver=DNS_ADDRESS, expected_targets=found["targets"], wait_timeout=10)
    return found


def without_names(targets):
    return [{key: target[key] for key in ("dpu_instance", "host", "port", "address")} for target in targets]


def test_every_source_gives_the_same_targets(dpf, monkeypatch):
    dpf.seed(dpus=40, **EXPOSED)  # too many for a datagram
    dpf.add_deployment("b", key="telemetry", dpus=2, hostnames=False, **EXPOSED)
    found = once_dns_agrees()
    targets, names = without_names(found["targets"]), [service["name"] for service in found["services"]]

    dashed = [dpu["address"].replace(".", "-") for dpu in dpf.dpus("b")]
    assert [target["dpu_instance"] for target in targets] == sorted(dpf.dpu_names("ovn-hbn") + dashed)
    assert {target["address"] for target in targets} == {dpu["address"] for dpu in dpf.dpus()}
    assert all(re.fullmatch(service["slice_pattern"], service["name"]) for service in found["services"])
    assert dpu_targets() == targets
    assert dpu_targets(source="srv", nameserver=DNS_ADDRESS) == targets
    assert dpu_targets(*names, nameserver=DNS_ADDRESS) == targets
    assert dpu_targets(*names, source="endpointslice") == targets
    assert dpu_targets(name="telemetry") == without_names(found["services"][1]["targets"])

    monkeypatch.setenv("KUBECONFIG", str(kubeconfig(dpf.lab, "nobody")))
    monkeypatch.setenv("K8S_AUTH_HOST", SERVER)
    monkeypatch.setenv("K8S_AUTH_API_KEY", token("admin"))
    assert dpu_targets(ssl_ca_cert=str(ca_file(dpf.lab))) == targets


def test_a_fleet_that_dns_cannot_hold(dpf):
    dpf.seed(dpus=600, **EXPOSED)  # every record fits, and not every address
    dpf.add_deployment("b", key="big", dpus=1000, **EXPOSED)
    for key, count in (("dts", 600), ("big", 1000)):
        name = dpf.service_name(key)
        with pytest.raises(AnsibleError, match="truncated"):
            dpu_targets(name, nameserver=DNS_ADDRESS, allow_empty=True)
        given = {"nameserver": DNS_ADDRESS, "kubeconfig": str(kubeconfig(dpf.lab))}
        with pytest.raises(AnsibleError, match="truncated"):
            dpu_targets(name, source="srv", **given)
        assert len({target["address"] for target in dpu_targets(name, **given)}) == count


def test_a_fleet_with_a_closed_service_is_not_passed_off_as_whole(dpf):
    dpf.seed(**EXPOSED)
    dpf.add_deployment("b", key="closed", dpu_objects=False)
    closed = modules.run("dts_info", name="closed")["services"][0]
    assert (closed["exposed"], closed["ready"], closed["port"], closed["targets"]) == (False, False, None, [])

    with pytest.raises(AnsibleError, match=f"not exposed on {closed['name']}"):
        dpu_targets()
    assert len(dpu_targets(allow_empty=True)) == 3
    for options, words in (({"nameserver": DNS_ADDRESS}, "NXDOMAIN"), ({"source": "endpointslice"}, "No Endpoint")):
        with pytest.raises(AnsibleError, match=words):
            dpu_targets(closed["srv_name"], **options)
        assert dpu_targets(closed["srv_name"], allow_empty=True, **options) == []
    with pytest.raises(AnsibleError, match=r"SERVFAIL|REFUSED"):
        dpu_targets("dts", cluster_domain="other.example", nameserver=DNS_ADDRESS, allow_empty=True)
