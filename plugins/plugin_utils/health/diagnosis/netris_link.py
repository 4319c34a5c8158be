"""What Netris says of each DPU, and which of DPF's DPUs that is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .commands import Commands
from .findings import UNKNOWN, Json, Step, broken, unchecked


class NetrisLink:
    def __init__(self, controllers: Sequence[Json], commands: Commands) -> None:
        self._commands = commands
        self._controllers = controllers
        self._silent = [each["name"] for each in controllers if "dpus" not in each["seen"]]
        self._blind = {each["name"] for each in controllers if each["seen"].get("heartbeats_read") is False}
        self._left = {
            (each["name"], dpu["name"]): dpu for each in controllers for dpu in each["seen"].get("dpus") or []
        }
        self._by_mark = {
            mark.lower(): key
            for key, dpu in self._left.items()
            for mark in (dpu["management_address"], dpu["serial_number"])
            if mark
        }

    def take(self, dpu: Json) -> list[Step]:
        """The link of one of DPF's DPUs. There is none where Netris does not manage it."""
        for mark in filter(None, (dpu["serial_number"], *dpu["addresses"])):
            key = self._by_mark.get(mark.lower())
            if key and key in self._left:
                return [self._judge(key[0], self._left.pop(key))]
        return unchecked(["netris"], self._silent[0], "Netris could not be asked.") if self._silent else []

    def rest(self) -> Iterator[tuple[str, str, Step]]:
        """The name, server and link of each DPU that was not taken, or that Netris lacks."""
        for (owner, name), dpu in self._left.items():
            yield name, dpu["server"], self._judge(owner, dpu)
        register = self._commands.playbook("netris_dpus")
        for controller in self._controllers:
            if controller["name"] not in self._silent:
                registered = {dpu["name"] for dpu in controller["seen"]["dpus"]}
                for name, server in _described(controller["servers"]):
                    if name not in registered:
                        detail = f"{name} is not registered."
                        yield name, server, broken("netris_unregistered", detail, register, owner=controller["name"])

    def _judge(self, owner: str, dpu: Json) -> Step:
        if owner in self._blind and dpu["health"] == UNKNOWN:
            return Step("netris", UNKNOWN, detail="This Netris has no view of heartbeats.", subject=owner, owner=owner)
        detail = f"{dpu['name']} is {dpu['health']}: {' '.join(dpu['problems'])}"
        if dpu["health"] == "ok":
            return Step("netris")
        if dpu["heartbeat"] == "ok" and dpu["health"] == UNKNOWN:
            return Step("netris", UNKNOWN, detail=detail, subject=dpu["name"], owner=owner)
        code = "netris_unhealthy" if dpu["heartbeat"] == "ok" or owner in self._blind else "netris_no_heartbeat"
        return broken(code, detail, subject=dpu["name"], owner=owner)


def _described(servers: Sequence[Json]) -> Iterator[tuple[str, str]]:
    for server in servers:
        for number, dpu in enumerate(server.get("dpus") or [], 1):
            if dpu.get("state") != "absent":
                yield f"dpu{dpu.get('index') or number}@{server['name']}", server["name"]
