import codecs
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.hostlist import parse
from tests import modules
from tests.playbooks import play

CLEAN = "gpu01:8123:mlx5_0\ngpu02:8124:mlx5_1\n"
ENTRIES = [("gpu01", 8123, "mlx5_0"), ("gpu02", 8124, "mlx5_1")]
ORDINARY = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "two files joined": b"".join(line.encode("utf-8-sig") for line in CLEAN.splitlines(keepends=True)),
    "utf-16": f"# café\r\n{CLEAN}".encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "latin-1 comment": b"# caf\xe9 \x85 gpu09:1:x\n" + CLEAN.encode(),
    "spacing": b"\n \t\n gpu01 :\t8123: mlx5_0 # first\n\ngpu02:8124:mlx5_1#second",
    "repeats": (CLEAN + "GPU01:8123:mlx5_0\ngpu[02]:8124:mlx5_1\n" + CLEAN).encode(),
}


def refusal(text):
    with pytest.raises(InvalidInput) as caught:
        parse(text)
    return str(caught.value)


@pytest.mark.parametrize("content", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_files_read_like_a_clean_one(content):
    assert parse(content) == ENTRIES
    assert parse(content.decode("utf-8", "surrogateescape").rstrip()) == ENTRIES  # as the file lookup hands it over


@pytest.mark.parametrize(
    ("pattern", "hosts"),
    [
        ("gpu[01-03,07]", ["gpu01", "gpu02", "gpu03", "gpu07"]),
        ("n[9-10]", ["n9", "n10"]),
        ("n[099-101]", ["n099", "n100", "n101"]),
        ("r[1-2]n[1,3].dc", ["r1n1.dc", "r1n3.dc", "r2n1.dc", "r2n3.dc"]),
        ("192.0.2.[1-2]", ["192.0.2.1", "192.0.2.2"]),
        ("[fd00::1]", ["fd00::1"]),
    ],
)
def test_hosts(pattern, hosts):
    assert parse(f"{pattern}:1:auto") == [(host, 1, "auto") for host in hosts]


def test_a_host_keeps_its_first_spelling():
    hosts = [entry.host for entry in parse("Gpu01:1:a\nGPU01:2:a\n[FD00::1]:1:a\n[fd00:0::1]:2:a")]
    assert hosts == ["Gpu01", "Gpu01", "FD00::1", "FD00::1"]


FAULTS = [
    ("gpu01:8123", "missing the field for its HCA"),
    (":8123:mlx5_0", "missing the field for its host"),
    ("gpu01::mlx5_0", "missing the field for its port"),
    ("gpu01:0:mlx5_0", "1 to 65535"),
    ("gpu01:65536:mlx5_0", "1 to 65535"),
    ("gpu01:٨١:mlx5_0", "1 to 65535"),
    ("gpu01:" + "9" * 5000 + ":mlx5_0", "1 to 65535"),
    ("fd00::1:8123:mlx5_0", "brackets"),
    ("[fd00::zz]:8123:mlx5_0", "IPv6"),
    ("192.0.2.300:8123:mlx5_0", "IPv4"),
    ("-oProxyCommand:8123:mlx5_0", "no host name"),
    ("{{ x }}:8123:mlx5_0", "no host name"),
    ("gpu[01:8123:mlx5_0", "no host name"),
    ("gpu01:8123:mlx5_0;id", "no HCA name"),
    ("gpu[4-1]:8123:mlx5_0", "backwards"),
    ("gpu[1-04]:8123:mlx5_0", "padded"),
    ("gpu[a-c]:8123:mlx5_0", "range"),
    ("gpu[1-999999999999]n[1-999999999999]:1:a", "100,000"),
    ("OK:1:mlx5_1", "two HCAs: mlx5_1 here, mlx5_0 on line 1"),
]


def test_all_faults_are_named_at_once_by_line():
    reported = refusal("\n".join(["ok:1:mlx5_0", *(line for line, _ in FAULTS)])).splitlines()[1:]
    assert len(reported) == len(FAULTS)
    for number, (message, (_, cause)) in enumerate(zip(reported, FAULTS), start=2):
        assert message.startswith(f"line {number}: ")
        assert cause in message


@pytest.mark.parametrize("text", ["", "\n", "# nothing\n", b"\xff\xfe"])
def test_no_entries(text):
    assert "no entries" in refusal(text)


def test_the_limit_counts_expanded_entries_and_a_repeated_line_once():
    assert len(parse("n[1-100000]:1:a\nn[1-100000]:1:a")) == 100_000
    assert "line 2: it takes the list past the limit" in refusal("n[1-100000]:1:a\nm:1:a")


names = st.from_regex(r"[a-z][a-z0-9-]{0,8}", fullmatch=True)
gaps = st.text(" \t", max_size=2)


@given(
    st.dictionaries(st.tuples(names, st.integers(1, 65535)), names, min_size=1),
    gaps,
    st.sampled_from(["\n", "\r\n", " # é:\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "latin-1"]),
)
def test_any_list_survives_any_ordinary_spelling(table, gap, ending, encoding):
    entries = [(host, port, hca) for (host, port), hca in table.items()]
    text = ending.join(":".join(f"{gap}{field}{gap}" for field in entry) for entry in entries)
    assert parse(text.encode(encoding)) == entries


@given(st.one_of(st.binary(), st.text(), st.text("ab01:[]-,.#\n ")))
def test_any_input_is_refused_or_reads_back_the_same(content):
    try:
        entries = parse(content)
    except InvalidInput:
        return
    lines = [f"[{host}]:{port}:{hca}" if ":" in host else f"{host}:{port}:{hca}" for host, port, hca in entries]
    assert parse("\n".join(lines)) == entries


def test_module(tmp_path):
    assert modules.run("hostlist_info", text="localhost:1:a\nb:1:a\nlocalhost:2:a")["hosts"] == [
        {
            "name": "localhost",
            "ansible_connection": "local",
            "ufm_telemetry_instances": [{"port": 1, "hca": "a"}, {"port": 2, "hca": "a"}],
        },
        {"name": "b", "ufm_telemetry_instances": [{"port": 1, "hca": "a"}]},
    ]
    assert "cannot be read" in modules.fail("hostlist_info", path=tmp_path / "none.txt")["msg"]


def test_inventory_plugin(tmp_path):
    (tmp_path / "hosts.txt").write_bytes((CLEAN + "127.0.0.1:1:auto\n[fd00::1]:2:auto").encode("utf-16"))
    source = tmp_path / "a.hostlist.yml"
    source.write_text(
        "plugin: aifabric.telemetry.hostlist\npath: hosts.txt\nstrict: true\n"
        "compose: {first: 'ufm_telemetry_instances[0].port', fqdn: inventory_hostname ~ '.dc'}\n"
        "groups: {high: first | int > 8123}\n"
        "keyed_groups: [{key: 'ufm_telemetry_instances[0].hca', prefix: hca}]\n"
    )
    listed = subprocess.run(
        ["ansible-inventory", "-i", source, "--list"], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
    )
    inventory = json.loads(listed.stdout, object_hook=lambda item: item.get("__ansible_unsafe", item))
    assert inventory["ufm_telemetry"]["hosts"] == ["gpu01", "gpu02", "127.0.0.1", "fd00::1"]
    assert inventory["high"]["hosts"] == inventory["hca_mlx5_1"]["hosts"] == ["gpu02"]
    variables = inventory["_meta"]["hostvars"]
    assert variables["gpu01"]["ufm_telemetry_instances"] == [{"port": 8123, "hca": "mlx5_0"}]
    assert variables["gpu01"]["fqdn"] == "gpu01.dc"
    assert [host for host in variables if variables[host].get("ansible_connection") == "local"] == ["127.0.0.1"]


def test_filter_on_files_from_the_lookup(tmp_path):
    for number, content in enumerate(ORDINARY.values()):
        (tmp_path / f"{number}.txt").write_bytes(content)
    task = {
        "assert": {"that": "lookup('file', item) | aifabric.telemetry.parse_hostlist == expected", "quiet": True},
        "loop": [str(path) for path in tmp_path.glob("*.txt")],
    }
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}]))
    expected = [dict(zip(("host", "port", "hca"), entry)) for entry in ENTRIES]
    assert play(tmp_path / "play.yml", variables={"expected": expected}).output.count("ok: [") == len(ORDINARY)
