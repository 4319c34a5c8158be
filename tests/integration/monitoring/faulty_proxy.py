"""A way to the lab's API server that fails one Helm process in the middle of its work."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.lab.cluster.api import SERVER, Api


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["User-Agent"] == "aifabric-telemetry":  # the module runs only once Helm has given up
            proxy.fault = None
        elif proxy.faults and self.command == "PATCH" and "/prometheuses/" in self.path and not proxy.fault:
            proxy.fault = proxy.faults.pop(0)
        if proxy.fault == "drop":
            return
        if proxy.fault:
            self.answer(proxy.fault, "text/plain", b"")
            return
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type")}
        reply = proxy.session.request(self.command, SERVER + self.path, data=body, headers=headers, timeout=30)
        self.answer(reply.status_code, reply.headers["Content-Type"], reply.content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def answer(self, status, media_type, content):
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def faulty_proxy(lab, faults):
    """Each fault ("drop", or a status) meets all of one Helm's requests from its patch of the Prometheus object on.

    Faults are taken off the list as they happen. Watches are not relayed, so the chart must have no hook.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.session, server.faults, server.fault = Api(lab, "admin").session, faults, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
