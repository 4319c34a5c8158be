"""The two dashboard lists."""

ABSENT = object()
CHECKED = "2026-10-01T12:00:00.000Z"


class Health:
    def __init__(self, hardware):
        self._hardware = hardware
        self.heartbeats, self.checks = {}, {}

    def start_agent(self, name):
        self.heartbeats[name] = "ok"
        self.set_checks(name, ok=1)

    def forget(self, name):
        self.heartbeats.pop(name, None)
        self.checks.pop(name, None)

    def set_heartbeat(self, name, status):
        self.heartbeats[name] = status

    def set_checks(self, name, checks=(), **counts):
        if checks is not ABSENT:
            checks = [*checks, *(status for status, count in counts.items() for _ in range(count))]
            checks = [_check(name, number, check) for number, check in enumerate(checks, 1)]
        self.checks[name] = checks

    def heartbeat_rows(self):
        return [
            {"id": node["id"], "name": name, "site": node["site"], "healthMonitoring": _heartbeat(status)}
            for name, node in self._devices()
            if (status := self.heartbeats.get(name)) is not ABSENT
        ]

    def check_rows(self):
        return [
            {"id": node["id"], "name": name, "site_id": site["id"], "site_name": site["name"], "checks": checks}
            for name, node in self._devices()
            for site in [node["site"]]
            if (checks := self.checks.get(name, ABSENT)) is not ABSENT
        ]

    def _devices(self):
        """A server's DPUs share its id."""
        for node in self._hardware.nodes.values():
            if node["type"] == "switch":
                yield node["name"], node
            for dpu in node["dpus"] or []:
                yield f"dpu{dpu['index']}@{node['name']}", node


def _heartbeat(status):
    return status and {"check_name": "health_monitoring", "port_status": status, "last_check_time": CHECKED}


def _check(name, number, check):
    given = {"status": check} if isinstance(check, str) else check
    return {
        "check_name": f"check_{number}",
        "hw_name": name,
        "hw_type": "standin",
        "severity": given.get("status"),
        "message": f"check {number} is {given.get('status')}",
        "port": "",
        "last_check_time": CHECKED,
        **given,
    }
