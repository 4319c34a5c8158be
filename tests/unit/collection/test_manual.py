"""The manual's links lead somewhere, and what it quotes is in the product."""

import ast
import re
from urllib.parse import unquote

import pytest
import yaml

from tests import manual
from tests.lab.core import ROOT

WRITTEN = [page for page in manual.PAGES if "reference" not in page.relative_to(ROOT).parts]
VARIABLE = re.compile(r"(?<![\w:/.-])(?:ufm_telemetry|utm|dts|monitoring|netris_dpu|telemetry)_\w*[a-z](?![\w*])")


def name(page):
    return str(page.relative_to(ROOT))


def files(pattern, *folders):
    return [path for folder in folders for path in (ROOT / folder).rglob(pattern)]


def leads_somewhere(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in manual.anchors(target))


def python_texts(path):
    """Each string of the code, with … for the fields of an f-string. Comments and docstrings are no messages."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "…" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield node.value


@pytest.mark.parametrize("page", manual.PAGES + manual.TEST_PAGES, ids=name)
def test_every_link_and_anchor_exists(page):
    assert [link for link in manual.links(page) if not leads_somewhere(link, page)] == []


@pytest.mark.parametrize("page", WRITTEN, ids=name)
def test_yaml_examples_parse(page):
    assert all(yaml.compose(block) for block in manual.blocks(page.read_text(), "yaml"))


def test_the_readme_lists_every_page():
    listed = {(ROOT / link.partition("#")[0]) for link in manual.links(manual.README)}
    assert set(manual.DOCS.glob("*.md")) - listed == set()


def test_the_pages_that_the_product_names_exist():
    sources = files("*.py", "plugins") + files("*.yml", "roles", "playbooks") + files("*.j2", "roles", "playbooks")
    named = {
        link for path in sources for link in re.findall(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?", path.read_text())
    }
    assert named
    assert [link for link in named if not leads_somewhere(link, manual.README)] == []


def test_every_variable_that_the_manual_names_exists():
    sources = files("*.py", "plugins") + files("*.yml", "roles", "playbooks", "awx", "meta")
    known = {word for path in sources for word in re.findall(r"\w+", path.read_text())}
    assert {word for page in WRITTEN for word in VARIABLE.findall(page.read_text())} - known == set()


def test_every_message_in_troubleshooting_is_in_the_source():
    texts = [text for path in files("*.py", "plugins") for text in python_texts(path)]
    texts += [" ".join(path.read_text().split()) for path in files("*.yml", "roles/netris_dpu/tasks", "playbooks")]
    source = "\n".join(texts)
    rows = re.findall(r"^\| (?!Message \|)(.*?) \|", (manual.DOCS / "troubleshooting.md").read_text(), re.MULTILINE)
    assert rows
    assert [row for row in rows if row.strip("`") not in source] == []
