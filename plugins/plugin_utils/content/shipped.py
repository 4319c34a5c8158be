"""Where the controller finds the shipped rules and dashboards."""

from __future__ import annotations

from pathlib import Path

from .library import Library

LIBRARY = Library(Path(__file__).parents[3] / "roles" / "monitoring" / "files")
