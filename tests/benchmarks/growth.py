"""Time and peak memory at a usual size and at ten times it. README.md has the method.

Prints Markdown, and fails beyond a limit. After each measurement, build/bench-growth.json has the figures so far.
"""

import argparse
import contextlib
import json
import subprocess
import sys
from collections import defaultdict
from statistics import median

from tests.benchmarks import projection
from tests.benchmarks.common import environment, machine, positive, progress, save, table
from tests.benchmarks.deploy.observer import Observer
from tests.benchmarks.deploy.results import RUNS
from tests.benchmarks.deploy.runs import deploy_twice
from tests.benchmarks.deploy.site import Site
from tests.benchmarks.deploy.ways import measured, playbook, timed
from tests.lab.cluster import DNS_ADDRESS, DTS_PORTS, Dpf, api, control_plane, crds
from tests.lab.core import Lab, LabError, eventually
from tests.lab.hosts import Host
from tests.lab.hosts.utm_standin import running_utm

MOST_GROWTH = 12  # for ten times the size
MOST_MEGABYTES = 300
MOST_EXPORT_GROWTH = 3  # for a hundred times the hosts
REPEATS = 3
DIG_REPEATS, DIG_TURNS = 15, 3
LOOKUP, DIG = "aifabric.telemetry.dpu_targets", "community.general.dig"
DPUS_A_SERVICE = 500  # about what one DNS message holds


def measure(case, size, repeats=REPEATS, **arguments):
    """Runs a case of growth_cases.py in a new process."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.benchmarks.growth_cases"],
        input=json.dumps({"case": case, "size": size, "repeats": repeats, "arguments": arguments}, default=str),
        env=environment(),
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    if done.returncode:
        raise LabError(f"{case} failed at {size}:\n{done.stderr[-3000:]}")
    return json.loads(done.stdout)


class Results:
    def __init__(self):
        self.figures = defaultdict(dict)  # {the work's title: {size: {seconds, megabytes}}}
        self.sections, self.missed = [], []

    def note(self, title, size, figures):
        progress(f"{title}, at {size:,}: {figures['seconds']:.3f} s, {figures['megabytes']:.0f} MB")
        self.figures[title][size] = figures
        save("bench-growth.json", self.figures)

    def measure(self, title, case, size, **arguments):
        self.note(title, size, measure(case, size, **arguments))

    def judge(self, title, faults):
        self.missed += [f"{title} ({', '.join(faults)})"] if faults else []
        return f"**missed**: {', '.join(faults)}" if faults else "met"

    def table(self):
        rows = []
        for title, by_size in self.figures.items():
            (few, small), (many, large) = sorted(by_size.items())
            growth = {name: large[name] / small[name] for name in small}
            most = MOST_GROWTH * many / few / 10
            limits = {
                "time": growth["seconds"] > most,
                "memory": growth["megabytes"] > most,
                f"{MOST_MEGABYTES} MB": max(small["megabytes"], large["megabytes"]) > MOST_MEGABYTES,
            }
            row = [title, f"{few:,} and {many:,}"]
            for name, form in (("seconds", ".3g"), ("megabytes", ".0f")):
                row += [f"{small[name]:{form}} and {large[name]:{form}}", f"{growth[name]:.1f}"]
            rows.append([*row, self.judge(title, [name for name, passed in limits.items() if passed])])
        verdict = f"At most {MOST_GROWTH}-fold and {MOST_MEGABYTES} MB"
        return table(["Work", "Sizes", "Seconds", "Growth", "Peak MB", "Growth", verdict], rows)


def hosts(results, options):
    timings = {title: {} for title in RUNS.values()}

    def note(title, count, timing):
        for clock, seconds in (("elapsed", timing.seconds), ("controller's CPU", timing.cpu)):
            results.note(f"Hosts: {title}, {clock}", count, {"seconds": seconds, "megabytes": timing.megabytes})

    for count in sorted(options.hosts):
        progress(f"Starting {count} hosts.")
        site = Site(count, options.forks)
        for run, timing in deploy_twice(site, Observer(site), "ours", f"hosts{count}"):
            timings[RUNS[run]][count] = timing
            note(RUNS[run].lower(), count, timing)
        note("`verify`", count, timed(site, playbook(site, "aifabric.telemetry.verify"), f"verify-hosts{count}"))
    site.close_connections()
    site.on_each_host(Host.power_off)
    results.sections.append(projection.markdown(timings))


def export(results, options):
    """The whole playbook, into a new folder each time."""
    folder, costs = Lab.current().directory, {}
    (folder / "export.hostlist.yml").write_text("plugin: aifabric.telemetry.hostlist\npath: export.txt\n")
    for size in (10, 1_000, 10_000):
        (folder / "export.txt").write_text(f"gpu[00001-{size:05}]:8123:mlx5_0\n")
        command = ["ansible-playbook", "aifabric.telemetry.export", "--inventory", folder / "export.hostlist.yml"]
        places = [folder / f"export-{size}-{number}" for number in range(REPEATS)]
        timings = [measured([*command, "-e", f"monitoring_export_dir={place}"], place.name) for place in places]
        if f"gpu{size:05}:8123" not in "".join(path.read_text() for path in places[0].rglob("*.yml")):
            raise LabError(f"The export of {size} hosts lacks the last one.")
        costs[size] = {"seconds": median(it.cpu for it in timings), "megabytes": max(it.megabytes for it in timings)}
        if size > 10:
            results.note("Hosts: `export`", size, costs[size])
    ratio = costs[1_000]["seconds"] / costs[10]["seconds"]
    verdict = results.judge("`export`", ["1,000 hosts against 10"] if ratio > MOST_EXPORT_GROWTH else [])
    row = [f"{costs[10]['seconds']:.2f}", f"{costs[1_000]['seconds']:.2f}", f"{ratio:.2f}", verdict]
    head = ["`export`, CPU for 10 hosts, s", "For 1,000, s", "Ratio", f"At most {MOST_EXPORT_GROWTH}"]
    results.sections.append(table(head, [row]))


def members(results, options):
    for size in (200, 2_000):
        with contextlib.ExitStack() as stack:
            urls = [stack.enter_context(running_utm()).url for _ in range(REPEATS)]
            results.measure("UTM members: adding all", "utm_members", size, urls=urls, changed=True)
            results.measure("UTM members: nothing to change", "utm_members", size, urls=urls, changed=False)
            results.measure("UTM members: `utm_info`", "utm_info", size, url=urls[0])


def hostlist(results, options):
    for size in (10_000, 100_000):
        results.measure("Hostlist entries: the parser", "hostlist_parser", size)
        results.measure("Hostlist entries: the inventory", "hostlist_inventory", size, folder=Lab.current().directory)


def dpus(results, options):
    lab = Lab.current()
    control_plane.start(lab)
    dpf, access = Dpf(lab), {"kubeconfig": api.kubeconfig(lab)}
    crds.install(dpf.api, crds.current(lab))
    for size in (500, 5_000):
        progress(f"Making {size:,} DPUs.")
        for first in range(len(dpf.dpus()), size, DPUS_A_SERVICE):
            dpf.add_deployment(f"from{first}", dpus=DPUS_A_SERVICE, config_ports=DTS_PORTS)
        services = [service["metadata"]["name"] for service in dpf.services()]
        srv_names = [f"_httpserverport._tcp.{name}.{dpf.namespace}.svc.cluster.local" for name in services]
        for name in srv_names:
            eventually(lambda name=name: _records(name) == DPUS_A_SERVICE, f"DNS to list {name}", interval=1)
        by_dns = {"name": LOOKUP, "terms": srv_names, "options": {"nameserver": DNS_ADDRESS}}
        results.measure("DPUs: the lookup, by DNS", "lookup", size, **by_dns)
        results.measure("DPUs: the lookup, by EndpointSlices", "lookup", size, name=LOOKUP, terms=[], options=access)
        results.measure("DPUs: `dts_info`", "dts_info", size, **access)
        results.measure("DPUs: the inventory", "dpus_inventory", size, folder=lab.directory, **access)
    _beside_dig(results, srv_names[0])
    for name in ("coredns", "kube-apiserver", "etcd"):
        lab.stop(name)


def _records(srv_name):
    command = ["dig", f"@{DNS_ADDRESS}", "+short", "+tcp", "SRV", srv_name]
    return len(subprocess.run(command, capture_output=True, timeout=60, check=False).stdout.splitlines())


def _beside_dig(results, srv_name):
    """Both get fields, not lines of text. They take turns, so that both meet the same machine."""
    calls = {
        LOOKUP: {"terms": [srv_name], "options": {"nameserver": DNS_ADDRESS}},
        DIG: {"terms": [srv_name, f"@{DNS_ADDRESS}"], "options": {"qtype": "SRV", "flat": 0, "fail_on_error": True}},
    }
    turns = [
        {name: measure("lookup", DPUS_A_SERVICE, DIG_REPEATS, name=name, **call) for name, call in calls.items()}
        for _ in range(DIG_TURNS)
    ]
    rows = []
    for call, figure in (("First", "first"), ("Later", "seconds")):
        ours, dig = (median(turn[name][figure] for turn in turns) * 1000 for name in calls)
        verdict = results.judge(f"{call} call of the lookup", ["slower than dig"] if ours > dig else [])
        rows.append([call, f"{ours:.1f}", f"{dig:.1f}", f"{ours / dig:.2f}", verdict])
    head = [f"Call, for {DPUS_A_SERVICE} SRV records", "`dpu_targets`, ms", f"`{DIG}`, ms", "Ratio", "At most 1"]
    results.sections.append(table(head, rows))


def verify(results, options):
    folder = Lab.current().directory / "report"
    for size in (500, 5_000):
        for state, faulty in (("healthy", False), ("at fault", True)):
            results.measure(f"DPUs: `verify`'s diagnosis, {state}", "diagnosis", size, faulty=faulty)
            results.measure(f"DPUs: `verify`'s report, {state}", "report", size, faulty=faulty, folder=folder)


# Playbooks come first: a command's peak is never below that of the process that started it, which grows later.
PARTS = {part.__name__: part for part in (hosts, export, members, hostlist, dpus, verify)}


def parse():
    parser = argparse.ArgumentParser(prog="make bench-growth ARGS=", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    parser.add_argument("--hosts", nargs=2, type=positive, default=[4, 40], help="default: 4 40")
    parser.add_argument("--forks", type=positive, default=16, help="default: %(default)s")
    options = parser.parse_args()
    if len(set(options.hosts)) < 2:
        parser.error("--hosts takes two different numbers")
    return options


def main():
    options, results = parse(), Results()
    for name, part in PARTS.items():
        if name in options.parts:
            part(results, options)
    print("", machine("general"), results.table(), *results.sections, sep="\n\n", flush=True)
    if results.missed:
        sys.exit(f"Limits missed: {'; '.join(results.missed)}.")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
