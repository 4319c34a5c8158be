"""Reads a folder of rule templates, their parameters and descriptions, and dashboards."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils.errors import TelemetryError
from ...module_utils.monitoring.yaml_text import load_yaml
from .parameters import Parameter


@dataclass(frozen=True)
class Library:
    root: Path

    def parameters(self) -> dict[str, Parameter]:
        declared: dict[str, Parameter] = {}
        for path in sorted(self.root.glob("parameters/*.yml")):
            for name, fields in (read_yaml(path) or {}).items():
                if name in declared:
                    raise TelemetryError(f"{path} declares {name}, as another file does. Rename one of the two.")
                declared[name] = Parameter(**fields)
        return declared

    def rule_names(self) -> list[str]:
        return sorted(path.stem for path in self.root.glob("rules/*.yml"))

    def rule_file(self, name: str) -> Any:
        return read_yaml(self.root / "rules" / f"{name}.yml")

    def rules(self, name: str) -> list[dict[str, Any]]:
        return [rule for group in self.rule_file(name)["groups"] for rule in group["rules"]]

    def description(self, name: str) -> Any:
        """What the alerts and recorded metrics of one rule file mean."""
        return read_yaml(self.root / "descriptions" / f"{name}.yml")

    def dashboards(self) -> dict[str, str]:
        return {path.stem: path.read_text("utf-8") for path in sorted(self.root.glob("dashboards/*.json"))}


def read_yaml(path: Path) -> Any:
    try:
        return load_yaml(path.read_text("utf-8"))
    except ValueError as error:
        raise TelemetryError(f"{path} is not YAML: {error}") from None
