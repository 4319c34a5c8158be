"""The dts role through ansible-playbook."""

import json

import yaml

from tests.lab.cluster import DNS_ADDRESS, DTS_PORTS
from tests.lab.cluster.api import SERVER, audit_mark, ca_file, kubeconfig, token, writes
from tests.playbooks import play

# The node's Python has no Kubernetes library. The placeholder's settings must not reach the controller's tasks.
INVENTORY = """
node ansible_connection=local ansible_python_interpreter=/usr/bin/python3
[dpf_clusters]
dpf ansible_connection=local ansible_python_interpreter=/nonexistent ansible_become=true
"""


def entry(name, **task):
    return {"ansible.builtin.include_role": {"name": "aifabric.telemetry.dts", "tasks_from": name}, **task}


def run(tmp_path, tasks, *arguments, **variables):
    (tmp_path / "hosts").write_text(INVENTORY)
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "dpf_clusters", "gather_facts": False, "tasks": tasks}]))
    return play(tmp_path / "play.yml", *arguments, inventory=tmp_path / "hosts", variables=variables)


def test_check_mode_on_a_closed_cluster(dpf, tmp_path, monkeypatch):
    dpf.seed(dpu_objects=False)
    dpf.add_deployment("b", key="full", dpus=950, dpu_objects=False, config_ports=DTS_PORTS)
    mark = audit_mark(dpf.lab)
    monkeypatch.setenv("KUBECONFIG", str(kubeconfig(dpf.lab, "nobody")))
    auth = {"host": SERVER, "api_key": token("admin"), "ca_cert": ca_file(dpf.lab)}
    done = run(tmp_path, [entry("main")], "--check", "--diff", dts_dns_host="node", telemetry_kube_auth=auth)
    assert f"and 947 more. A real run would expose {dpf.service_name()}. No SRV check" in done.output
    assert "has 950 endpoints in one EndpointSlice" in " ".join(done.output.split())
    assert "No host is drained" in done.output and done.hosts("changed") == {"dpf"}
    assert writes(dpf.lab, since=mark) == []


def test_expose_report_and_remove_with_survey_answers(dpf, tmp_path, monkeypatch):
    dpf.seed(dpus=5, dpu_objects=False)
    monkeypatch.setenv("KUBECONFIG", str(kubeconfig(dpf.lab, "nobody")))
    names = "dts_targets | map(attribute='dpu_instance') | list"
    tasks = [
        entry("main", vars={"dts_dns_host": "node"}),
        {"ansible.builtin.set_fact": {"dts_targets": []}},
        entry("info"),
        {"ansible.builtin.assert": {"that": f"{names} == {dpf.dpu_names()}"}},
        entry("remove"),
    ]
    inline = yaml.safe_load(kubeconfig(dpf.lab).read_text())
    answers = {"dts_allow_node_effect": "false", "dts_wait": "yes", "dts_port": "9189", "dts_wait_timeout": "30"}
    answers |= {"dts_kubeconfig": "", "dts_context": " ", "dts_auth": "", "dts_cluster_domain": None}
    done = run(tmp_path, tasks, "-vvv", "--diff", telemetry_kubeconfig=inline, dts_nameserver=DNS_ADDRESS, **answers)

    report = f"DTS has 5 DPU targets: {', '.join(dpf.dpu_names()[:3])} and 2 more. The SRV records of"
    for place in ("node", "the controller"):
        assert f"{report} {dpf.service_name()} agree, seen from {place}." in done.output
    assert inline["users"][0]["user"]["token"] not in done.output
    assert "PluginLoader" not in done.output  # as it is when the lookup copies a lazy mapping
    assert "dpf: DPUServiceConfiguration" in done.output  # not masked for being in the kubeconfig
    assert dpf.node_effects() == [] and "configPorts" not in dpf.services()[0]["spec"]
