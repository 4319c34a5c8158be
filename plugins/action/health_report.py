from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import TelemetryError
from ..plugin_utils.health import files as health_files
from ..plugin_utils.health import summary
from ..plugin_utils.health.diagnosis.diagnose import diagnose
from ..plugin_utils.health.diagnosis.scope import Scope
from ..plugin_utils.health.diagnosis.ti_chain import MAX_AGE
from ..plugin_utils.health.evidence import Evidence, Json
from ..plugin_utils.health.run_commands import commands_like_this_run
from ..plugin_utils.summary.places import places
from ..plugin_utils.summary.run import Run

OPTIONS = {
    "whole_play": {"type": "bool", "default": False},
    "required": {"type": "bool", "default": False},
    "max_age": {"type": "int", "default": MAX_AGE},
    "dest": {"type": "str", "default": ""},
}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Json:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(OPTIONS)
        variables = task_vars or {}
        evidence = Evidence(variables, self._templar, whole_play=options["whole_play"]).collect()
        evidence["run"]["max_age"] = options["max_age"]
        if not any(found for name, found in evidence.items() if name != "run"):
            said = "This run has nothing to verify."
            fails = options["required"] and not Scope(evidence).is_partial
            nothing = {str(variables["inventory_hostname"]): f"UNKNOWN: {said} No host lists a TI."} if fails else {}
            return {"changed": False, "summary": [said], "failures": nothing, "stats": {}}
        commands = commands_like_this_run(variables, self._templar)
        found = diagnose(evidence, commands, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
        lines = summary.lines(found.health)
        if commands.left_out and any(fault["command"].startswith("ansible") for fault in found.health["faults"]):
            lines.append(f"Give those commands this run's other variables too: {', '.join(commands.left_out)}.")
        failures = {host: summary.failure(entries) for host, entries in found.blamed.items()}
        hosts = [str(name) for name in variables["ansible_play_hosts_all"]]
        run = Run(variables["hostvars"], variables["groups"], hosts, variables["ansible_play_hosts"], check_mode=False)
        found.health["places"] = places(run)
        if dest := (options["dest"] or "").strip():
            try:
                files = health_files.write(Path(os.path.abspath(os.path.expanduser(dest))), found.health, hosts)
                lines.append(f"Report: {' and '.join(files)}")
            except (TelemetryError, OSError) as error:
                lines.append(f"The report was not written: {error}")
                failures.setdefault(str(variables["inventory_hostname"]), lines[-1])
        lines += found.health["places"]
        return {"changed": False, "summary": lines, "failures": failures, "stats": _stats(found.health, hosts)}


def _stats(health: Json, hosts: list[str]) -> Json:
    """AWX merges the artifacts of slices by their top keys, and the last wins. The other two keys outlast that."""
    brief = summary.artifact(health)
    own = {
        f"telemetry_health_{health_files.part_name(hosts)}": {
            name: brief[name] for name in ("verdict", "headline", "counts")
        }
    }
    return {
        "telemetry_health": brief,
        **own,
        **({} if health["verdict"] == "healthy" else {"telemetry_unhealthy": True}),
    }
