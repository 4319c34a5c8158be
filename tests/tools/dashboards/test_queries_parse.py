import json
import subprocess

import pytest

from content.dashboards import ALL
from tests.dashboard_queries import queries, variables
from tests.unit.content.test_dashboard_structure import build, expressions


@pytest.fixture(params=ALL)
def model(request):
    return build(request.param)


@pytest.mark.parametrize("value", ["node-1", r"a.b\c(d|[e"])
def test_promtool_parses_every_query(model, value, tmp_path):
    found = queries(model, dict.fromkeys(variables(model), value))
    rules = [{"record": f"query:{number}", "expr": query.expr} for number, query in enumerate(found)]
    path = tmp_path / "queries.yml"
    path.write_text(json.dumps({"groups": [{"name": "queries", "rules": rules}]}))
    run = subprocess.run(["promtool", "check", "rules", path], capture_output=True, text=True, timeout=60)
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"{len(list(expressions(model)))} rules found" in run.stdout
