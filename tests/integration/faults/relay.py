"""Stands between a run and a service. It passes bytes on, holds each request while a hook runs, and can answer badly.

It works on bytes, so uploads and watches pass. No client here pipelines, so a request starts at the start of a read.
"""

import asyncio
import contextlib
import re
import socket
import struct
import threading
from dataclasses import dataclass
from typing import Optional

REQUEST_LINE = re.compile(rb"((?:GET|HEAD|POST|PUT|PATCH|DELETE) \S+) HTTP/1\.[01]\r\n")
CHUNK = 2**16
FLOOD = 128 * 2**20  # then an endless body only drips, which spares the machine a client that has no limit
PAGE = b"<html><body><h1>Sign in</h1></body></html>"


@dataclass(frozen=True)
class Event:
    relay: str
    request: str  # its method and path
    after: bool  # the reply has come, and is held
    client: Optional[int]  # the process, on a Unix socket


def _head(length=None, media_type="application/json"):
    framing = "Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}"
    return f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n{framing}\r\nConnection: close\r\n\r\n".encode()


async def _drip(writer, piece):
    while True:
        writer.write(piece)
        await writer.drain()
        await asyncio.sleep(0.2)


async def _answer_badly(kind, writer):
    if kind == "silent":
        await asyncio.Event().wait()
    elif kind == "slow":  # never so slow that a single read times out
        writer.write(_head(10**6))
        await _drip(writer, b" ")
    elif kind == "half":
        writer.write(_head(24) + b'{"items": [{')
    elif kind == "html":
        writer.write(_head(len(PAGE), "text/html") + PAGE)
    else:
        writer.write(_head())
        for _ in range(FLOOD // CHUNK):
            writer.write(b"%x\r\n%s\r\n" % (CHUNK, b" " * CHUNK))
            await writer.drain()
        await _drip(writer, b"1\r\n \r\n")
    await writer.drain()


class Relays:
    """`hook(event)` may block. It returns the kind of bad reply to give, or None."""

    def __init__(self):
        self.hook = None
        self._loop = asyncio.new_event_loop()
        self._connections = set()  # the loop holds its tasks only weakly
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def unix(self, name, path, upstream):
        self._start(asyncio.start_unix_server(self._handler(name, asyncio.open_unix_connection, upstream), path))

    def tcp(self, name, host, port, server_tls=None, client_tls=None):
        """Returns the loopback port that it listens on."""
        handler = self._handler(name, asyncio.open_connection, host, port, ssl=client_tls)
        return self._start(asyncio.start_server(handler, "127.0.0.1", 0, ssl=server_tls)).sockets[0].getsockname()[1]

    def _start(self, server):
        return asyncio.run_coroutine_threadsafe(server, self._loop).result(10)

    def _handler(self, name, connect, *address, **options):
        async def handle(reader, writer):
            self._connections.add(asyncio.current_task())
            with contextlib.closing(writer), contextlib.suppress(OSError):
                upstream = await asyncio.wait_for(connect(*address, **options), 10)
                with contextlib.closing(upstream[1]):
                    await _Connection(self, name, (reader, writer), upstream).serve()
            self._connections.discard(asyncio.current_task())

        return handle


class _Connection:
    def __init__(self, relays, name, client, upstream):
        self._relays, self._name = relays, name
        (self._from_client, self._to_client), (self._from_service, self._to_service) = client, upstream
        self._unanswered = None
        self._pid = None
        connection = self._to_client.get_extra_info("socket")
        if connection.family == socket.AF_UNIX:
            self._pid = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]

    async def serve(self):
        self._bad_reply = asyncio.get_running_loop().create_future()
        tasks = [asyncio.create_task(work) for work in (self._requests(), self._replies(), self._spoil())]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _spoil(self):
        await _answer_badly(await self._bad_reply, self._to_client)

    async def _announce(self, request, after):
        hook = self._relays.hook
        if hook and (kind := await asyncio.to_thread(hook, Event(self._name, request, after, self._pid))):
            self._bad_reply.set_result(kind)

    async def _requests(self):
        while data := await self._from_client.read(CHUNK):
            if match := REQUEST_LINE.match(data):
                self._unanswered = match[1].decode()
                await self._announce(self._unanswered, after=False)
            await self._pass_on(data, self._to_service)

    async def _replies(self):
        while data := await self._from_service.read(CHUNK):
            if self._unanswered:
                request, self._unanswered = self._unanswered, None
                await self._announce(request, after=True)
            await self._pass_on(data, self._to_client)
        if self._bad_reply.done():  # the service hanging up does not cut a bad reply short
            await asyncio.Event().wait()

    async def _pass_on(self, data, writer):
        if not self._bad_reply.done():
            writer.write(data)
            await writer.drain()
