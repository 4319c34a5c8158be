"""Halves the cost of importing our files from the zip in which Ansible sends a module to a host.

Python's zip importer compiles each file twice: once to run it, and once before that only to learn its name.
"""

from __future__ import annotations

import os
import sys
import zipimport

FOLDER = os.path.dirname(__file__)


class _Importer(zipimport.zipimporter):
    def get_filename(self, fullname: str) -> str:
        """Ansible packs only source files."""
        stem = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(stem, "__init__.py") if self.is_package(fullname) else f"{stem}.py"


def _importer_for(folder: str) -> _Importer:
    if not (folder + os.sep).startswith(FOLDER + os.sep):
        raise ImportError(folder)
    return _Importer(folder)


def compile_once() -> None:
    """Applies to this folder and those below it, and does nothing outside a zip."""
    if isinstance(sys.path_importer_cache.get(FOLDER), zipimport.zipimporter):
        sys.path_hooks.insert(0, _importer_for)
        del sys.path_importer_cache[FOLDER]
