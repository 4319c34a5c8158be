"""Reads a folder of rule templates, their parameters and dashboards."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import TelemetryError, require_library
from .parameters import Parameter

try:
    import yaml
except ImportError as error:
    YAML_ERROR: ImportError | None = error
else:
    YAML_ERROR = None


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

    def dashboards(self) -> dict[str, str]:
        return {path.stem: path.read_text("utf-8") for path in sorted(self.root.glob("dashboards/*.json"))}


def read_yaml(path: Path) -> Any:
    require_library("PyYAML", YAML_ERROR)
    with path.open(encoding="utf-8") as stream:
        return yaml.load(stream, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
