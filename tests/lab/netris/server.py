"""The ways to reach a Controller: HTTPS, or a client with no socket."""

import contextlib
import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.lab.certificates import make_certificate
from tests.lab.netris.controller import PASSWORD, USERNAME, Controller

LAB_ADDRESS, LAB_PORT = "198.18.244.1", 8443


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            response = self.server.controller.handle(
                self.command, url.path, dict(parse_qsl(url.query)), body, self.headers.get("Cookie", "")
            )
        self.send_response(response.status)
        self.send_header("Content-Type", "text/html" if response.body.startswith(b"<") else "application/json")
        self.send_header("Content-Length", str(len(response.body)))
        if response.cookie:
            self.send_header("Set-Cookie", f"{response.cookie}; Path=/; HttpOnly")
        if response.location:
            self.send_header("Location", response.location)
        self.end_headers()
        self.wfile.write(response.body)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self, folder, address, port):
        super().__init__((address, port), _Handler)
        make_certificate(folder, "ca", "basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign")
        extensions = f"subjectAltName=IP:{address}", "authorityKeyIdentifier=keyid"
        make_certificate(folder, "netris", *extensions, signer=["-CA", "ca.crt", "-CAkey", "ca.key"])
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(folder / "netris.crt", folder / "netris.key")
        self.url, self.ca_cert = f"https://{address}:{self.server_port}", str(folder / "ca.crt")
        self.lock, self.controller = threading.Lock(), Controller()

    @property
    def login(self):
        return {"url": self.url, "username": USERNAME, "password": PASSWORD, "ca_cert": self.ca_cert}

    @property
    def environment(self):
        return {
            "NETRIS_ADDRESS": self.url,
            "NETRIS_LOGIN": USERNAME,
            "NETRIS_PASSWORD": PASSWORD,
            "NETRIS_CA_CERT": self.ca_cert,
        }

    @property
    def requests(self):
        return self.controller.requests

    def writes(self):
        return self.controller.writes()

    def reset(self):
        self.controller = Controller()
        return self

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @contextlib.contextmanager
    def down(self):
        """Refuses new connections, and comes back on the same port with all that it knew."""
        self.shutdown()
        self.socket.close()
        try:
            yield
        finally:
            self.socket = socket.create_server(self.server_address)
            self.start()

    def client(self):
        return client(self.controller)

    def finish_request(self, request, client_address):
        """The handshake is made here, in the connection's own thread. Some clients are meant to give up in it."""
        with contextlib.suppress(OSError), self._tls.wrap_socket(request, server_side=True) as connection:
            super().finish_request(connection, client_address)


@contextlib.contextmanager
def serving(folder, address="127.0.0.1", port=0):
    folder.mkdir(exist_ok=True)
    with StandIn(folder, address, port) as server:
        server.start()
        try:
            yield server
        finally:
            server.shutdown()


def running(lab):
    """Serves from the calling process, which must be inside the lab."""
    return serving(lab.directory / "netris", LAB_ADDRESS, LAB_PORT)


class _Wire:
    """Takes the place of the product's HttpClient."""

    def __init__(self, controller, reply):
        self._controller, self._reply, self._cookie = controller, reply, ""
        self.timeout = 1

    @property
    def cookies(self):
        return {self._cookie} - {""}

    def request(self, method, path, params=None, *, body=None):
        query = {name: str(value) for name, value in (params or {}).items()}
        response = self._controller.handle(method, path, query, body and json.dumps(body), self._cookie)
        self._cookie = response.cookie or self._cookie
        return self._reply("Netris", response.status, response.body)


def client(controller):
    """The product's client, wired straight to `controller`."""
    from ansible_collections.aifabric.telemetry.plugins.module_utils.http import Reply
    from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.client import Netris

    login = {"url": "https://netris.invalid", "username": USERNAME, "password": PASSWORD}
    netris = Netris({**login, "timeout": 1, "validate_certs": True, "use_proxy": False})
    netris._http = _Wire(controller, Reply)
    return netris
