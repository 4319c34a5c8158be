"""How long all rules take on a synthetic fleet, and how much faster recorded series answer than raw ones.

    tests/setup/with-tools python -m tests.benchmarks.rules [--nodes 1000] [--exporters node_exporter dcgm]

It starts a real Prometheus on loopback. A run must end within five minutes, when its samples run out.
"""

import argparse
import contextlib
import json
import math
import os
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import requests
import yaml

from content.check import SOURCES, write_rules
from tests.benchmarks import remote_write
from tests.benchmarks.rule_fleet import EXPORTERS
from tests.lab.core import eventually
from tests.lab.monitoring.server import BINARY

SCRAPE_INTERVAL = 30
BATCH = 5000
QUICK_INTERVAL = "15s"
REPEATS = 3


def raw_bytes(exporters):
    """Received bytes of each device, with a doubled scrape merged as the rules do it."""
    if "spiderpool" not in exporters:
        return "max by (node, device, port) (rate(node_infiniband_port_data_received_bytes_total[5m]))"
    both = " + ".join(f"rate(rdma_rx_vport_rdma_{cast}_bytes_total[5m])" for cast in ("unicast", "multicast"))
    return f"max by (node, ifname, pod_name, owner_namespace, owner_kind, owner_name) ({both})"


def questions(exporters):
    """Each has a query of recorded series and one of raw series, whose values must agree."""
    raw = raw_bytes(exporters)
    asked = {
        "Cluster throughput": ('cluster:aifabric_bytes:rate{direction="receive"}', f"sum({raw})"),
        "Ten busiest nodes": (
            'topk(10, node:aifabric_bytes:rate{direction="receive"})',
            f"topk(10, sum by (node) ({raw}))",
        ),
    }
    if "spiderpool" in exporters:
        asked["Ten busiest workloads"] = (
            'topk(10, workload:aifabric_bytes:rate{direction="receive"})',
            f"topk(10, sum by (owner_namespace, owner_kind, owner_name) ({raw}))",
        )
    if "node_exporter" in exporters:
        asked["Ten ports with most symbol errors"] = (
            'topk(10, port:aifabric_errors:rate{counter="symbol"})',
            "topk(10, max by (node, device, port) (rate(node_infiniband_symbol_error_total[5m])))",
        )
    if "dcgm" in exporters:
        asked["GPU use by namespace"] = (
            "namespace:aifabric_gpu_utilisation:avg",
            "avg by (namespace) (max by (namespace, UUID) (DCGM_FI_DEV_GPU_UTIL)) / 100",
        )
    return asked


def one_group(folder):
    """All rules in a row, so that their times add up and do not include waiting for each other."""
    paths = write_rules(
        folder, sorted(SOURCES.rule_names(), key=lambda name: (name.startswith(("alerts", "job")), name))
    )
    groups = [group for path in paths for group in yaml.safe_load(path.read_text())["groups"]]
    rules = [rule for group in groups for rule in group["rules"]]
    merged = folder / "all.json"
    merged.write_text(json.dumps({"groups": [{"name": "all", "interval": QUICK_INTERVAL, "rules": rules}]}))
    return merged, [group["name"] for group in groups for _ in group["rules"]]


class Prometheus:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.config = folder / "config"
        self.config.write_text("{}")
        flags = [f"--config.file={self.config}", f"--storage.tsdb.path={folder / 'data'}", "--log.level=error"]
        flags += [f"--web.listen-address={self.address}", "--web.enable-remote-write-receiver"]
        self.process = subprocess.Popen([BINARY, *flags])

    def close(self):
        self.process.kill()
        self.process.wait(30)

    def configure(self, **config):
        eventually(lambda: requests.get(f"http://{self.address}/-/ready", timeout=10).ok, "Prometheus")
        self.config.write_text(json.dumps(config))
        self.process.send_signal(signal.SIGHUP)

    def api(self, path, **params):
        reply = requests.get(f"http://{self.address}/api/v1/{path}", params=params, timeout=60)
        reply.raise_for_status()
        return reply.json()["data"]

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def next_evaluation(self, previous=None):
        def finished():
            groups = [group for group in self.api("rules", exclude_alerts="true")["groups"] if group["evaluationTime"]]
            return groups and groups[0]["lastEvaluation"] != (previous or {}).get("lastEvaluation") and groups[0]

        return eventually(finished, "the rules to run", 300, 0.5)

    def timed(self, query):
        start = time.perf_counter()
        result = self.api("query", query=query)["result"]
        return time.perf_counter() - start, sorted(float(row["value"][1]) for row in result)


def load(prometheus, series):
    """Samples are dated from before the start until after the end, so that every window is full."""
    prometheus.configure()
    now = int(time.time())
    times = range(now - 300, now + 330, SCRAPE_INTERVAL)
    for first in range(0, len(series), BATCH):
        body = remote_write.request(series[first : first + BATCH], times)
        requests.post(f"http://{prometheus.address}/api/v1/write", data=body, timeout=60).raise_for_status()


def report_rules(prometheus, folder):
    merged, group_names = one_group(folder)
    prometheus.configure(rule_files=[str(merged)])
    first = prometheus.next_evaluation()  # It creates the recorded series, which later runs need not.
    before = prometheus.cpu_seconds()
    group = prometheus.next_evaluation(first)
    cpu = prometheus.cpu_seconds() - before
    prometheus.configure()
    rules = list(zip(group_names, group["rules"], strict=True))
    for _, rule in rules:
        if rule["health"] != "ok":
            raise SystemExit(f"{rule['name']} failed: {rule.get('lastError')}")
    print(f"{len(rules)} rules: {group['evaluationTime']:.1f} s elapsed, {cpu:.1f} s of CPU. Goal: 6 s of the 60.")
    for name in dict.fromkeys(group_names):
        print(f"  {sum(rule['evaluationTime'] for owner, rule in rules if owner == name):6.2f} s  group {name}")
    for _, rule in sorted(rules, key=lambda pair: -pair[1]["evaluationTime"])[:10]:
        print(f"  {rule['evaluationTime']:6.2f} s  {rule['name']} {rule.get('labels', {}).get('exporter', '')}")


def report_questions(prometheus, exporters):
    print("| Question | Recorded (ms) | Raw (ms) | Times faster (goal: 5) |")
    for title, queries in questions(exporters).items():
        rounds = [[prometheus.timed(query) for query in queries] for _ in range(REPEATS)]
        (_, ours), (_, theirs) = rounds[0]
        if not ours or len(ours) != len(theirs) or not math.isclose(sum(ours), sum(theirs), rel_tol=0.01):
            raise SystemExit(f"{title}: recorded series say {ours}, and raw ones {theirs}.")
        recorded, raw = (statistics.median(seconds for seconds, _ in side) for side in zip(*rounds, strict=True))
        print(f"| {title} | {recorded * 1000:.0f} | {raw * 1000:.0f} | {raw / recorded:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--exporters", nargs="+", choices=EXPORTERS, default=list(EXPORTERS))
    options = parser.parse_args()
    series = [row for name in options.exporters for number in range(options.nodes) for row in EXPORTERS[name](number)]
    print(f"{options.nodes} nodes, {len(series)} series from {', '.join(options.exporters)}")
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Prometheus(Path(folder))) as prometheus:
        load(prometheus, series)
        report_rules(prometheus, Path(folder))
        report_questions(prometheus, options.exporters)
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
