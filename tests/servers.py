"""Loopback HTTP servers with fixed replies, for the ways in which a service can misbehave."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.paths.append(path)
        self.server.headers.append(self.headers)
        reply = self.server.replies.get(path, (404, "not found"))
        status, body = reply.pop(0) if isinstance(reply, list) else reply
        self.send_response(status)
        self.end_headers()
        with contextlib.suppress(OSError):
            for chunk in body() if callable(body) else [(body if isinstance(body, str) else json.dumps(body)).encode()]:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def canned(replies):
    """`replies` maps a path to (status, body), or to a list of them. A body is text, JSON, or a generator function."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies, server.paths, server.headers = replies, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
