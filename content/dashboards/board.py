"""A dashboard: its variables, its rows and their layout."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from grafana_foundation_sdk.builders import dashboard as sdk
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import dashboard as models

from .links import uid
from .panels import DATASOURCE, Panel

TAG = "aifabric"
GRID_WIDTH = 24


@dataclass(frozen=True)
class Row:
    title: str
    panels: Sequence[Panel]
    collapsed: bool = False  # Grafana runs no query of a collapsed row until it is opened


def variable(name: str, title: str, series: str, *, label: str = "", multi: bool = False) -> sdk.QueryVariable:
    """A choice among the values that `label` (by default `name`) has on `series`.

    Match it as `="$name"`, or as `=~"$name"` if it is `multi`, which starts on "All". Grafana escapes values for
    exactly those two forms. It leaves double quotes alone, so neither such values nor typed ones are offered.
    """
    choice = (
        sdk.QueryVariable(name)
        .label(title)
        .datasource(DATASOURCE)
        .query(f"label_values({series}, {label or name})")
        .regex('/^[^"]*$/')
        .allow_custom_value(False)
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(models.VariableSort.NATURAL_ASC)
    )
    if multi:
        # Without its own value, "All" would spell out a whole fleet in every query.
        choice.multi(True).include_all(True).all_value(".*")
        choice.current(models.VariableOption(text="All", value="$__all"))
    return choice


def lookup(name: str, series: str) -> sdk.QueryVariable:
    """A hidden variable: the label `name` of `series`. Selecting by it is far cheaper than a join over the fleet."""
    return variable(name, name, series).hide(models.VariableHide.HIDE_VARIABLE)


def dashboard(
    stem: str,
    title: str,
    *,
    description: str,
    rows: Sequence[Row],
    variables: Sequence[sdk.QueryVariable] = (),
    tags: Sequence[str] = (),
) -> dict[str, Any]:
    """The JSON model, with the `datasource` variable and a menu of our other dashboards."""
    menu = sdk.DashboardLink("AI fabric").type(models.DashboardLinkType.DASHBOARDS).tags([TAG])
    board = (
        sdk.Dashboard(title)
        .uid(uid(stem))
        .description(description)
        .tags([TAG, *tags])
        .time("now-1h", "now")
        .refresh("1m")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .link(menu.as_dropdown(True).keep_time(True).include_vars(True))
        .variables([sdk.DatasourceVariable("datasource").label("Data source").type("prometheus"), *variables])
        .build()
    )
    board.panels = list(_lay_out(rows))
    return json.loads(JSONEncoder().encode(board))


def _lay_out(rows: Sequence[Row]) -> Iterator[models.Panel | models.RowPanel]:
    """Fills lines from the left. The SDK's own layout lets a panel run over the right edge."""
    ids = count(1)
    bottom = 0
    for row in rows:
        header = sdk.Row(row.title).id(next(ids)).collapsed(row.collapsed).build()
        header.grid_pos = models.GridPos(x=0, y=bottom, w=GRID_WIDTH, h=1)
        x = 0
        y = bottom = bottom + 1
        panels = [panel.id(next(ids)).build() for panel in row.panels]
        for panel in panels:
            place = panel.grid_pos = panel.grid_pos or models.GridPos()
            if x + place.w > GRID_WIDTH:
                x, y = 0, bottom
            place.x, place.y = x, y
            x += place.w
            bottom = max(bottom, y + place.h)
        if row.collapsed:
            header.panels = panels
            yield header
        else:
            yield header
            yield from panels
