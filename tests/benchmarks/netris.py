"""Requests and CPU time of the Netris plugins as a fleet grows, against the stand-in over HTTPS. It needs no lab.

tests/setup/with-tools python -m tests.benchmarks.netris [--servers 100 1000]

Each server has 2 DPUs of 16 VFs, and two VFs of each DPU go into one of 10 V-Nets. The CPU time is the plugin's alone:
it runs in a process apart from the stand-in, and its imports are not counted.
"""

import argparse
import importlib
import json
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader, inventory_loader

from tests.lab.netris import MGMT_NUMBER, MGMT_TYPE, UPLINK_TYPE, serving
from tests.modules import run

INDEXES, VF_COUNT, VNETS = (1, 2), 16, 10
ATTACHED = [f"pf{pf}vf0-dpu{index}" for index in INDEXES for pf in (0, 1)]
MODULES = ("netris_server_dpus", "netris_vnet_ports", "netris_dpu_info")
INVENTORY = "aifabric.telemetry.netris"
TYPES = {"port1": UPLINK_TYPE, "port2": UPLINK_TYPE, "mgmt_port": MGMT_TYPE, "mgmt_port_number": MGMT_NUMBER}
CPU_NOISE = 2  # times the linear growth. Quadratic work would show as 10 at the default sizes


class Cost(NamedTuple):
    requests: int
    writes: int
    cpu: float


def load_plugins():
    init_plugin_loader()
    inventory_loader.get(INVENTORY)
    for name in MODULES:
        importlib.import_module(f"ansible_collections.aifabric.telemetry.plugins.modules.{name}")


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def count_hosts(path):
    return len(InventoryManager(DataLoader(), [path]).hosts)


def dpu(server, index):
    ports = {name: f"eth{3 * index + offset}" for offset, name in enumerate(("port1", "port2", "mgmt_port"))}
    automatic = dict.fromkeys(("management_address", "loopback_address", "asn"), "auto")
    return {"serial_number": f"mt-{server}-{index}", "vf_count": VF_COUNT, **ports, **automatic}


def arrange(controller, count):
    """Returns the options that register the DPUs, and those that attach their VFs."""
    names = [f"gpu{number:04}" for number in range(count)]
    controller.agents_report = True
    for name in names:
        controller.add_server(name)
    vnets = []
    for number in range(VNETS):
        controller.add_vnet(f"vnet{number}", tenant=f"tenant{number}", vlan=100 + number)
        vnets.append({"name": f"vnet{number}", "ports": [{"interfaces": ATTACHED, "servers": names[number::VNETS]}]})
    servers = [{"name": name, "dpus": [dpu(name, index) for index in INDEXES]} for name in names]
    return {"servers": servers, "port_map_types": TYPES}, {"vnets": vnets, "wait_timeout": 0}


def measure(netris, worker, count, source):
    register, attach = arrange(netris.reset().controller, count)
    costs = {}

    def step(name, work, *arguments, **options):
        netris.requests.clear()
        result, cpu = worker.submit(timed, work, *arguments, **options).result()
        costs[name] = Cost(len(netris.requests), len(netris.writes()), cpu)
        return result

    step("register", run, "netris_server_dpus", **netris.login, **register)
    step("attach", run, "netris_vnet_ports", **netris.login, **attach)
    step("register, rerun", run, "netris_server_dpus", **netris.login, **register)
    step("attach, rerun", run, "netris_vnet_ports", **netris.login, **attach)
    info = step("info", run, "netris_dpu_info", **netris.login, memberships=True)
    hosts = step("inventory", count_hosts, str(source))

    seen = len(info["dpus"]), len(info["vfs"]), hosts, [cost.writes for cost in costs.values()]
    expected = count * len(INDEXES), count * len(ATTACHED), count * (1 + len(INDEXES)), [count, VNETS, 0, 0, 0, 0]
    if seen != expected:
        sys.exit(f"DPUs, attached VFs, hosts and each step's writes are {seen}, not {expected}.")
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--servers", type=int, nargs=2, default=[100, 1000], metavar=("FEW", "MANY"))
    few, many = parser.parse_args().servers
    if not VNETS <= few < many:
        parser.error(f"FEW must be at least {VNETS}, and less than MANY.")
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder)) as netris,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), load_plugins) as worker,
    ):
        source = Path(folder, "netris.yml")
        source.write_text(json.dumps({"plugin": INVENTORY, **netris.login}))
        small, large = (measure(netris, worker, count, source) for count in (few, many))

    print(f"{'servers':<16}{few:>10}{'':>8}{many:>10}\n{'':<16}" + f"{'requests':>10}{'CPU s':>8}" * 2)
    for name in small:
        print(f"{name:<16}" + "".join(f"{cost.requests:>10}{cost.cpu:>8.2f}" for cost in (small[name], large[name])))
    growth = many / few
    missed = [
        name
        for name in small
        if large[name].requests > growth * small[name].requests
        or large[name].cpu > CPU_NOISE * growth * small[name].cpu
    ]
    if missed:
        sys.exit(f"These grow faster than the number of servers: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
