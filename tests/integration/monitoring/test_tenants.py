"""The tenants' mapping on a real API server and Prometheus, beside a stack that is not ours."""

from tests.integration.monitoring.existing_stacks import DPF, Cluster
from tests.lab import inventory
from tests.lab.cluster import DTS_PORTS, Dpf
from tests.modules import run
from tests.playbooks import play

RULES = f"/apis/monitoring.coreos.com/v1/namespaces/{DPF}/prometheusrules"
PLAY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - include_role: {name: aifabric.telemetry.monitoring, tasks_from: tenants}
      vars:
        monitoring_tenant_vfs:
          - {dpu: dpu1@a, serial_number: SYNTHETIC198X18X1X1, interface: pf0vf0, vnet: "1", tenant: red}
          - {dpu: dpu1@b, management_address: 198.18.1.2/24, interface: pf0vf1, vnet: "1", tenant: red}
          - {dpu: dpu1@lost, serial_number: other, interface: pf0vf0, vnet: "1", tenant: red}
"""


def test_mappings_are_loaded_kept_apart_and_removed(lab, monitoring, login, tmp_path):
    def held():
        return [name for obj in monitoring.api.list(RULES) if "-tenants-" in (name := obj["metadata"]["name"])]

    cluster = Cluster(monitoring.api, tmp_path)
    cluster.like_dpf()
    dpf = Dpf(lab).reset().seed(config_ports=DTS_PORTS)
    (tmp_path / "play.yml").write_text(PLAY)
    names = [f"worker{n}-0000-89-00" for n in range(2000)]
    dpus = [{"serial_number": name, "dpu_instances": [name]} for name in names]
    vfs = [
        {
            "dpu": name,
            "serial_number": name,
            "interface": f"pf0vf{vf}",
            "tenant": 'a "{{ b',
            "vnet": f"v{(n + vf) % 50}",
        }
        for n, name in enumerate(names)
        for vf in range(16)
    ]
    large = {**login, "source": "large", "dpus": dpus, "vfs": vfs, "wait_timeout": 60}
    try:
        output = play(tmp_path / "play.yml", inventory=inventory.write(lab, tmp_path / "hosts", fabric=False)).output
        assert "dpu1@lost" in output
        assert "rules-tenants" in output
        small = held()
        assert len(small) == 1
        mapping = str(monitoring.api.get(f"{RULES}/{small[0]}")["spec"])
        assert ("pf0vf0" in mapping, "pf0vf1" in mapping, "lost" in mapping) == (True, True, False)

        assert run("monitoring_tenants", check=True, **large)["changed"]
        assert held() == small
        assert run("monitoring_tenants", **large)["vf_count"] == 32_000
        assert len(held()) > 2
        run("monitoring_content", **login, rules={})
        assert not run("monitoring_tenants", **large)["changed"]
        assert run("monitoring_tenants", **{**large, "vfs": []})["changed"]
        assert held() == small

        run("monitoring_content", **login, state="absent")
        assert held() == []
    finally:
        cluster.clear()
        dpf.reset().seed()
