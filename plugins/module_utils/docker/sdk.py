"""Clients of the Docker SDK, with limits on the engine's replies.

The SDK is slow to import, and neither the controller nor a bring-up host has it, so it is imported at first use.
"""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any

from ..errors import TelemetryError, Unreachable
from ..waiting import within

MAX_REPLY = 64 * 2**20
CHUNK = 2**16
NOT_JSON = "its reply is not JSON, or is cut short"


def load() -> tuple[Any, Any]:
    """The SDK's error for an error status, and those for no usable reply. Raises ImportError."""
    with _standard_distutils():
        import docker
        import urllib3

    errors = docker.errors
    failures = (errors.DockerException, errors.StreamParseError, urllib3.exceptions.HTTPError, OSError, Unreachable)
    return errors.APIError, failures


@contextlib.contextmanager
def _standard_distutils() -> Iterator[None]:
    """SDK 5 imports distutils. setuptools swaps in its own, which takes longer to import than all of the SDK."""
    is_there = os.path.exists(os.path.join(os.path.dirname(os.__file__), "distutils", "spawn.py"))
    swaps = [finder for finder in sys.meta_path if is_there and type(finder).__module__ == "_distutils_hack"]
    for finder in swaps:
        sys.meta_path.remove(finder)
    try:
        yield
    finally:
        sys.meta_path[:0] = swaps


def client(address: str, api_version: str, timeout: float) -> Any:
    """It sends nothing yet."""
    import docker
    import requests

    api: Any = docker.APIClient(address, version=api_version)
    api.timeout, api.trust_env = timeout, False
    is_socket = address.startswith("unix://")
    transport = _socket_adapter(address, timeout) if is_socket else requests.adapters.HTTPAdapter()
    api.mount(api.base_url, _Limited(transport, timeout))
    return api


def version(api: Any) -> Any:
    """The first request, which also shows whether the SDK works with the libraries beside it."""
    import docker
    import requests
    import urllib3

    try:
        found = api.version(api_version=False)
    except TypeError:
        raise TelemetryError(
            f"The Docker SDK {docker.__version__} does not work with requests {requests.__version__} and "
            f"urllib3 {urllib3.__version__}. Upgrade the SDK to 7.1, or use the distribution's packages of all."
        ) from None
    if not isinstance(found, dict) or not {"ApiVersion", "Arch"} <= found.keys():
        raise Unreachable("its reply is not an engine's")
    return found


def _socket_adapter(address: str, timeout: float) -> Any:
    from docker.transport import UnixHTTPAdapter

    class OnePool(UnixHTTPAdapter):
        """The SDK keeps a pool for each URL, and closes the oldest even while another thread uses it."""

        def get_connection(self, url: Any, proxies: Any = None) -> Any:
            return super().get_connection("http+docker://localhost")

        def get_connection_with_tls_context(self, request: Any, *arguments: Any, **options: Any) -> Any:
            """requests 2.32 calls this instead, and the SDK has it only from 7.1."""
            return self.get_connection(request.url)

    return OnePool(address.removeprefix("unix://"), int(timeout) + 1)


class _Limited:
    """A transport adapter of requests, whose own time limit covers one read, and which takes any reply as good.

    A stream has no time limit here: its caller sets one.
    """

    def __init__(self, transport: Any, timeout: float) -> None:
        self._transport = transport
        self._timeout = timeout

    def send(self, request: Any, stream: bool = False, **options: Any) -> Any:
        def exchange() -> Any:
            response = self._transport.send(request, stream=True, **options)
            if response.status_code < 300 and "html" in response.headers.get("Content-Type", ""):
                response.close()
                raise Unreachable("its reply is a web page, and not an engine's")
            is_download = stream and request.method == "GET" and response.ok  # an image or a folder, of any size
            if not is_download:
                _cap(response.raw)
            if not stream:
                response.raw = _whole(response.raw)
            return response

        return exchange() if stream else within(options.get("timeout") or self._timeout, exchange, late="timed out")

    def close(self) -> None:
        self._transport.close()


def _cap(body: Any) -> None:
    read, size = body.read, 0

    def capped(*arguments: Any, **options: Any) -> Any:
        nonlocal size
        piece = read(*arguments, **options)
        size += len(piece or b"")
        if size > MAX_REPLY:
            body.close()
            raise Unreachable(f"its reply is larger than {MAX_REPLY >> 20} MiB")
        return piece

    body.read = capped


def _whole(body: Any) -> io.BytesIO:
    from urllib3.exceptions import ProtocolError

    with contextlib.suppress(ProtocolError):
        content = b"".join(iter(lambda: body.read(CHUNK, decode_content=True), b""))
        if not body.length_remaining:  # urllib3 1 does not check that
            return io.BytesIO(content)
    raise Unreachable(NOT_JSON)
