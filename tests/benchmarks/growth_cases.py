"""The work that growth.py measures. It starts this module once for each case and size, so that the peak is its own.

A case prepares its input and returns the work, as a function that gives the number of items that it has handled.
"""

import gc
import json
import re
import sys
import time
from pathlib import Path
from statistics import median

from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import filter_loader, init_plugin_loader, lookup_loader

from tests import modules


def _hostlist(size):
    """The dearest kind: a line and a host for each entry."""
    return "".join(f"gpu{number:06}:8123:mlx5_0\n" for number in range(size))


def _inventory(path, /, **settings):
    Path(path).write_text(json.dumps(settings))
    return lambda: len(InventoryManager(DataLoader(), [path]).hosts)


def hostlist_parser(size):
    text, parse = _hostlist(size), filter_loader.get("aifabric.telemetry.parse_hostlist").j2_function
    return lambda: len(parse(text))


def hostlist_inventory(size, folder):
    Path(folder, "hostlist.txt").write_text(_hostlist(size))
    return _inventory(f"{folder}/growth.hostlist.yml", plugin="aifabric.telemetry.hostlist", path="hostlist.txt")


def utm_members(size, urls, changed):
    """Each repeat has a UTM of its own."""
    utms = iter(urls)
    members = [{"url": f"http://gpu{number // 4:04}:{8123 + number % 4}"} for number in range(size)]

    def work():
        result = modules.run("utm_members", url=next(utms), members=members)
        assert result["changed"] == changed
        return len(result["members"])

    return work


def utm_info(size, url):
    return lambda: len(modules.run("utm_info", url=url)["instances"])


def lookup(size, name, terms, options):
    return lambda: len(lookup_loader.get(name).run(terms, {}, **options))


def dts_info(size, kubeconfig):
    return lambda: len(modules.run("dts_info", kubeconfig=kubeconfig, diagnose=True)["targets"])


def dpus_inventory(size, kubeconfig, folder):
    return _inventory(f"{folder}/growth.dpus.yml", plugin="aifabric.telemetry.dpus", kubeconfig=kubeconfig)


def _site(size, faulty):
    """A host with two TIs for every five DPUs. If faulty, each has a fault of its own.

    One TI and one DPU stay healthy, since a fault that all DPUs have is listed once.
    """
    from tests.unit.health import evidence

    site = evidence.Site(size)
    site.hosts.update({name: evidence.host(name) for name in (f"gpu{n:02}" for n in range(1, size // 5 + 1))})
    tis = [ti for host in site.hosts.values() for ti in host["instances"]]
    site.members.update({ti["member"]: "running" for ti in tis})
    site.prometheus["fresh_tis"] = [ti["target"] for ti in tis]
    for kind in ("TI", "DPU") if faulty else ():
        for name in site.prometheus[f"fresh_{kind.lower()}s"][1:]:
            site.spoil(kind, name, "stale")
    faults = len(site.health()["faults"])
    assert faults == (len(tis) + size - 2 if faulty else 0), faults
    return site


def diagnosis(size, faulty):
    from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health import summary

    site = _site(size, faulty)

    def work():
        found = site.diagnose()
        assert summary.lines(found.health) and summary.artifact(found.health)
        assert all(map(summary.failure, found.blamed.values()))
        return len(found.health["dpus"])

    return work


def report(size, faulty, folder):
    from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health import files as health_files

    site = _site(size, faulty)
    health = site.health()

    def work():
        health_files.write(Path(folder), health, list(site.hosts))
        return len(json.loads(Path(folder, "health.json").read_text())["dpus"])

    return work


def measure(case, size, repeats, arguments):
    """The median leaves out what only the first repeat pays, such as imports, which would hide growth."""
    init_plugin_loader()  # only after this can the collection be imported
    work, seconds = globals()[case](size, **arguments), []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        count = work()
        seconds.append(time.process_time() - start)
        assert count == size, f"{case} handled {count} of {size}"
    # Unlike ru_maxrss, this does not start at the parent's size.
    kibibytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    return {"seconds": median(seconds), "first": seconds[0], "megabytes": kibibytes * 1024 / 1e6}


if __name__ == "__main__":
    print(json.dumps(measure(**json.load(sys.stdin))))
