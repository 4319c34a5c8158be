"""Finds the rate windows that cannot hold two samples. Prometheus loads such a rule, and it records nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils.errors import InvalidInput
from .parameters import seconds

# For each kind of scrape: its name in a message, and the widest window that its rates are read over.
SCRAPES = {
    "dts": ("DTS", "rate_window"),
    "exporters": ("the exporters", "rate_window"),
    "ti": ("the TIs", "ti_rate_window"),
}


def too_short(thresholds: Mapping[str, str], scrape_intervals: Mapping[str, Any]) -> list[str]:
    """A warning for each such window. It is no fault, since a site may not have that source."""
    periods = [("rate_window", "evaluations of the rules", seconds(thresholds["evaluation_interval"]))]
    for name, interval in scrape_intervals.items():
        if name not in SCRAPES or not str(interval).removeprefix("-").isdecimal():
            raise InvalidInput(
                f"scrape_intervals has {name}: {interval!r}. Give whole seconds for any of {', '.join(SCRAPES)}."
            )
        source, window = SCRAPES[name]
        periods.append((window, f"scrapes of {source}", int(interval)))
    return [
        f"{window} is {thresholds[window]}, too short for two {what}, which are {period:g} s apart. Rates can be "
        f"missing, and their alerts silent. Set the threshold {window} to {4 * period:g}s, or shorten that interval."
        for window, what, period in periods
        if seconds(thresholds[window]) < 2 * period
    ]
