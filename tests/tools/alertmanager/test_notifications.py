"""What the real Alertmanager sends, to a server of the test's own in place of PagerDuty and Slack."""

import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values import receivers
from tests.lab.core import eventually
from tests.lab.monitoring.alertmanager import BINARY
from tests.lab.monitoring.charts import FIRST_RELEASE

EXTERNAL_URL = "https://alerts.example"
ALERTS = [
    ("GPU 0 of gpu01 is lost", {"alertname": "AifabricGpuLost", "severity": "critical", "node": "gpu01", "gpu": "0"}),
    ("GPU 1 of gpu01 is lost", {"alertname": "AifabricGpuLost", "severity": "critical", "node": "gpu01", "gpu": "1"}),
    ("GPU 0 of gpu02 is lost", {"alertname": "AifabricGpuLost", "severity": "critical", "node": "gpu02", "gpu": "0"}),
    ("Errors on leaf1", {"alertname": "AifabricLinkErrors", "severity": "warning", "device": "leaf1"}),
    ("Errors on leaf2", {"alertname": "AifabricLinkErrors", "severity": "warning", "device": "leaf2"}),
    ("Disk is full.", {"alertname": "NodeFilesystemFull", "severity": "page", "instance": "gpu03:9100"}),
    (None, {"alertname": "Bare"}),
]


class _Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts[self.path].append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"ok")

    def log_request(self, *_):
        pass


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alertmanager")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Recorder) as server, (folder / "log").open("w") as log:
        server.posts = {"/pager": [], "/chat": []}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        given = [
            {"name": "pager", "type": "pagerduty", "routing_key": "SYNTHETIC", "url": f"{base}/pager"},
            {"name": "chat", "type": "slack", "url": f"{base}/chat"},
        ]
        config = json.loads(receivers.secret_texts(given)["alertmanager.yaml"])
        config["route"]["group_wait"] = "1s"
        (folder / "config").write_text(json.dumps(config))
        flags = ["--config.file=config", "--web.listen-address=127.0.0.1:0", "--cluster.listen-address="]
        process = subprocess.Popen(
            [BINARY, *flags, "--storage.path=data", f"--web.external-url={EXTERNAL_URL}"], cwd=folder, stderr=log
        )
        try:
            listening = eventually(lambda: re.search(r"address=(127\S+)", (folder / "log").read_text()), "its port", 60)
            alerts = [{"labels": labels, "annotations": {"summary": text} if text else {}} for text, labels in ALERTS]
            with requests.Session() as session:
                session.trust_env = False
                session.post(f"http://{listening[1]}/api/v2/alerts", json=alerts, timeout=30).raise_for_status()
            eventually(lambda: len(server.posts["/pager"]) >= 6 and len(server.posts["/chat"]) >= 4, "the posts", 60)
            yield server.posts
        finally:
            process.kill()
            process.wait()
            server.shutdown()


def test_each_nodes_fault_is_its_own_incident_with_its_summary_and_severity(posts):
    events = posts["/pager"]
    told = {event["payload"]["source"]: (event["payload"]["severity"], event["payload"]["summary"]) for event in events}
    assert re.fullmatch("GPU [01] of gpu01 is lost, one of 2 alerts", told.pop("gpu01")[1])
    assert told == {
        "gpu02": ("critical", "GPU 0 of gpu02 is lost"),
        "leaf1": ("warning", "Errors on leaf1"),
        "leaf2": ("warning", "Errors on leaf2"),
        "gpu03:9100": ("error", "Disk is full. (gpu03:9100)"),
        "Alertmanager": ("error", "Bare"),
    }
    assert len({event["dedup_key"] for event in events}) == len(events) == 6
    assert all(event["client_url"].startswith(EXTERNAL_URL) for event in events)


def test_one_chat_message_names_every_node(posts):
    texts = [post["attachments"][0]["text"] for post in posts["/chat"]]
    assert [text for text in texts if "GPU 1 of gpu01" in text and "FIRING: GPU 0 of gpu02" in text]


def test_the_first_versions_receivers_get_these_notifications_too():
    earlier = FIRST_RELEASE["secrets"]["alert-receivers"]["stringData"]
    fresh = receivers.secret_texts([{"name": "pager", "type": "pagerduty", "routing_key": "SYNTHETIC-key"}])
    assert earlier != receivers.refreshed(earlier) == fresh == receivers.refreshed(fresh)


@pytest.mark.parametrize("texts", [{}, {"alertmanager.yaml": "route: {receiver: a}"}, {"alertmanager.yaml": "[]"}])
def test_a_configuration_written_by_hand_stays(texts):
    assert receivers.refreshed(texts) == texts
