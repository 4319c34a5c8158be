"""Commands that an operator can paste into a shell on the controller."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Commands:
    """`options` are those of the run that any later command needs too, such as its inventory."""

    options: Sequence[str] = ()
    from_hostlist: bool = False  # the hosts are in no inventory
    left_out: Sequence[str] = ()  # the names of the run's extra variables that `options` lacks

    def playbook(self, name: str, limit: str | None = None, *, variable: str = "") -> str:
        hosts = f"{limit},localhost" if self.from_hostlist and limit != "localhost" else limit
        only = ["--limit", str(hosts)] if limit else []
        own = ["-e", variable] if variable else []
        return shlex.join(["ansible-playbook", f"aifabric.telemetry.{name}", *self.options, *own, *only])

    def on_host(self, host: str, command: Sequence[str]) -> str:
        return self._ad_hoc(host, "-m", "command", "-a", shlex.join(command)) if command else ""

    def ping(self, host: str) -> str:
        return self._ad_hoc(host, "-m", "ping")

    def _ad_hoc(self, host: str, *task: str) -> str:
        listed = ["-i", f"{host},"] if self.from_hostlist and host != "localhost" else []
        return shlex.join(["ansible", host, *listed, *self.options, *task])


def kubectl(namespace: str, *words: str) -> str:
    return shlex.join(["kubectl", "--namespace", namespace, *words])
