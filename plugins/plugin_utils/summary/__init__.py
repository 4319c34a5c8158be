"""The lines that a playbook ends with, from the results that the roles have registered."""

from __future__ import annotations

from ...module_utils.errors import listing
from .changes import changes
from .places import places
from .run import Run, ti_route


def summary(run: Run) -> list[str]:
    lines = [f"{'Would change' if run.check_mode else 'Changed'}: {change}." for change in changes(run)]
    if run.check_mode:
        lines.insert(0, "Check mode: nothing was changed.")
        if len(lines) == 1 and not run.dropped:
            lines.append("A real run would change nothing.")
    elif not lines:
        lines.append("No change was completed." if run.dropped else "Nothing changed.")
    if run.dropped:
        effect = "A real run may change more there" if run.check_mode else "Work there may be partly done"
        lines.append(
            f"Dropped out, {len(run.dropped)} of {len(run.hosts)}: {listing(run.dropped, 10)}. {effect}. "
            "Mend the errors above, and run again."
        )
    return lines + _left_alone(run) + places(run)


def _left_alone(run: Run) -> list[str]:
    """What the user may have meant the run to remove."""
    lines = [variables.get("_ufm_telemetry_unmatched") for variables in run.hosts.values()]
    if staying := [target for variables in run.hosts.values() for target in ti_route(variables).get("staying", [])]:
        lines.append(
            f"Not listed, so not removed: {listing(staying, 10)}. Set ufm_telemetry_prune to remove those too."
        )
    lines += [result.get("note") for result in run.results("_utm_removed").values()]
    return [str(line) for line in dict.fromkeys(lines) if line]
