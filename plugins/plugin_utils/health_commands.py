"""The options of this run that the commands in a health report repeat."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Mapping
from typing import Any

from ansible import context
from ansible.parsing.splitter import parse_kv

from ..module_utils.health.commands import Commands

# Where things are, which a command cannot do without. Any other variable may be a secret.
PLACES = (
    *("utm_host", "utm_url", "utm_mode", "utm_image", "ufm_telemetry_image", "telemetry_data_root"),
    *("telemetry_docker_host", "telemetry_kubeconfig", "monitoring_prometheus_url", "monitoring_chart"),
)
OF_THIS_RUN = ("telemetry_report_dir", "telemetry_hostlist_file", "health_wait")


def commands_like_this_run(variables: Mapping[str, Any], templar: Any) -> Commands:
    path, text = (
        str(templar.template(variables.get(f"telemetry_hostlist_{form}")) or "").strip() for form in ("file", "text")
    )
    options = [] if "awx_job_id" in variables else _files(variables)  # a job's files vanish with it
    options += ["-e", f"telemetry_hostlist_file={path!r}"] if path else []
    typed = _typed_variables()
    places = {name: value for name, value in typed.items() if name in PLACES and _is_plain(value)}
    options += [word for name, value in places.items() for word in ("-e", f"{name}={value}")]
    options += ["--user", user] if (user := context.CLIARGS.get("remote_user")) else []
    options += ["--become"] if context.CLIARGS.get("become") else []
    return Commands(options, from_hostlist=bool(path or text), left_out=sorted(typed.keys() - {*places, *OF_THIS_RUN}))


def _typed_variables() -> dict[str, Any]:
    typed: dict[str, Any] = {}
    for given in context.CLIARGS.get("extra_vars") or ():
        if given.startswith("{"):
            with contextlib.suppress(ValueError):  # YAML
                typed.update(json.loads(given))
        elif not given.startswith(("@", "[")):
            typed.update(parse_kv(given))
    return {name: value for name, value in typed.items() if name.isidentifier() and name != "_raw_params"}


def _is_plain(value: Any) -> bool:
    """Needs no quotes, and has no room for a URL's login or query."""
    return isinstance(value, str) and bool(re.fullmatch(r"[\w.:/~+\[\]-]+", value))


def _files(variables: Mapping[str, Any]) -> list[str]:
    sources = [str(each) for each in variables.get("ansible_inventory_sources") or []]
    options = [word for each in sources if "," in each or os.path.exists(each) for word in ("-i", each)]
    for given in context.CLIARGS.get("extra_vars") or ():
        options += ["-e", given] if given.startswith("@") else []
    return options
