"""The geometry of the small plots. A gap in the data is a gap in the line, never a zero or a bridge."""

from __future__ import annotations

import math
from datetime import datetime, timezone
from statistics import median_low
from typing import Any, NamedTuple

from .text import Json

Point = tuple[float, "float | None"]
MOST_LINES = 5  # the style sheet has as many colours and dashes
GAP_STEPS = 1.5  # Prometheus leaves missing samples out, so a longer step than usual is a gap too
LAST_SECOND = 253402300799  # of the year 9999
LARGEST, SMALLEST = 1e30, 1e-9
PREFIXES = ("", "k", "M", "G", "T", "P")


class Frame(NamedTuple):
    width: int
    height: int
    left: int
    right: int
    top: int
    bottom: int


FRAME = Frame(width=480, height=156, left=92, right=474, top=12, bottom=130)


class Line(NamedTuple):
    name: str
    path: str
    latest: str
    peak: str


class Plot(NamedTuple):
    title: str
    lines: list[Line]
    left_out: int
    levels: list[tuple[float, str]]
    start: str
    end: str


class Scale(NamedTuple):
    start: float
    end: float
    ceiling: float

    def x(self, time: float) -> float:
        share = (time - self.start) / (self.end - self.start) if self.end > self.start else 1
        return FRAME.left + share * (FRAME.right - FRAME.left)

    def y(self, value: float) -> float:
        return FRAME.bottom - max(value, 0) / self.ceiling * (FRAME.bottom - FRAME.top)


def draw(plot: Json) -> Plot:
    title, unit = plot.get("title", ""), plot.get("unit", "")
    series = [(item.get("name", ""), _points(item.get("points", []))) for item in plot.get("series", [])]
    series.sort(key=lambda item: _peak(item[1]) if _values(item[1]) else -math.inf, reverse=True)
    if not series or not _values(series[0][1]):
        return Plot(title, [], 0, [], "", "")
    times = [time for _, points in series for time, _ in points]
    scale = Scale(min(times), max(times), _ceiling(_peak(series[0][1])))
    lines = [_line(name, points, scale, unit) for name, points in series[:MOST_LINES]]
    short_unit = "/s" if unit == "errors/s" else unit
    levels = [(scale.y(level), quantity(level, short_unit)) for level in (0, scale.ceiling / 2, scale.ceiling)]
    return Plot(title, lines, len(series) - len(lines), levels, _clock(scale.start), _clock(scale.end))


def quantity(value: float, unit: str) -> str:
    step = 0
    while abs(value) >= 999.5 and step < len(PREFIXES) - 1:
        value, step = value / 1000, step + 1
    if unit == "bytes/s":
        return f"{value:.3g} {PREFIXES[step]}B/s"
    return f"{value:.3g}{PREFIXES[step]} {unit}".replace(" /", "/").strip()


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) < LARGEST else None  # false of NaN too


def _points(pairs: list[list[Any]]) -> list[Point]:
    numbers = ((_number(time), _number(value)) for time, value in pairs)
    return sorted({time: value for time, value in numbers if time is not None and 0 <= time <= LAST_SECOND}.items())


def _values(points: list[Point]) -> list[float]:
    return [value for _, value in points if value is not None]


def _peak(points: list[Point]) -> float:
    return max(_values(points))


def _ceiling(peak: float) -> float:
    """A round figure at or above the peak."""
    if peak < SMALLEST:
        return 1
    decade = 10.0 ** math.floor(math.log10(peak))
    return next((step * decade for step in (1, 2, 3, 4, 6, 8) if step * decade >= peak), 10 * decade)


def _line(name: str, points: list[Point], scale: Scale, unit: str) -> Line:
    if not _values(points):
        return Line(name, "", "no data", "no data")
    steps = [later[0] - earlier[0] for earlier, later in zip(points, points[1:])]
    longest_step = GAP_STEPS * median_low(steps or [0])
    moves, previous = [], None
    for time, value in points:
        if value is not None:
            at = f"{scale.x(time):.1f} {scale.y(value):.1f}"
            joined = previous is not None and time - previous <= longest_step
            moves.append(f"L{at}" if joined else f"M{at}h0")  # h0 shows a lone sample as a dot
        previous = None if value is None else time
    time, value = points[-1]
    latest = quantity(value, unit) if value is not None and scale.end - time <= longest_step else "no data"
    return Line(name, "".join(moves), latest, quantity(_peak(points), unit))


def _clock(time: float) -> str:
    return f"{datetime.fromtimestamp(time, timezone.utc):%H:%M} UTC"
