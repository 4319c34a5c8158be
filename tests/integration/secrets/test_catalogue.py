"""The list of secrets is complete, and the search finds what it is there to find."""

import base64
import json
import re
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
import yaml
from ansible.plugins.loader import fragment_loader
from ansible.utils.plugin_docs import get_docstring

from tests.integration.secrets import search
from tests.integration.secrets.catalogue import CARRIERS, MARKERS, NO_SECRETS
from tests.lab.core import ROOT
from tests.modules import argument_spec

SUSPECT = re.compile(
    r"pass(word|phrase)|secret|token|credential|cookie|login|auth|kubeconfig|header|settings|receivers$"
    r"|(^|_)(key|url|proxy|host|repository|registry|values|spec|remote_write)$"
)
LISTED = {option for options in CARRIERS.values() for option in options}


def suspects(options, above=""):
    for name, option in (options or {}).items():
        inner = option.get("options") or option.get("suboptions")
        is_list_of_options = inner and option["type"] == "list"
        if option.get("no_log") or (SUSPECT.search(name) and not is_list_of_options):
            yield above + name
        yield from suspects(inner, f"{above}{name}.")


def all_options():
    for kind in ("modules", "lookup", "inventory"):
        for path in (ROOT / "plugins" / kind).glob("*.py"):
            yield get_docstring(str(path), fragment_loader)[0].get("options")
            if kind == "modules" and "def main(" in path.read_text():
                yield argument_spec(path.stem)  # only this has no_log
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        yield from (entry.get("options") for entry in yaml.safe_load(path.read_text())["argument_specs"].values())


def test_every_option_that_may_hold_a_secret_is_listed():
    """Add a new one to CARRIERS and plant its marker, or to NO_SECRETS."""
    assert {name for options in all_options() for name in suspects(options)} == LISTED | NO_SECRETS
    assert CARRIERS.keys() <= MARKERS.keys()


def test_no_secret_is_a_default_in_a_roles_specification():
    """A failed check of a role's variables prints the whole specification, with its templates filled in."""
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        templates = re.findall(r"default: .*\{\{(.*)\}\}", path.read_text())
        assert not set(re.findall(r"\w+", " ".join(templates))) & LISTED, path


def test_a_new_secret_option_would_be_noticed():
    new = {"pin": {"no_log": True}, "s3": {"type": "list", "options": {"access_key": {}, "region": {}}}}
    assert set(suspects(new)) - LISTED == {"pin", "s3.access_key"}


def test_each_marker_finds_only_its_own_secret():
    assert {name: list(search.leaks(MARKERS, MARKERS[name])) for name in MARKERS} == {name: [name] for name in MARKERS}


@pytest.mark.parametrize("before", ["", "a:", "ab:", "abc:"])
def test_the_search_sees_through_encodings(before):
    text = f"{before}{MARKERS['helm_value']}!"
    encoded = [encode(text.encode()) for encode in (base64.b64encode, base64.urlsafe_b64encode)]
    for leak in (*encoded, quote(text), json.dumps(text)):
        assert list(search.leaks(MARKERS, leak)) == ["helm_value"]


def test_the_search_finds_a_leak_in_a_file_and_in_a_command_line(tmp_path):
    (tmp_path / ".deep").mkdir()
    (tmp_path / ".deep/file").write_text(MARKERS["ufm_token"])
    assert search.in_files(MARKERS, tmp_path) == {tmp_path / ".deep/file": {"ufm_token"}}
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()", MARKERS["ti_m_key"]]
    with search.command_lines() as seen, subprocess.Popen(waiting, stdin=subprocess.PIPE):
        deadline = time.monotonic() + 10
        while not (found := search.leaks(MARKERS, b"\n".join(seen.copy()))) and time.monotonic() < deadline:
            time.sleep(0.01)
    assert list(found) == ["ti_m_key"]
