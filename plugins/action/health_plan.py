from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.health.diagnosis.diagnose import PLOTS, awaited
from ..plugin_utils.health.evidence import Evidence, Json

OPTIONS = {"whole_play": {"type": "bool", "default": False}, "questions": {"type": "bool", "default": False}}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Json:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(OPTIONS)
        evidence = Evidence(task_vars or {}, self._templar, whole_play=options["whole_play"]).collect()
        askers = {each["owner"]: each["name"] for each in evidence["prometheuses"]}
        result = {"changed": False, "utm": [utm["asker"] for utm in evidence["utms"]], "prometheus": list(askers)}
        if options["questions"]:
            names, plots = awaited(evidence), {title: query for title, (_, _, query) in PLOTS.items()}
            result["questions"] = {host: {**names[name], "plots": plots} for host, name in askers.items()}
        return result
