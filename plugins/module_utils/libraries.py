"""Libraries whose import costs more than many of our calls, and which some of those calls never use."""

from __future__ import annotations

import importlib
from typing import Any

from .errors import require_library


class LazyLibrary:
    """Stands for a module, and imports it at first use. A missing one fails there, with its remedy."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):  # asked by introspection, which is no use of the library
            raise AttributeError(attribute)
        try:
            library = importlib.import_module(self._name)
        except ImportError as error:
            require_library(self._name, error)
        return getattr(library, attribute)
