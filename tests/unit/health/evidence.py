"""Synthetic evidence of a healthy site, for tests to break."""

from ansible_collections.aifabric.telemetry.plugins.module_utils.health.commands import Commands
from ansible_collections.aifabric.telemetry.plugins.module_utils.health.diagnosis import diagnose

UTM = "http://gpu01:8888"
SRV = "_httpserverport._tcp.dts-abcde.dpf.svc.cluster.local"
COVERAGE = {"verdict": "full", "reason": "All.", "running_instances": 4, "collected_ports": 8, "enabled_ports": 8}


def host(name):
    ports = {8123: "mlx5_0", 8124: "mlx5_1"}
    sound = dict.fromkeys(("cause", "fault", "hca_cause", "hca_fault"))
    rows = [
        {"port": p, "hca": hca, **sound, "restart_command": ["docker", "restart", f"ti-{p}"]}
        for p, hca in ports.items()
    ]
    tis = [{"port": p, "hca": hca, "target": f"{name}:{p}", "member": f"http://{name}:{p}"} for p, hca in ports.items()]
    way = {"utm": UTM, "misrouted": "", "prometheus": "monitoring", "has_stack": True}
    return {"name": name, "machine": name, "failed": False, "seen": {"instances": rows}, "instances": tis, **way}


class Site:
    def __init__(self, dpus=3):
        self.hosts = {name: host(name) for name in ("gpu01", "gpu02")}
        tis = [ti for each in self.hosts.values() for ti in each["instances"]]
        names = [f"dpu{number}" for number in range(dpus)]
        targets = [{"dpu_instance": name, "dpu": name, "host": f"{name}.dts", "port": 9100} for name in names]
        service = {"name": "dts-abcde", "namespace": "dpf", "current": True, "exposed": True, "srv_name": SRV}
        self.members = {ti["member"]: "running" for ti in tis}
        self.utm = {"url": UTM, "owner": "gpu01", "host": "gpu01", "ours": True, "members": self.members}
        self.utm["seen"] = {"coverage": COVERAGE}
        self.dpf = {
            "services": [{**service, "targets": targets}],
            "targets": targets,
            "dpus": [{"name": name, "serial_number": f"SN-{name}", "addresses": []} for name in names],
            "conditions": {name: {"phase": "Ready", "host_node": "worker", "runs_dts": True} for name in names},
        }
        self.dns = {"names": [SRV], "nameserver": "192.0.2.53", "targets": list(targets)}
        self.prometheus = {
            "fresh_tis": [ti["target"] for ti in tis],
            "fresh_dpus": list(names),
            "not_fresh": [],
            "job_sizes": {"ufm-telemetry": len(tis), "dts-metrics": dpus},
            "rules": {"loaded": ["aifabric-fabric"], "missing": [], "failing": [], "pending": []},
            "alerts": [],
        }
        sound = {"health": "ok", "heartbeat": "ok", "problems": [], "management_address": None}
        self.netris = {"dpus": [{"name": f"dpu1@{n}", "server": n, "serial_number": f"sn-{n}", **sound} for n in names]}
        self.described, self.failed, self.expected_tis, self.srv = [], [], [], False

    def row(self, name, index=0):
        return self.hosts[name]["seen"]["instances"][index]

    def spoil(self, kind, name, cause):
        self.prometheus[f"fresh_{kind.lower()}s"].remove(name)
        self.prometheus["not_fresh"].append({"kind": kind, "name": name, "cause": cause, "detail": f"{cause}; look"})

    def lose_utm(self, cause="utm_down"):
        self.utm.update(members=None, seen={"cause": cause, "msg": "No answer."})

    def evidence(self):
        stack = {"name": "monitoring", "owner": "monitoring", "namespace": "stack", "srv": self.srv}
        return {
            "hosts": list(self.hosts.values()),
            "utms": [self.utm],
            "clusters": [
                {"name": "dpf", "namespace": "dpf", "seen": self.dpf, "dns": self.dns, "prometheus": "monitoring"}
            ],
            "prometheuses": [{**stack, "seen": self.prometheus, "expected_tis": self.expected_tis}],
            "netris": [{"name": "netris", "servers": self.described, "seen": self.netris}],
            "failed": self.failed,
        }

    def diagnose(self):
        return diagnose(self.evidence(), Commands(["-i", "my inventory"]), "2026-01-01T00:00:00Z")

    def health(self):
        return self.diagnose().health

    def causes(self):
        return [(fault["code"], fault["subject"]) for fault in self.health()["faults"]]
