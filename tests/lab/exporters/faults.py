"""When each node's port was degraded. Tests write the file, and the server reads it."""

import json
import time


def _file(lab):
    return lab.directory / "degraded-ports.json"


def read(lab):
    """[{node, since, until}], where `until` is None while it lasts."""
    return json.loads(_file(lab).read_text())


def _write(lab, periods):
    draft = _file(lab).with_suffix(".new")
    draft.write_text(json.dumps(periods))
    draft.replace(_file(lab))


def forget(lab):
    _write(lab, [])


def begin(lab, node):
    periods = read(lab)
    if not any(period["node"] == node and period["until"] is None for period in periods):
        _write(lab, [*periods, {"node": node, "since": time.time(), "until": None}])


def end(lab):
    _write(lab, [{**period, "until": period["until"] or time.time()} for period in read(lab)])
