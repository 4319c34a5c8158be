"""Keeps a server on disk while it is deleted, so that a run that dies does not take the only copy with it."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from pathlib import Path

from ..errors import TelemetryError
from .client import Json


class Backups:
    def __init__(self, folder: str, url: str) -> None:
        self._folder, self._url = Path(folder), url

    def path(self, name: str) -> Path:
        return self._folder / f"server-{hashlib.sha256(f'{self._url} {name}'.encode()).hexdigest()[:16]}.json"

    def save(self, server: Json) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as file:  # mode 0600
                json.dump(server, file, indent=2)
                file.flush()
                os.fsync(file.fileno())
            os.replace(file.name, self.path(server["name"]))
        except OSError as error:
            raise TelemetryError(
                f"{server['name']} was not deleted, since no copy can be kept in {self._folder}: {error.strerror}. "
                "Set backup_dir to a writable folder."
            ) from None

    def load(self, name: str) -> Json | None:
        path = self.path(name)
        if not os.path.exists(path):
            return None
        try:
            server: Json = json.loads(path.read_text())
        except (OSError, ValueError) as error:
            raise TelemetryError(f"The copy of {name} in {path} cannot be read: {error}. Mend or delete it.") from None
        return server

    def discard(self, name: str) -> None:
        if os.path.exists(self.path(name)):
            self.path(name).unlink()
