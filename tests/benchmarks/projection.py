"""What a fleet would take in AWX slices, from the controller's cost at two sizes. README.md explains it."""

import math

from tests.benchmarks.common import table

AWX_FORKS = 50  # as in awx/configuration.yml
FLEETS = ((1_000, 10), (10_000, 100), (10_000, 40))  # hosts and slices


class Cost:
    """Of one kind of run. `timings` has a Timing for each of two numbers of hosts."""

    def __init__(self, timings):
        (few, small), (many, large) = sorted(timings.items())
        self.per_host = max((large.cpu - small.cpu) / (many - few), 0)
        self.fixed = max(small.cpu - few * self.per_host, 0)
        self.wave = small.seconds

    def cpu(self, hosts):
        return self.fixed + hosts * self.per_host

    def seconds(self, hosts):
        """On one core, with no credit for waits that overlap the controller's work."""
        return self.cpu(hosts) + math.ceil(hosts / AWX_FORKS) * self.wave


def markdown(timings):
    """`timings` is {the run's title: {hosts: Timing}}."""
    costs = {title: Cost(its) for title, its in timings.items()}
    inputs = table(
        ["Measured", "Controller's CPU: fixed, s", "For each host, s", "One wave, s"],
        [[title, f"{cost.fixed:.1f}", f"{cost.per_host:.2f}", f"{cost.wave:.1f}"] for title, cost in costs.items()],
    )
    rows = [
        [
            f"{hosts:,}",
            slices,
            hosts // slices,
            *(f"{cost.seconds(hosts // slices) / 60:.1f}" for cost in costs.values()),
            *(f"{slices * cost.cpu(hosts // slices) / 60:.0f}" for cost in costs.values()),
        ]
        for hosts, slices in FLEETS
    ]
    head = [f"{title}, {unit}" for unit in ("minutes", "core minutes in all") for title in costs]
    projected = table(["Hosts (projected)", "Slices, a core each", "Hosts a slice", *head], rows)
    return f"{inputs}\n\n**A projection, not a measurement:**\n\n{projected}"
