"""Relays an engine's socket, changing only the architecture in its version. Usage: arm64_relay.py SOCKET ENGINE"""

import contextlib
import socket
import socketserver
import sys
import threading


def pump(source, target, edit=bytes):
    with contextlib.suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(edit(data))
        target.shutdown(socket.SHUT_WR)


def as_arm64(data):
    """The length stays the same, so HTTP's framing does too."""
    return data.replace(b'"Arch":"amd64"', b'"Arch":"arm64"')


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.socket(socket.AF_UNIX) as engine:
            engine.connect(sys.argv[2])
            threading.Thread(target=pump, args=(self.request, engine), daemon=True).start()
            pump(engine, self.request, as_arm64)


class Server(socketserver.ThreadingUnixStreamServer):
    request_queue_size = 128


if __name__ == "__main__":
    Server(sys.argv[1], Relay).serve_forever()
