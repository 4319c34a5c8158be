import json

from tests.lab.core import ROOT
from tests.playbooks import play

PYTHON = ROOT / "build/tools/python39/bin/python"


def test_every_module_starts_on_python_39(tmp_path):
    """An unknown option makes a module stop at its option check, after all of its imports."""
    names = [path.stem for path in (ROOT / "plugins/modules").glob("*.py") if "def main" in path.read_text()]
    tasks = [{f"aifabric.telemetry.{name}": {"timeout": "never"}, "ignore_errors": True} for name in names]
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    messages = play(tmp_path / "play.yml", variables={"ansible_python_interpreter": PYTHON}).failures().splitlines()
    expected = ("timeout", "required")
    assert [message for message in messages if not any(word in message for word in expected)] == []
    assert len(messages) == len(names)
