import configparser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.secrets import MASK, scrub
from ansible_collections.aifabric.telemetry.plugins.module_utils.service import ini

SYNTHETIC = "# top\n[ibdiagnet]\nhca = mlx5_2 \n#flag=0\nm_key=\nport=1\n\n[Retention]\nretention_age=100d\nport=0"


def edit(text, settings, home="ibdiagnet"):
    parsed, faults = ini.parse_settings(settings)
    assert faults == []
    return ini.edit(text, parsed, home)


@pytest.mark.parametrize(
    ("settings", "old", "new"),
    [
        ({"hca": "mlx5_0"}, "hca = mlx5_2 \n", "hca = mlx5_0 \n"),
        ({"HCA": "mlx5_2"}, "", ""),
        ({"retention_age": "7d"}, "100d", "7d"),
        ({"flag": "a=b $(c) %d \\1"}, "port=1\n", "port=1\nflag=a=b $(c) %d \\1\n"),
        ({"port": 2}, "port=1", "port=2"),
        ({"retention": {"port": True}}, "port=0", "port=1"),
        ({"plugin_env_X": True, "x": False}, "port=1\n", "port=1\nplugin_env_X=1\nx=false\n"),
        ({"New": {"a": 1}}, "port=0", "port=0\n[New]\na=1\n"),
        ({"m_key": None, "absent": None}, "m_key=\n", ""),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_value_changes(settings, old, new, newline):
    expected = SYNTHETIC.replace(old, new).replace("\n", newline)
    assert edit(SYNTHETIC.replace("\n", newline), settings) == expected


def test_without_a_home_every_unknown_or_ambiguous_key_is_refused():
    with pytest.raises(InvalidInput) as refusal:
        edit(SYNTHETIC, {"flag": 1, "port": 2, "retention": {"hca": "x"}, "m_key": None}, home=None)
    for fault in ("no key flag", "port is in the sections ibdiagnet, retention", "no key hca", "m_key has no value"):
        assert fault in str(refusal.value)


@pytest.mark.parametrize("value", ["s3cret\n[x]", "s3cret\r", "s3cret;x", 's3cret"', "s3cret'", "s3cret\0", ["s3cret"]])
def test_a_value_that_would_not_stay_text_is_refused_without_quoting_it(value):
    settings, [fault] = ini.parse_settings({"m_key": value})
    assert settings == []
    assert "m_key" in fault
    assert "s3cret" not in fault


@pytest.mark.parametrize("key", ["", "a b", "a=b", "#a", "[a]", "a\n"])
def test_a_bad_key_is_refused(key):
    assert "no valid name" in ini.parse_settings({key: 1})[1][0]


def test_secrets_stay_out_of_differences_and_logs():
    given = {"m_key": "0xfeed", "plugin_env_CLX_UFM_TOKEN": "t0k3n", "arg_3": "--m_key 0xbeef"}
    given |= {"plugin_env_DB_PWD": "hunter2", "plugin_env_STORE": "http://u:opensesame@host/", "copy": "x0xfeedx"}
    edited = edit(SYNTHETIC, {**given, "hca": "mlx5_0"})
    before, after = ini.difference(SYNTHETIC, edited)
    assert before == {"[ibdiagnet] hca": "mlx5_2", "[ibdiagnet] m_key": ""}
    hidden = {f"[ibdiagnet] {key}": MASK for key in given}
    assert after == {**hidden, "[ibdiagnet] hca": "mlx5_0", "[ibdiagnet] m_key": f"{MASK} (changed)"}
    log = scrub("using t0k3n; M_KEY = 7; ibdiagnet --m_key 0xbeef -i mlx5_0 opensesame", ini.secrets_in(edited))
    assert log == f"using {MASK}; M_KEY = {MASK} ibdiagnet {MASK} -i mlx5_0 {MASK}"


KEYS = st.sampled_from(["a", "b", "c", "d", "plugin_env_e"])
VALUES = st.text("ab =:#[]%\\é", max_size=6).map(str.strip)
SECTIONS = st.dictionaries(st.sampled_from(["ibdiagnet", "x", "y"]), st.dictionaries(KEYS, VALUES))


@given(SECTIONS, SECTIONS, st.sampled_from(["=", " = ", ": "]), st.sampled_from(["\n", "\r\n", "\n#a=1\n\n"]))
def test_configparser_reads_what_was_set_and_a_second_edit_changes_nothing(stored, wanted, separator, ending):
    lines = [
        line
        for section, pairs in stored.items()
        for line in (f"[{section}]", *(key + separator + value for key, value in pairs.items()))
    ]
    text = ending.join(lines)
    edited = edit(text, wanted)
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(edited)
    for section in {*stored, *wanted}:
        expected = {**stored.get(section, {}), **wanted.get(section, {})}
        assert (dict(parser[section]) if section in parser else {}) == expected
    assert edit(edited, wanted) == edited
    assert edited.count("#a=1\n") == text.count("#a=1\n")
    assert edit(text, stored) == text


@given(st.text("[]a=:# \t\r\n\x0c\u2028\udcff", max_size=40), VALUES)
def test_any_file_takes_a_setting(text, value):
    assert ini.value_of(edit(text, {"key": value}), "key") == value
