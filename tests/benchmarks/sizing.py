"""The real Prometheus's memory for each series and disk for each sample, and the table of README.md.

    tests/lab/lab run --parts none -- tests/setup/with-tools python -m tests.benchmarks.sizing

It takes about two minutes. All counters are synthetic.
"""

import contextlib
import json
import random
import statistics
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import requests

from tests.lab.core import Lab, eventually
from tests.lab.monitoring.server import BINARY, call

GIB = 2**30
PER_DPU, PER_PORT, PER_TARGET = 300, 30, 5  # series; Prometheus adds the last for each target
PORTS_PER_TI = 2000
MEASURED = ((100, 1000), (400, 4000), (1000, 10000))  # DPUs and ports
PROJECTED = ((16, 0), (100, 1000), (500, 5000), (1000, 10000), (0, 50000), (5000, 0), (5000, 50000))
QUICK_INTERVAL, ROUNDS = 8, 3
INTERVAL, DAYS, BLOCK = 30, 10, 7200  # the default scrape interval and retention, and the seconds in a block
MEMORY_MARGIN, DISK_MARGIN = 2, 1.25
LOG_SECONDS = 6 * 3600  # allowed for the write-ahead log, which Prometheus shortens every two hours
ADDRESS = "127.0.0.1"


def dpu_series(number):
    labels = f'source="worker{number}-0000-89-00",hca="mlx5_0"'
    return [f"pf0vf{n // 20}_eth_counter_{n % 20}{{{labels}}}" for n in range(PER_DPU)]


def port_series(number):
    labels = f'port_guid="0x{0xB83FD20300000000 + number // 64:x}",port_num="{number % 64 + 1}"'
    return [f"PortCounter{n}Extended{{{labels}}}" for n in range(PER_PORT)]


def value(position, seconds):
    """One counter in three is busy, at up to 100 Gbit/s and unevenly. The others stand still, as error counters do."""
    return 0 if position % 3 else int((seconds + random.random()) * 12.5e9 / 10 ** (position % 4))


class Exporter(BaseHTTPRequestHandler):
    def do_GET(self):
        _, kind, first, count = self.path.split("/")
        series_of = dpu_series if kind == "dpu" else port_series
        series = [name for number in range(int(first), int(first) + int(count)) for name in series_of(number)]
        now = time.monotonic()
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write("".join(f"{name} {value(n, now)}\n" for n, name in enumerate(series)).encode())

    def log_message(self, *arguments):
        pass


def targets(dpus, ports):
    """The labels that our jobs give."""
    for n in range(dpus):
        name = f"worker{n}-0000-89-00"
        labels = {"job": "dts-metrics", "dpu_instance": name, "dpu": name, "host_node": f"worker{n}"}
        yield {**labels, "instance": f"198.18.{n // 250}.{n % 250}:30342", "__metrics_path__": f"/dpu/{n}/1"}
    for first in range(0, ports, PORTS_PER_TI):
        path = f"/port/{first}/{min(PORTS_PER_TI, ports - first)}"
        labels = {"job": "ufm-telemetry", "ti_host": f"gpu{first}", "ti_hca": "mlx5_0"}
        yield {**labels, "instance": f"gpu{first}:8123", "__metrics_path__": path}


def series_count(dpus, ports):
    return dpus * PER_DPU + ports * PER_PORT + len(list(targets(dpus, ports))) * PER_TARGET


def own_metrics():
    with contextlib.suppress(requests.ConnectionError):
        lines = [line.rpartition(" ") for line in call(ADDRESS, "/metrics").text.splitlines() if line[0] != "#"]
        return {name: float(number) for name, _, number in lines}
    return {}


def scrape(dpus, ports, exporter, folder):
    """The peak resident bytes, and the log's bytes for each sample once every series exists."""
    job = {
        "job_name": "fleet",
        "scrape_interval": f"{QUICK_INTERVAL}s",
        "static_configs": [{"targets": [exporter], "labels": labels} for labels in targets(dpus, ports)],
    }
    (folder / "config").write_text(json.dumps({"scrape_configs": [job]}))
    flags = [f"--config.file={folder / 'config'}", f"--storage.tsdb.path={folder / 'data'}"]
    flags += [f"--web.listen-address={ADDRESS}:9090", "--scrape.discovery-reload-interval=100ms"]
    series = series_count(dpus, ports)

    def reached(metric, least):
        def once():
            seen = own_metrics()
            return seen.get(metric, 0) >= least and seen

        return eventually(once, f"{metric} to reach {least}", 120, 0.5)

    samples, log = 'prometheus_tsdb_head_samples_appended_total{type="float"}', "prometheus_tsdb_wal_storage_size_bytes"
    with subprocess.Popen([BINARY, *flags, "--log.level=error"]) as process:
        try:
            first = reached("prometheus_tsdb_head_series", series)
            last = reached(samples, first[samples] + (ROUNDS - 1) * series)
            status = Path(f"/proc/{process.pid}/status").read_text()
        finally:
            process.kill()
    peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
    return peak, (last[log] - first[log]) / (last[samples] - first[samples])


def store(dpus, ports, folder):
    """Bytes for each sample in a whole block, index included. Prometheus's own code writes it, without the wait."""
    series = [name for n in range(dpus) for name in dpu_series(n)]
    series += [name for n in range(ports) for name in port_series(n)]
    times = range(BLOCK, 2 * BLOCK, INTERVAL)
    with (folder / "samples").open("w") as file:
        for position, name in enumerate(series):
            file.writelines(f"{name} {value(position, seconds)} {seconds}\n" for seconds in times)
        file.write("# EOF\n")
    command = ["promtool", "tsdb", "create-blocks-from", "openmetrics", folder / "samples", folder / "blocks"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    size = sum(path.stat().st_size for path in (folder / "blocks").rglob("*") if path.is_file())
    return size / (len(series) * len(times))


def measure(exporter):
    print("| DPUs | Ports | Series | Peak memory (MiB) | Log, bytes a sample | Block, bytes a sample |")
    rows = []
    for dpus, ports in MEASURED:
        with tempfile.TemporaryDirectory() as folder:
            memory, log = scrape(dpus, ports, exporter, Path(folder))
            block = store(dpus // 100, ports // 100, Path(folder))
        series = series_count(dpus, ports)
        print(f"| {dpus:,} | {ports:,} | {series:,} | {memory / 2**20:,.0f} | {log:.1f} | {block:.2f} |", flush=True)
        rows.append((series, memory, log, block))
    return zip(*rows, strict=True)


def main():
    Lab.current()  # its network namespace keeps the listeners off the machine's own
    random.seed(0)
    with ThreadingHTTPServer((ADDRESS, 0), Exporter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        counts, memories, logs, blocks = measure(f"{ADDRESS}:{server.server_port}")
        server.shutdown()
    each, base = statistics.linear_regression(counts, memories)
    print(f"\nMemory: {base / 2**20:.0f} MiB and {each:.0f} bytes a series\n")
    print("| DPUs | Ports | Series | Memory (GiB) | Disk (GiB) |")
    for dpus, ports in PROJECTED:
        series = series_count(dpus, ports)
        memory = MEMORY_MARGIN * (base + each * series)
        disk = DISK_MARGIN * series / INTERVAL * (DAYS * 86400 * max(blocks) + LOG_SECONDS * max(logs))
        print(f"| {dpus:,} | {ports:,} | {series:,} | {memory / GIB:.1f} | {disk / GIB:.1f} |")


if __name__ == "__main__":
    main()
