"""Limits on the Docker SDK's replies. Its own time limit covers one read, and it takes any reply for the engine's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import Unreachable
from ..waiting import within
from .engine_socket import CHUNK, MAX_REPLY

NOT_JSON = "its reply is not JSON, or is cut short"


def limited(client_class: Any) -> Any:
    """The SDK's APIClient with the limits. Streams of images and files have none here: their callers time them."""

    class Client(client_class):
        def send(self, request: Any, **options: Any) -> Any:
            send = super().send

            def exchange() -> Any:
                response = send(request, **{**options, "stream": True})
                if response.status_code < 300 and "html" in response.headers.get("Content-Type", ""):
                    response.close()
                    raise Unreachable("its reply is a web page, and not an engine's")
                if not options.get("stream"):
                    _read_whole(response)
                return response

            if options.get("stream"):
                return exchange()
            return within(options.get("timeout") or self.timeout, exchange, late="timed out")

        def _result(self, *arguments: Any, **options: Any) -> Any:
            try:
                return super()._result(*arguments, **options)
            except ValueError:
                raise Unreachable(NOT_JSON) from None

        def _stream_helper(self, response: Any, decode: bool = False) -> Any:
            """The progress of a load or a pull. To decode it, the SDK calls this again for the bytes."""
            pieces = super()._stream_helper(response, decode)
            return pieces if decode else _capped(pieces)

    return Client


def _read_whole(response: Any) -> None:
    try:
        response._content = b"".join(_capped(response.iter_content(CHUNK)))
        if response.raw.length_remaining:  # urllib3 1 does not check that
            raise Unreachable(NOT_JSON)
    except Unreachable:
        response.raw.close()
        raise


def _capped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_REPLY:
            raise Unreachable(f"its reply is larger than {MAX_REPLY >> 20} MiB")
        yield piece
