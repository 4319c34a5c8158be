"""Times one deployment made in several ways on one lab. tests/benchmarks/README.md has the method.

Prints Markdown. After each run, build/bench.json has the medians so far, and build/bench-runs.json every timing.
"""

import argparse
import sys

from tests.benchmarks.common import machine, positive, progress, save
from tests.benchmarks.deploy import results
from tests.benchmarks.deploy.observer import Observer
from tests.benchmarks.deploy.runs import deploy_twice
from tests.benchmarks.deploy.site import INSTANCES, Site
from tests.benchmarks.deploy.ways import WAYS, timed
from tests.lab.core import LabError


def parse():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--hosts", type=positive, default=results.TARGET_HOSTS, help="default: %(default)s")
    parser.add_argument("--rounds", type=positive, default=3, help="default: %(default)s")
    parser.add_argument("--forks", type=positive, default=16, help="default: %(default)s")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS), help="default: all")
    return parser.parse_args()


def one_round(site, observer, ways, number):
    """Yields (way, run, timing). The floor meets what the others meet: first an empty lab, then a running fleet."""
    label = f"round{number}"
    if "floor" in ways:
        site.clean()
        yield "floor", "first", timed(site, WAYS["floor"](site), f"floor-first-{label}")
    others = [way for way in ways if way != "floor"]
    for index in range(len(others)):
        way = others[(index + number - 1) % len(others)]  # each round starts with another
        for run, timing in deploy_twice(site, observer, way, label):
            yield way, run, timing
    if "floor" in ways:
        yield "floor", "rerun", timed(site, WAYS["floor"](site), f"floor-rerun-{label}")


def main():
    options = parse()
    progress(f"Starting {options.hosts} hosts.")
    site = Site(options.hosts, options.forks)
    observer = Observer(site)
    runs = {way: {run: [] for run in results.RUNS} for way in WAYS if way in options.ways}
    timings = []
    for number in range(1, options.rounds + 1):
        for way, run, timing in one_round(site, observer, runs, number):
            progress(f"Round {number} of {options.rounds}: {way}, {run}: {timing.seconds:.1f} s")
            runs[way][run].append(timing)
            timings.append({"round": number, "way": way, "run": run, **timing._asdict()})
            save("bench.json", results.medians(runs))
            save("bench-runs.json", {"options": vars(options), "timings": timings})
    ratios, missed = results.ratios(runs, options.hosts)
    size = f"{options.hosts} hosts with {len(INSTANCES)} TIs each, {options.forks} forks, rounds: {options.rounds}."
    print("", f"{size} {machine('docker')}", results.times(runs), ratios, sep="\n\n", flush=True)
    if missed:
        sys.exit(f"Targets missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
