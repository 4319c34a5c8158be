"""A stand-in for UFM Telemetry Manager, and the main process of its image. Standard library only.

The paths and their effects follow the vendor's guide. Everything that the guide leaves open is invented:
the JSON of /status, the replies and errors of the other calls, the ini's keys, and how a TI is asked.
"""

import configparser
import contextlib
import http.client
import json
import os
import signal
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

DEFAULT_GROUP = "basic"
UNMANAGED_GROUP = "Unmanaged"
FABRIC_PORTS = 36
CHANGING_CALLS = ("add_server", "remove_server", "pause_server", "start_server")
HELP = "/help\n/status\n/add_server?url=URL[&group=GROUP]\n" + "".join(f"/{c}?url=URL\n" for c in CHANGING_CALLS[1:])
NOT_POLLED = {"status": "Initializing", "managed": True}
NO_ANSWER = {"status": "Down"}


class Refusal(Exception):
    """Takes an HTTP status and a message."""


class Utm:
    """The member list. A pause is kept by the TI itself, so it outlasts a removal and a restart of UTM.

    ask(url, action) sends "statistics", "pause" or "start" to a TI and returns its statistics, or None if it is down.
    record(call) is told of every state-changing call, refused ones too.
    """

    def __init__(self, ask, record):
        self.ask = ask
        self.record = record
        self.groups = {}  # a member's URL: the group that it was added to
        self.seen = {}  # a member's URL: its last statistics
        self.switch_images = ""  # each as NAME:SIZE, scanned only at the start
        self.lock = threading.RLock()
        self._calls = Counter()  # by URL, the pauses and starts that have been sent

    def poll(self, each=map):
        with self.lock:
            urls = list(self.groups)
        list(each(self._poll_one, urls))

    def _poll_one(self, url):
        calls = self._calls[url]
        statistics = self.ask(url, "statistics") or self.ask(url, "statistics")  # a busy lab can miss one request
        with self.lock:
            if url in self.groups and calls == self._calls[url]:  # or the answer may be from before a call
                self.seen[url] = {**self.seen.get(url, NOT_POLLED), **(statistics or NO_ANSWER)}

    def status(self):
        with self.lock:
            members = [(url, group, self.seen.get(url, NOT_POLLED)) for url, group in self.groups.items()]
        groups = {}
        for url, group, seen in members:
            groups.setdefault(group if seen["managed"] else UNMANAGED_GROUP, {})[url] = seen
        return {
            "note": "Synthetic: this shape is invented, since the real one is not public.",
            "switch_images": self.switch_images,
            "telemetry": {"groups": [{"name": name, "servers": _rows(groups[name])} for name in groups]},
        }

    def change(self, call, query):
        with self.lock:
            self.record({"call": call, **query})
        url = query.get("url", "")
        if not url.startswith(("http://", "https://")):
            raise Refusal(400, "url must be http://HOST:PORT")
        if call == "add_server":
            with self.lock:
                self.groups.setdefault(url, query.get("group", DEFAULT_GROUP))
            return
        if url not in self.groups:
            raise Refusal(404, f"{url} is not monitored")
        answer = self.ask(url, "start" if call == "start_server" else "pause")
        with self.lock:
            self._calls[url] += 1
            if call == "remove_server":
                self.groups.pop(url, None)
                self.seen.pop(url, None)
                return
        if answer is None:
            raise Refusal(502, f"{url} does not answer")
        if not answer["managed"]:
            raise Refusal(400, f"{url} is not in managed mode")


def _rows(members):
    """The guide's status fields. A group's running managed TIs share the fabric; an unmanaged one reads it all."""
    running = [url for url, seen in members.items() if seen["status"] == "Running"]
    shares = {url: len(range(index, FABRIC_PORTS, len(running))) for index, url in enumerate(running)}
    rows = []
    for url, seen in members.items():
        ports = FABRIC_PORTS if url in shares and not seen["managed"] else shares.get(url, 0)
        uptime = 0 if seen["status"] == "Down" else seen.get("uptime", 0)
        rows.append(
            {
                "url": url,
                "mode": "managed" if seen["managed"] else "standalone",
                "dt_receiver": seen.get("dt_receiver", 0),
                "status": seen["status"],
                "uptime": f"{uptime // 3600}:{uptime // 60 % 60:02}:{uptime % 60:02}",
                "collected_ports": f"{ports}+0/-",
                "configured_ports": f"{ports}/-",
                "enabled_ports": FABRIC_PORTS,
                "discovered_ports": FABRIC_PORTS,
                "iteration_time": 0.05,
                "export_time": 0.01,
                "port_counters_time": 0.04,
                "ports_per_sec": ports * 20,
            }
        )
    return rows


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self):
        target = urlsplit(self.path)
        call = target.path.lstrip("/")
        try:
            if call == "help":
                self.reply(200, HELP, "text/plain")
            elif call == "status":
                self.reply(200, json.dumps(self.server.utm.status()))
            elif call in CHANGING_CALLS:
                self.server.utm.change(call, dict(parse_qsl(target.query)))
                self.reply(200, "OK\n", "text/plain")
            else:
                raise Refusal(404, "no such command: see /help")
        except Refusal as refusal:
            code, message = refusal.args
            self.reply(code, f"{message}\n", "text/plain")

    def reply(self, code, text, content_type="application/json"):
        body = text.encode()
        self.send_response(code)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address, utm):
        super().__init__(address, Handler)
        self.utm = utm
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


def ask_over_http(url, action, timeout):
    try:
        with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=timeout)) as connection:
            connection.request("GET", f"/cgi-bin/manage?{action}")
            return json.load(connection.getresponse())
    except (OSError, ValueError, http.client.HTTPException):
        return None


def main():
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    ini, kept = Path("/config/utm_config.ini"), Path("/data/members.json")
    if not ini.exists():
        sys.exit(f"{ini} is missing: run /init.sh first")
    written = ini.stat().st_mtime_ns
    config = configparser.ConfigParser(interpolation=None)
    config.read(ini)
    port = config.getint("server", "port")
    timeout = config.getfloat("monitoring", "request_timeout_sec")
    interval = config.getfloat("monitoring", "update_interval_sec")

    def record(call):
        with open("/log/calls.jsonl", "a") as log:
            print(json.dumps(call), file=log)

    utm = Utm(lambda url, action: ask_over_http(url, action, timeout), record)
    if config.getboolean("distributed_telemetry", "dt_enable"):
        staged = Path("/config/telem_files").glob("switch-telemetry_*.tar.gz")
        utm.switch_images = " ".join(f"{path.name}:{path.stat().st_size}" for path in sorted(staged))
    keep = os.environ.get("UTM_STANDIN_KEEP_MEMBERS") == "1"
    if keep and kept.exists():
        utm.groups = json.loads(kept.read_text())
    try:
        Server(("0.0.0.0", port), utm)
    except OSError as error:
        sys.exit(f"cannot listen on port {port}: {error}")
    print(f"UTM stand-in started on port {port}", flush=True)

    def poll_forever():
        pool = ThreadPoolExecutor(16)
        while True:
            utm.poll(pool.map)
            time.sleep(interval)

    threading.Thread(target=poll_forever, daemon=True).start()
    saved = dict(utm.groups)
    while ini.stat().st_mtime_ns == written:
        time.sleep(0.1)
        if keep and saved != utm.groups:
            saved = dict(utm.groups)
            kept.with_suffix(".new").write_text(json.dumps(saved))
            kept.with_suffix(".new").replace(kept)
    print(f"{ini} changed: restarting", flush=True)
    os.execv(sys.executable, [sys.executable, *sys.argv])


if __name__ == "__main__":
    main()
