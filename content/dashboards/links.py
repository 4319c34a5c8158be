"""Links from a series or a table row to another of our dashboards."""

from __future__ import annotations

from dataclasses import dataclass

from grafana_foundation_sdk.builders.dashboard import DashboardLink


def uid(stem: str) -> str:
    return f"aifabric-{stem}"


@dataclass(frozen=True)
class Link:
    """Opens the dashboard `stem` with the same data source and time range."""

    title: str
    stem: str
    variables: dict[str, str]

    def for_series(self) -> DashboardLink:
        return self._reading("__field.labels")

    def for_row(self) -> DashboardLink:
        return self._reading("__data.fields")

    def _reading(self, labels: str) -> DashboardLink:
        parameters = ["${datasource:queryparam}", "${__url_time_range}"]
        for variable, source in self.variables.items():
            reference = source[1:] if source.startswith("$") else f"{labels}.{source}"
            parameters.append(f"var-{variable}=${{{reference}:percentencode}}")
        return DashboardLink(self.title).url(f"/d/{uid(self.stem)}?{'&'.join(parameters)}")


def link(title: str, stem: str, **variables: str) -> Link:
    """Each keyword sets a variable of the target: to a label of what was clicked, or to our own "$variable"."""
    return Link(title, stem, variables)
