"""No example turns a guard off. Examples get copied and saved; consent belongs on the command line of one run."""

import ast
import re

import pytest

from tests import manual
from tests.lab.core import ROOT

OFF_WHEN_TRUE = (
    r"allow_\w+(?<!_missing)(?<!_empty)|move|prune\w*|purge\w*|adopt|recover|force\w*|plain_http|insecure[\w-]*"
)
OFF_WHEN_FALSE = r"validate_certs|verify_ssl|require_\w+|host_key_checking"
SETTING = r"""(?<![\w-])((?:\w+_)?(?:{}))["']?\s*[:=]\s*["']?(?:{})\b"""
GUARD_OFF = re.compile(
    "|".join((SETTING.format(OFF_WHEN_TRUE, "true|yes|on|1"), SETTING.format(OFF_WHEN_FALSE, "false|no|off|0"))),
    re.IGNORECASE,
)


def guards_off(text):
    return ["".join(names) for names in GUARD_OFF.findall(re.sub(r"-e \S+", "", text))]


def examples():
    for folder in ("inventory", "awx/project"):
        yield from ((path, path.read_text()) for path in (ROOT / folder).rglob("*.yml"))
    pages = [page for page in manual.PAGES if "reference" not in page.parts] + list(ROOT.glob("roles/*/README.md"))
    for page in pages:
        yield from ((page, body) for _, body in manual.FENCE.findall(page.read_text()))
    for path in ROOT.glob("plugins/*/*.py"):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "EXAMPLES":
                yield path, node.value.value


def test_no_example_turns_a_guard_off():
    found = list(examples())
    assert {"inventory", "awx", "docs", "plugins"} <= {path.relative_to(ROOT).parts[0] for path, _ in found}
    assert [f"{path.relative_to(ROOT)}: {name}" for path, text in found for name in guards_off(text)] == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("netris_dpu_move: true", ["netris_dpu_move"]),
        ("- {name: blue, prune: yes}", ["prune"]),
        ('"telemetry_purge_data": "True"', ["telemetry_purge_data"]),
        ("gpu01 dts_allow_node_effect=1 utm_validate_certs=no", ["dts_allow_node_effect", "utm_validate_certs"]),
        ("netris_dpu_move: false\nvalidate_certs: true\nremove: true\nallow_missing: true", []),
        ("ansible-playbook aifabric.telemetry.site -e utm_adopt=true", []),
    ],
)
def test_a_guard_that_is_off_is_recognised(text, found):
    assert guards_off(text) == found
