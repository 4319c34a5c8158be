"""Medians, spread and ratios. `runs` is {way: {"first" or "rerun": [timings]}}."""

from statistics import median
from typing import NamedTuple

from tests.benchmarks.common import table

TARGET_HOSTS = 16
RUNS = {"first": "First run", "rerun": "Nothing to change"}


class Target(NamedTuple):
    run: str
    slower: str
    faster: str
    bound: int

    def is_met(self, ratio):
        return ratio <= self.bound if self.slower == "ours" else ratio >= self.bound

    def __str__(self):
        return f"{'at most' if self.slower == 'ours' else 'at least'} {self.bound}"


TARGETS = (
    Target("rerun", "stock", "ours", 10),
    Target("rerun", "ours", "floor", 2),
    Target("first", "stock", "ours", 3),
    Target("first", "script", "ours", 2),
)


def medians(runs):
    return {
        way: {run: round(median(timing.seconds for timing in timings), 2) for run, timings in its.items() if timings}
        for way, its in runs.items()
        if any(its.values())
    }


def times(runs):
    def cells(timings):
        seconds = [timing.seconds for timing in timings]
        spread = f"{min(seconds):.1f} to {max(seconds):.1f}"
        cpu = [f"{median(getattr(timing, name) for timing in timings):.1f}" for name in ("cpu", "machine_cpu")]
        return f"{median(seconds):.1f}", spread, *cpu

    head = [title for run in RUNS.values() for title in (f"{run}, s", "Spread", "Controller's CPU, s", "All CPU, s")]
    return table(["Way", *head], [[way, *cells(its["first"]), *cells(its["rerun"])] for way, its in runs.items()])


def ratios(runs, hosts):
    """The table, and the names of the missed targets. They are judged only at the size that they were set for."""
    seconds, rows, missed = medians(runs), [], []
    for target in TARGETS:
        if target.slower in seconds and target.faster in seconds:
            name = f"{RUNS[target.run]}: {target.slower} / {target.faster}"
            ratio = seconds[target.slower][target.run] / seconds[target.faster][target.run]
            verdict = "met" if target.is_met(ratio) else "**missed**"
            rows.append([name, f"{ratio:.2f}", target, verdict if hosts == TARGET_HOSTS else "not judged at this size"])
            missed += [name] if hosts == TARGET_HOSTS and not target.is_met(ratio) else []
    return table(["Ratio of medians", "Measured", "Target", "Verdict"], rows) if rows else "", missed
