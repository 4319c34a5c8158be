"""Receives Alertmanager's notifications. Naming it as a receiver makes the lab run the real Alertmanager.

with Webhook() as webhook:
    ...                         # monitoring_alert_receivers: [RECEIVER]
    webhook.firing(pod="a")     # the delivered alerts that fire and have these labels
"""

import json
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

ADDRESS, PORT = "198.18.243.1", 8080
RECEIVER = {"name": "lab", "type": "webhook", "url": f"http://{ADDRESS}:{PORT}/alerts"}


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self):
        notification = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.alerts.extend(notification["alerts"])
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()

    def log_request(self, *_):
        pass


class Webhook(TCPServer):
    allow_reuse_address = True

    def __init__(self):
        super().__init__((ADDRESS, PORT), _Handler)
        self.alerts = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def firing(self, **labels):
        return [a for a in self.alerts if a["status"] == "firing" and labels.items() <= a["labels"].items()]
