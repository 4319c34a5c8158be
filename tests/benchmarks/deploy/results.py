"""Medians, spread and ratios. `runs` is {way: {"first" or "rerun": [timings]}}."""

from statistics import median
from typing import NamedTuple

from tests.benchmarks.common import table

TARGET_HOSTS = 16
RUNS = {"first": "First run", "rerun": "Nothing to change"}
FIGURES = {**RUNS, **{f"{run}_cpu": f"{title}, controller's CPU" for run, title in RUNS.items()}}


class Target(NamedTuple):
    figure: str
    slower: str
    faster: str
    bound: int

    def is_met(self, ratio):
        return ratio <= self.bound if self.slower == "ours" else ratio >= self.bound

    def __str__(self):
        return f"{'at most' if self.slower == 'ours' else 'at least'} {self.bound}"


TARGETS = (
    Target("first", "stock", "ours", 5),
    Target("first", "script", "ours", 1),
    Target("rerun", "stock", "ours", 10),
    Target("first_cpu", "ours", "floor", 4),
    Target("rerun_cpu", "ours", "floor", 2),
)


def medians(runs):
    """{way: {figure: seconds}}"""
    return {
        way: {
            run + suffix: round(median(getattr(timing, clock) for timing in timings), 2)
            for run, timings in its.items()
            if timings
            for suffix, clock in (("", "seconds"), ("_cpu", "cpu"))
        }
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
            name = f"{FIGURES[target.figure]}: {target.slower} / {target.faster}"
            ratio = seconds[target.slower][target.figure] / seconds[target.faster][target.figure]
            verdict = "met" if target.is_met(ratio) else "**missed**"
            rows.append([name, f"{ratio:.2f}", target, verdict if hosts == TARGET_HOSTS else "not judged at this size"])
            missed += [name] if hosts == TARGET_HOSTS and not target.is_met(ratio) else []
    return table(["Ratio of medians", "Measured", "Target", "Verdict"], rows) if rows else "", missed
