"""How long all rules take on a synthetic fleet, and how much faster recorded series answer than raw ones.

    tests/setup/with-tools python -m tests.benchmarks.rules [--nodes 1000] [--exporters node_exporter dcgm dts ti]

It starts a real Prometheus on loopback. The rules must end within five minutes, when their samples run out.
The panels are asked of a second one, which holds an hour of the series that they read. The fleet is steady, so the
recorded series repeat through that hour what the rules gave.
"""

import argparse
import collections
import contextlib
import json
import math
import os
import re
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import requests
import yaml

from content.check import LIBRARY, write_rules
from tests.benchmarks import remote_write
from tests.benchmarks.rule_fleet import ALL_EXPORTERS, EXPORTERS
from tests.benchmarks.rule_questions import questions
from tests.lab.core import eventually
from tests.lab.monitoring.server import BINARY

SCRAPE_INTERVAL = 30
BATCH = 5000
QUICK_INTERVAL = "15s"
REPEATS = 3
RULE_INTERVAL = 60
WINDOW, TI_WINDOW = 300, 900
TIME_RANGE = 3600  # with which the dashboards open
STEP = 15  # Grafana's for that range, unless the data source is given a longer scrape interval


def one_group(folder):
    """All rules in a row, so that their times add up and do not include waiting for each other."""
    paths = write_rules(
        folder, sorted(LIBRARY.rule_names(), key=lambda name: (name.startswith(("alerts", "job")), name))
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
        reply = requests.get(f"http://{self.address}/api/v1/{path}", params=params, timeout=150)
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

    def timed_panel(self, query, end, *, is_range):
        """The seconds that it took, and the values at each moment."""
        span = {"start": end - TIME_RANGE, "end": end, "step": STEP} if is_range else {"time": end}
        start = time.perf_counter()
        result = self.api("query_range" if is_range else "query", query=query, **span)["result"]
        seconds = time.perf_counter() - start
        moments = {}
        for row in result:
            for moment, value in row["values"] if is_range else [row["value"]]:
                moments.setdefault(moment, []).append(float(value))
        return seconds, moments


def write(prometheus, series, times):
    for first in range(0, len(series), BATCH):
        body = remote_write.request(series[first : first + BATCH], times)
        requests.post(f"http://{prometheus.address}/api/v1/write", data=body, timeout=60).raise_for_status()


def load(prometheus, series, window=WINDOW):
    """Samples are dated from before the start until after the end, so that every window is full."""
    prometheus.configure()
    now = int(time.time())
    write(prometheus, series, range(now - window, now + 330, SCRAPE_INTERVAL))


def load_history(prometheus, raw, recorded):
    """Returns its end. It goes in two parts, since Prometheus refuses a sample an hour older than its newest."""
    prometheus.configure()
    end = int(time.time()) // RULE_INTERVAL * RULE_INTERVAL
    start, middle = end - TIME_RANGE - WINDOW, end - TIME_RANGE // 2
    for since, until in ((start, middle), (middle, end + 1)):
        for series, interval in ((raw, SCRAPE_INTERVAL), (recorded, RULE_INTERVAL)):
            rows = [(text, first + growth * (since - start), growth) for text, first, growth in series]
            write(prometheus, rows, range(since, until, interval))
    return end


def names_in(queries):
    """Every word, and so every metric's name."""
    return set(re.findall(r"[\w:]+", " ".join(queries)))


def recorded_series(prometheus, names, moment):
    rows = []
    for name in sorted(names & set(prometheus.api("label/__name__/values"))):
        for row in prometheus.api("query", query=name, time=moment)["result"]:
            labels = ",".join(f'{key}="{value}"' for key, value in row["metric"].items() if key != "__name__")
            rows.append((f"{name}{{{labels}}}", float(row["value"][1]), 0))
    return rows


def report_rules(prometheus, folder):
    """Returns a moment at which the recorded series are there: they go stale when the rules stop."""
    merged, group_names = one_group(folder)
    prometheus.configure(rule_files=[str(merged)])
    first = prometheus.next_evaluation()  # It creates the recorded series, which later runs need not.
    before = prometheus.cpu_seconds()
    group = prometheus.next_evaluation(first)
    cpu = prometheus.cpu_seconds() - before
    moment = time.time() - 0.01
    prometheus.configure()
    rules = list(zip(group_names, group["rules"], strict=True))
    for _, rule in rules:
        if rule["health"] != "ok":
            raise SystemExit(f"{rule['name']} failed: {rule.get('lastError')}")
    print(f"{len(rules)} rules: {group['evaluationTime']:.1f} s elapsed, {cpu:.1f} s of CPU. Goal: 6 s of the 60.")
    for name in dict.fromkeys(group_names):
        print(f"  {sum(rule['evaluationTime'] for owner, rule in rules if owner == name):6.2f} s  group {name}")
    by_name = collections.Counter()
    for _, rule in rules:
        by_name[rule["name"]] += rule["evaluationTime"]
    for name, seconds in by_name.most_common(10):
        print(f"  {seconds:6.2f} s  {name}")
    return moment


def agree(ours, theirs):
    """Series tie in a steady fleet, so a ranking may pick other ones: only the values count."""
    return (
        bool(ours)
        and ours.keys() == theirs.keys()
        and all(len(ours[moment]) == len(theirs[moment]) for moment in ours)
        and all(math.isclose(sum(ours[moment]), sum(theirs[moment]), rel_tol=0.01) for moment in ours)
    )


def report_questions(prometheus, exporters, end):
    print("| Panel | Query | Recorded (ms) | Raw (ms) | Times faster (goal: 5) |")
    for question in questions(exporters):
        queries, kind = (question.recorded, question.raw), "range" if question.is_range else "instant"
        rounds = [
            [prometheus.timed_panel(query, end, is_range=question.is_range) for query in queries]
            for _ in range(REPEATS)
        ]
        (_, ours), (_, theirs) = rounds[0]
        if not agree(ours, theirs):
            raise SystemExit(
                f"{question.title}: the answers differ. Recorded series have {len(ours)} moments and end on "
                f"{ours.get(end)}; raw ones have {len(theirs)} and end on {theirs.get(end)}."
            )
        recorded, raw = (statistics.median(seconds for seconds, _ in side) for side in zip(*rounds, strict=True))
        print(f"| {question.title} | {kind} | {recorded * 1000:.0f} | {raw * 1000:.0f} | {raw / recorded:.1f} |")


@contextlib.contextmanager
def running():
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Prometheus(Path(folder))) as prometheus:
        yield prometheus, Path(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--exporters", nargs="+", choices=ALL_EXPORTERS, default=list(EXPORTERS))
    parser.add_argument("--rules-only", action="store_true", help="leave out the panels, which take five minutes")
    options = parser.parse_args()
    asked = questions(options.exporters)
    sources = [ALL_EXPORTERS[name] for name in options.exporters]
    series = [row for source in sources for number in range(options.nodes) for row in source(number)]
    print(f"{options.nodes} nodes, {len(series)} series from {', '.join(options.exporters)}")
    with running() as (prometheus, folder):
        load(prometheus, series, TI_WINDOW if "ti" in options.exporters else WINDOW)
        moment = report_rules(prometheus, folder)
        if options.rules_only:
            return
        recorded = recorded_series(prometheus, names_in(question.recorded for question in asked), moment)
    read = names_in(question.raw for question in asked)
    with running() as (prometheus, _):
        end = load_history(prometheus, [row for row in series if row[0].partition("{")[0] in read], recorded)
        report_questions(prometheus, options.exporters, end)
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
