"""The lines that a playbook ends with: what changed, who dropped out, what was left alone, and where to look."""

from __future__ import annotations

from collections import Counter, defaultdict

from ...module_utils.errors import listing
from ..rollout import decisions, host_steps, plans
from ..steps.task import Task
from . import places


def close(task: Task) -> None:
    """An upgrade has several places where it may end, and only the first one speaks."""
    if not task.notes.claim("closing"):
        return
    remaining = set(task.remaining)
    dropped = [host for host in task.play_hosts if host not in remaining]
    lines = [f"{'Would change' if task.check_mode else 'Changed'}: {change}." for change in _changes(task)]
    if task.check_mode:
        lines.insert(0, "Check mode: nothing was changed.")
        if len(lines) == 1 and not dropped:
            lines.append("A real run would change nothing.")
    elif not lines:
        lines.append("No change was completed." if dropped else "Nothing changed.")
    if dropped:
        effect = "A real run may change more there" if task.check_mode else "Work there may be partly done"
        lines.append(
            f"Dropped out, {len(dropped)} of {len(task.play_hosts)}: {listing(dropped, 10)}. {effect}. "
            "Mend the errors above, and run again."
        )
        # No host was left to show it earlier.
        if (table := decisions.fault_table(plans.load_all(task.notes, dropped))) and task.notes.claim("fault table"):
            lines += table
    if staying := [target for _, targets in sorted(task.notes.all("staying").items()) for target in targets]:
        lines.append(host_steps.not_removed(staying))
    has_report = task.playbook == "site" and not task.check_mode  # which follows, and names the places
    task.say([*lines, *task.notes.all("remarks"), *([] if has_report else places.lines(task))])


def _changes(task: Task) -> list[str]:
    where: dict[str, list[str]] = defaultdict(list)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for change in task.notes.all("changes").values():
        where[change["what"]] += filter(None, [change["place"]])
        counts[change["what"]].update(change["counts"])
    return [
        ", ".join([what, *(f"{count} {word}" for word, count in sorted(counts[what].items()))])
        + (f" ({listing(sorted(names), 5)})" if names else "")
        for what, names in where.items()
    ]
