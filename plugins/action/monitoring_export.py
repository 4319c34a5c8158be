from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import InvalidInput, TelemetryError
from ..module_utils.kube import Json
from ..module_utils.monitoring import bundle, exported, ti_targets
from ..module_utils.monitoring.scrape_jobs import TI_JOB, Job
from ..modules.monitoring_content import HOST
from ..plugin_utils import static_targets
from ..plugin_utils.export_folder import Files, Folder
from ..plugin_utils.shipped import LIBRARY

OPTIONS: dict[str, Any] = {
    **bundle.OPTIONS,
    "dest": {"type": "str", "required": True},
    "targets": {"type": "dict", "default": {}},
    "prometheus_version": {"type": "int", "choices": [2, 3], "default": 2},
    "ti_hosts": {"type": "list", "elements": "dict", "default": [], "options": HOST},
    "ti_scrape_interval": {"type": "int", "default": 30},
    "ti_scrape_timeout": {"type": "int"},
    "ti_metrics_path": {"type": "str", "default": "/metrics"},
}


def export(options: Json, *, check_mode: bool) -> Json:
    faults = [] if options["dest"].strip() else ["No folder is named. Give one with -e monitoring_export_dir=DIR."]

    def checked(make: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return make(*arguments, **keywords)
        except InvalidInput as error:
            return faults.append(str(error))

    interval = options["ti_scrape_interval"]
    chosen = checked(bundle.assemble, LIBRARY, options)
    scrapes = exported.Scrapes(
        checked(Job, TI_JOB, interval, options["ti_scrape_timeout"] or min(interval, 25), options["ti_metrics_path"]),
        checked(ti_targets.entries_by_host, options["ti_hosts"] or [], allow_loopback=True),
        checked(static_targets.parse, options["targets"] or {}),
        options["prometheus_version"],
    )
    if faults:
        raise InvalidInput(" ".join(faults))
    content = exported.content_files(chosen)

    def wanted(earlier: Files) -> Files:
        return {**content, exported.SCRAPE_FILE: scrapes.text(earlier.get(exported.SCRAPE_FILE))}

    root = Path(options["dest"].strip()).expanduser().absolute()
    files, changes = Folder(root).sync(wanted, check_mode=check_mode)
    diff = [
        {
            **dict.fromkeys(("before_header", "after_header"), str(root / change.name)),
            "before": change.before or "",
            "after": change.after or "",
        }
        for change in changes
    ]
    removed = [change.name for change in changes if change.after is None]
    result = {"changed": bool(changes), "dest": str(root), "files": files, "removed": removed}
    return {**result, "diff": diff, "warnings": scrapes.warnings() + chosen.warnings(scrapes.intervals())}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(OPTIONS)
        try:
            result = export(options, check_mode=self._task.check_mode)
        except TelemetryError as error:
            return {**error.result, "failed": True, "msg": str(error)}
        for warning in result.pop("warnings"):
            self._display.warning(warning)
        if not self._task.diff:
            del result["diff"]
        return result
