"""The options of this run that the commands in a health report repeat."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ansible import context

from ..module_utils.health.commands import Commands


def commands_like_this_run(variables: Mapping[str, Any], templar: Any) -> Commands:
    path, text = (
        str(templar.template(variables.get(f"telemetry_hostlist_{form}")) or "").strip() for form in ("file", "text")
    )
    options = [] if "awx_job_id" in variables else _files(variables)  # a job's files vanish with it
    options += ["-e", f"telemetry_hostlist_file={path!r}"] if path else []
    options += ["--user", user] if (user := context.CLIARGS.get("remote_user")) else []
    options += ["--become"] if context.CLIARGS.get("become") else []
    return Commands(options, from_hostlist=bool(path or text))


def _files(variables: Mapping[str, Any]) -> list[str]:
    """Of the extra variables, only files are repeated: the others may be secrets."""
    sources = [str(each) for each in variables.get("ansible_inventory_sources") or []]
    options = [word for each in sources if "," in each or os.path.exists(each) for word in ("-i", each)]
    for given in context.CLIARGS.get("extra_vars") or ():
        options += ["-e", given] if given.startswith("@") else []
    return options
