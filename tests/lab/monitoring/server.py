"""The real Prometheus, run as its pod would be."""

import json
import os
import re
import shutil
import subprocess
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import urlsplit

import requests

from tests.lab.cluster.api import SERVER, ca_file
from tests.lab.cluster.control_plane import DNS_ADDRESS
from tests.lab.monitoring.objects import NAMESPACES, key

BINARY = os.environ.get("LAB_PROMETHEUS", "prometheus")
PORT = 9090
SINCE_VERSION_3 = ("fallback_scrape_protocol",)


def folder(lab):
    return lab.directory / "monitoring"


def call(address, path, method="GET", **query):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, f"http://{address}:{PORT}{path}", params=query, timeout=60)


@cache
def _major_version():
    reply = subprocess.run([BINARY, "--version"], capture_output=True, text=True, check=True, timeout=60)
    return int(re.search(r"version (\d+)", reply.stdout + reply.stderr)[1])


def _known(job):
    return {name: value for name, value in job.items() if name not in SINCE_VERSION_3 or _major_version() >= 3}


def _text(document):
    return json.dumps(document, ensure_ascii=False, indent=1)  # JSON is YAML


@lru_cache(maxsize=256)
def _passes(check, text):
    promtool = shutil.which("promtool", path=os.path.dirname(BINARY)) or "promtool"
    command = [promtool, "check", *check.split(), "/dev/stdin"]
    reply = subprocess.run(command, input=text, capture_output=True, text=True, check=False, timeout=60)
    if reply.returncode:
        print(f"Refused: {reply.stderr}")
    return reply.returncode == 0


def valid_jobs(settings, jobs):
    """The operator leaves out an object that Prometheus would refuse, and so keeps the others working."""
    return [
        job
        for job in jobs
        if _passes("config --syntax-only", _text({"global": settings, "scrape_configs": [_known(job)]}))
    ]


def valid_rules(files):
    """As valid_jobs(). The real chart has dozens of files, so they are tried together first."""
    together = [
        {**group, "name": f"{name}/{group['name']}"} for name in files for group in files[name].get("groups", [])
    ]
    if not together or _passes("rules", _text({"groups": together})):
        return files
    return {name: file for name, file in files.items() if _passes("rules", _text(file))}


class Server:
    def __init__(self, lab, api, namespace, name, address):
        self.lab, self.api, self.address = lab, api, address
        self.process = f"prometheus.{namespace}.{name}"
        self.folder = folder(lab) / self.process
        self.started_with = self.written = self.loaded = None

    def configure(self, settings, jobs, rule_files, alertmanagers):
        config = {"global": settings, "rule_files": ["rules/*.yaml"], "scrape_configs": [_known(job) for job in jobs]}
        if alertmanagers:
            config["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": alertmanagers}]}]}
        if self.written != (config, rule_files):
            shutil.rmtree(self.folder / "rules", ignore_errors=True)
            (self.folder / "rules").mkdir(parents=True)
            for name, file in rule_files.items():
                (self.folder / "rules" / name).write_text(_text(file))
            (self.folder / "prometheus.yaml").write_text(_text(config))
            self.written = (config, rule_files)

    def run(self, pod, account, volume):
        """Start, restart or reload as needed, and return whether it is ready. `volume` names its data's folder."""
        wanted = (pod["metadata"]["uid"], account["metadata"]["uid"], volume)
        if self.started_with != wanted or not self.lab.pid(self.process):
            self.stop()
            self._start(pod, account, volume)
            self.started_with, self.loaded = wanted, self.written
        try:
            ready = call(self.address, "/-/ready").ok
            if ready and self.loaded != self.written:
                call(self.address, "/-/reload", "POST")  # on a fault it logs, and keeps its old configuration
                self.loaded = self.written
        except requests.ConnectionError:
            return False
        return ready

    def stop(self):
        self.lab.stop(self.process)

    def _start(self, pod, account, volume):
        namespace, name = key(account)
        request = {"spec": {"expirationSeconds": 7 * 24 * 3600}}
        token = self.api.create(f"{NAMESPACES}/{namespace}/serviceaccounts/{name}/token", request)["status"]["token"]
        secrets = self.folder / "run/secrets/kubernetes.io/serviceaccount"
        secrets.mkdir(parents=True, exist_ok=True)
        for file, text in {"token": token, "namespace": namespace, "ca.crt": ca_file(self.lab).read_text()}.items():
            (secrets / file).write_text(text)
        search = f"{namespace}.svc.cluster.local svc.cluster.local cluster.local"
        (self.folder / "resolv.conf").write_text(f"nameserver {DNS_ADDRESS}\nsearch {search}\noptions ndots:5\n")
        flags = [
            f"--config.file={self.folder / 'prometheus.yaml'}",
            f"--storage.tsdb.path={folder(self.lab) / 'volumes' / volume}",
            f"--web.listen-address={self.address}:{PORT}",
            "--web.enable-lifecycle",
            "--scrape.discovery-reload-interval=100ms",
            *pod["spec"]["containers"][0]["args"],
        ]
        server = urlsplit(SERVER)
        self.lab.spawn(
            self.process,
            ["unshare", "--mount", "sh", Path(__file__).with_name("pod.sh"), self.folder, BINARY, *flags],
            env={"KUBERNETES_SERVICE_HOST": server.hostname, "KUBERNETES_SERVICE_PORT": str(server.port)},
        )
