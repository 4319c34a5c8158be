"""Where the controller finds the built rules and dashboards."""

from __future__ import annotations

from pathlib import Path

from ...module_utils.monitoring.library import Library

LIBRARY = Library(Path(__file__).parents[3] / "roles" / "monitoring" / "files")
