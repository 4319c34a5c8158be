"""Reads an engine over its Unix socket. Importing the SDK costs more than all else in a run that changes nothing."""

from __future__ import annotations

import contextlib
import http.client
import json
import socket
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from ..errors import Unreachable
from ..waiting import within

MAX_REPLY = 64 * 2**20
CHUNK = 2**16
FAILURES = (OSError, http.client.HTTPException, Unreachable)


class Refusal(Exception):
    """An error status, with the attributes of the SDK's APIError."""

    def __init__(self, status_code: int, body: bytes) -> None:
        self.status_code = status_code
        try:
            self.explanation = str(json.loads(body)["message"])
        except (ValueError, LookupError, TypeError, RecursionError):
            self.explanation = " ".join(body[:200].decode(errors="replace").split()) or f"HTTP {status_code}"
        super().__init__(self.explanation)


class SocketReader:
    """The SDK's reading calls that we use, with its arguments and results. Raises Refusal or FAILURES."""

    def __init__(self, path: str, timeout: float) -> None:
        self._path = path
        self._timeout = timeout
        self._prefix = ""

    def version(self) -> Any:
        """Later calls ask for the engine's own version of the API, as the SDK's do."""
        found = self._get("/version")
        if not isinstance(found, dict) or not {"ApiVersion", "Arch"} <= found.keys():
            raise Unreachable("its reply is not an engine's")
        self._prefix = f"/v{found['ApiVersion']}"
        return found

    def info(self) -> Any:
        return self._get("/info")

    def containers(self, *, all: bool, filters: Mapping[str, str] | None = None) -> Any:
        return self._get("/containers/json", filters, all=int(all))

    def images(self, name: str | None = None) -> Any:
        return self._get("/images/json", {"reference": name} if name else None)

    def inspect_container(self, container: str) -> Any:
        return self._get(f"/containers/{container}/json")

    def inspect_image(self, image: str) -> Any:
        return self._get(f"/images/{image}/json")

    def _get(self, path: str, filters: Mapping[str, str] | None = None, **query: object) -> Any:
        if filters:
            query["filters"] = json.dumps({key: [value] for key, value in filters.items()})
        target = quote(self._prefix + path, safe="/:") + (f"?{urlencode(query)}" if query else "")
        status, body = within(self._timeout, lambda: self._exchange(target), late="timed out")
        if not 200 <= status < 300:
            raise Refusal(status, body)
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(body)
        raise Unreachable("its reply is not JSON, or is cut short")

    def _exchange(self, target: str) -> tuple[int, bytes]:
        with contextlib.closing(http.client.HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(self._timeout)
            connection.sock.connect(self._path)
            connection.request("GET", target)
            with connection.getresponse() as reply:
                body = bytearray()
                while chunk := reply.read(CHUNK):
                    body += chunk
                    if len(body) > MAX_REPLY:
                        raise Unreachable(f"its reply is larger than {MAX_REPLY >> 20} MiB")
                return reply.status, bytes(body)
