"""Inputs of the kinds that the fuzz targets look for. Those with long runs would take minutes in quadratic time."""

import gzip
import json

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.archive import read_archive
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.service import ini
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.ti import hostlist
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm import status as utm_status
from tests.fuzz.archive.target import build

RUN = 200_000
URL = "http://a:1"


def test_a_hostlist_of_open_brackets_and_colons():
    with pytest.raises(InvalidInput, match=r"line 5: .* more than three fields"):
        hostlist.parse(("[" + ":" * 65_000 + "\n") * 5)


def test_faults_between_lines_are_listed_up_to_the_limit_too():
    with pytest.raises(InvalidInput, match=r"line 1001: [^\n]*\nand 5 more$"):
        hostlist.parse("\n".join(f"a:1:hca{number}" for number in range(1006)))


def test_runs_of_blanks_in_an_ini():
    blanks = " " * RUN
    assert ini.values(f"a{blanks}b\nc{blanks}d = e{blanks}f \n") == {f"[] c{blanks}d": f"e{blanks}f"}


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("[home]\nk=1\n[a]\nk=2\n", {"k": None}),
        ("[a]\nk=1\n", {"k": 2, "b": {"k": 3}}),
        ("[a]\nk=1\n", {"home": {"k": 2}, "k": 3}),
        ("", {"a": {"k": 1}, "k": None}),
    ],
)
def test_settings_that_a_second_run_would_apply_elsewhere_are_refused(text, given):
    with pytest.raises(InvalidInput, match="Nest it under one"):
        ini.edit(text, ini.parse_settings(given)[0], "home")


def test_an_ini_is_never_made_too_large_to_read_back():
    with pytest.raises(InvalidInput, match="would be larger than 1 MiB"):
        ini.edit("", [ini.Setting("k", "é" * 2**19)], "home")


def test_the_number_of_settings():
    given = {f"k{number}": 1 for number in range(1000)}
    assert ini.parse_settings(given)[1] == []
    assert "more than 1,000 settings" in ini.parse_settings({**given, "a": {"k": 1}})[1][0]


def image(architecture="amd64", tag="a:1", layer="c"):
    config = {"architecture": architecture, "rootfs": {}}
    manifest = [{"Config": "c", "RepoTags": [tag], "Layers": [layer]}]
    return f"@c\n{json.dumps(config)}\n@manifest.json\n{json.dumps(manifest)}"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (f"@name L {10**20}", "header is larger"),
        (f"@name x {2**40}", "header is larger"),
        (f"@file 0 {10**20}", "unpacks to more"),
        (f"{image()}\n@file 0 -512", "corrupt or cut short"),
        (f"{image()}\n@folder 5 -1", "corrupt or cut short"),
        ("@pax x\n20 GNU.sparse.map=x\n\n@file", "corrupt or cut short"),
        (image(tag=""), "manifest is corrupt"),
        (image(tag="a\n:1"), "manifest is corrupt"),
        (image(architecture="\ud800"), "manifest is corrupt"),
        (image(architecture=None), "manifest is corrupt"),
        (image(layer="\ud800" * 9000), "corrupt or cut short"),
    ],
    ids=lambda text: text[-20:],
)
def test_an_odd_archive_is_refused_in_a_short_message(tmp_path, pack, members, cause):
    (tmp_path / "image").write_bytes(pack(build(members.encode())))
    with pytest.raises(InvalidInput, match=cause) as refusal:
        read_archive(str(tmp_path / "image"))
    assert len(str(refusal.value).encode()) < 1000


def test_records_within_records_are_walked_once():
    document = {"url": URL, "status": "Running"}
    for _ in range(utm_status.MAX_DEPTH - 1):
        document = {"url": "http://outer:1", "status": "Down", "inner": document}
    assert list(utm_status.find_members(document)) == [URL]


@pytest.mark.parametrize(
    "rows",
    [
        [{"url": URL, "status": "Down"}, {"url": URL, "status": "\ud800" * 9000}],
        [{"url": URL + " " * 9000}],
        [{"url": f"http://{'a' * 9000}:1"}],
        [{"url": URL, "status": "Down", "group": "g" * 1025}],
    ],
)
def test_an_odd_status_is_refused_in_a_short_message(rows):
    with pytest.raises(utm_status.Unreadable) as refusal:
        utm_status.find_members(rows)
    assert len(str(refusal.value).encode()) < 1000


@pytest.mark.parametrize(
    "document",
    [{"groups": {"": {URL: "Down"}}}, {"": {URL: "Down"}}, [{"url": URL, "status": "Down", "group": ""}]],
)
def test_an_empty_name_is_no_group(document):
    assert utm_status.find_members(document)[URL].group is None


@pytest.mark.parametrize("key", ["group", "Group_Name", "name"])
def test_a_name_is_never_taken_for_the_status(key):
    assert utm_status.find_members([{"url": URL, "status": "Degraded", key: "running"}])[URL].status == "degraded"
