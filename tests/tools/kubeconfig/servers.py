"""Loopback servers that note who calls: API servers with various certificates, an OIDC provider, and proxies."""

import base64
import contextlib
import datetime
import ipaddress
import json
import select
import socket
import socketserver
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LOOPBACK = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
INNER_NAME = "api.cluster.test"  # only the proxies know it


class Certificate:
    """Without key identifiers or key usages, like those of older kubeadm and of many scripts."""

    def __init__(self, name, issuer=None, names=(), authority=False, days=30):
        self.private = ec.generate_private_key(ec.SECP256R1())
        self.subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        issuer, now = issuer or self, datetime.datetime.now(datetime.timezone.utc)
        period = now - datetime.timedelta(days=2), now + datetime.timedelta(days=days)
        serial = x509.random_serial_number()
        builder = x509.CertificateBuilder(issuer.subject, self.subject, self.private.public_key(), serial, *period)
        if authority:
            builder = builder.add_extension(x509.BasicConstraints(True, None), critical=False)
        if names:
            builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
        self.pem = builder.sign(issuer.private, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()
        self.key = self.key_under(serialization.NoEncryption())

    def key_under(self, encryption):
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        return self.private.private_bytes(*form, encryption).decode()


CA, OTHER_CA = Certificate("ca", authority=True), Certificate("other", authority=True)
MIDDLE_CA = Certificate("middle", CA, authority=True)
ALICE, BOB = Certificate("alice", CA), Certificate("bob", CA)
SERVERS = {
    "usual": Certificate("api", CA, [LOOPBACK, x509.DNSName(INNER_NAME)]),
    "named": Certificate("api", CA, [x509.DNSName(INNER_NAME)]),
    "common_name": Certificate(INNER_NAME, CA),
    "expired": Certificate("api", CA, [LOOPBACK], days=-1),
    "under_middle": Certificate("api", MIDDLE_CA, [LOOPBACK]),
    "self_signed": Certificate("api", None, [LOOPBACK]),
    "plain": None,
}


def jwt(expiry):
    return f"e30.{base64.urlsafe_b64encode(json.dumps({'exp': expiry}).encode()).decode().rstrip('=')}.c2ln"


VALID_JWT, EXPIRED_JWT = jwt(int(time.time()) + 86400), jwt(1)


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        if path.endswith("/openid-configuration"):
            return self.reply(200, {"token_endpoint": f"https://{self.headers['Host']}/token"})
        if not path.endswith("/version"):
            return self.reply(200, {"kind": "SecretList", "apiVersion": "v1", "items": []})
        subject = (self.connection.getpeercert() or {}).get("subject") if self.server.context else None
        headers = [(name.lower(), value) for name, value in self.headers.items()]
        self.server.seen.update(
            path=path,
            certificate=subject and subject[0][0][1],
            authorization=self.headers["Authorization"],
            impersonation=sorted(header for header in headers if header[0].startswith("impersonate")),
        )
        return self.reply(200, {"major": "1", "minor": "34", "gitVersion": "v1.34.0"})

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if form["refresh_token"] != ["first-refresh"]:
            return self.reply(400, {"error": "invalid_grant"})
        tokens = {"access_token": "unused", "id_token": VALID_JWT, "refresh_token": "second-refresh"}
        return self.reply(200, {"token_type": "Bearer", **tokens})

    def reply(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class HttpProxy(Api):
    def do_CONNECT(self):
        self.server.seen["proxy"] = [self.path.rpartition(":")[0], self.headers["Proxy-Authorization"]]
        self.send_response(200)
        self.end_headers()
        relay(self.connection, int(self.path.rpartition(":")[2]))


class SocksProxy(socketserver.StreamRequestHandler):
    def handle(self):
        def field():
            return self.rfile.read(self.rfile.read(1)[0])

        self.rfile.read(1)
        login = None
        if 2 in field():
            self.wfile.write(b"\5\2")
            self.rfile.read(1)
            login = [field().decode(), field().decode()]
            self.wfile.write(b"\1\0")
        else:
            self.wfile.write(b"\5\0")
        host = field().decode() if self.rfile.read(4)[3] == 3 else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2), "big")
        self.server.seen["proxy"] = [host, login]
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        relay(self.connection, port)


def relay(client, port):
    """Whatever the host's name, to that port on loopback."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as server:
        while ready := select.select([client, server], [], [], 30)[0]:
            data = ready[0].recv(65536)
            if not data:
                return
            (server if ready[0] is client else client).sendall(data)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def finish_request(self, request, address):
        with contextlib.suppress(OSError):  # clients that refuse the certificate
            if self.context:
                with self.context.wrap_socket(request, server_side=True) as wrapped:
                    super().finish_request(wrapped, address)
            else:
                super().finish_request(request, address)


@contextlib.contextmanager
def running(folder, seen):
    """Each server's port by its name. All note in `seen` what they see."""
    kinds = {name: (Api, certificate) for name, certificate in SERVERS.items()}
    kinds |= {"http": (HttpProxy, None), "https": (HttpProxy, SERVERS["usual"]), "socks5": (SocksProxy, None)}
    with contextlib.ExitStack() as stack:
        ports = {}
        for name, (handler, certificate) in kinds.items():
            server = stack.enter_context(Server(("127.0.0.1", 0), handler))
            server.seen, server.context = seen, certificate and _context(folder / name, certificate)
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            ports[name] = server.server_address[1]
        yield ports


def _context(path, certificate):
    path.write_text(certificate.pem + certificate.key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    context.load_verify_locations(cadata=CA.pem)
    context.verify_mode = ssl.CERT_OPTIONAL
    return context
