"""The one process that answers for every exporter."""

import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

from tests.lab.core import Lab
from tests.lab.exporters import faults, fleet, ti
from tests.lab.exporters.sources import SOURCES, TI_ADDRESS, TI_PORT

BOOTED = time.time() - 3600


def _moment(node, periods, now):
    own = [period for period in periods if period["node"] == node.name]
    degraded_seconds = sum((period["until"] or now) - period["since"] for period in own)
    return fleet.Moment(node, now - BOOTED, degraded_seconds, any(period["until"] is None for period in own))


def exposition(samples, suffix=""):
    lines = []
    for name, labels, value in sorted(samples, key=lambda sample: sample[0]):
        pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
        lines.append(f"{name}{{{pairs}}} {value}{suffix}\n")
    return "".join(lines)


class Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_GET(self):
        if self.path.partition("?")[0] != "/metrics":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        periods, now = faults.read(Lab.current()), time.time()
        body = self.server.page({node: _moment(node, periods, now) for node in fleet.NODES}, now).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, *_):
        pass


class Server(TCPServer):
    """`page` makes the text from each node's Moment and the time."""

    allow_reuse_address = True

    def __init__(self, address, page):
        self.page = page
        super().__init__(address, Handler)


def _exporter_page(source, node):
    return lambda moments, _now: exposition(source.samples(moments[node]))


def _ti_page(moments, now):
    return exposition(ti.samples(moments.values()), f" {int(now * 1000)}")  # a TI stamps its own samples


def main():
    for source in SOURCES:
        for node in fleet.NODES:
            server = Server((source.address(node), source.port), _exporter_page(source, node))
            threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
    Server((TI_ADDRESS, TI_PORT), _ti_page).serve_forever(60)  # last, so that it says that all are ready


if __name__ == "__main__":
    main()
