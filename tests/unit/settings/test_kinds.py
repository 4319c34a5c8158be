import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.kinds import typed
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.specs import VARIABLES

# A variable of each kind.
NAMES = {
    "text": "utm_url",
    "secret": "utm_password",
    "raw": "utm_image",
    "bool": "utm_adopt",
    "number": "utm_timeout",
    "int": "dts_port",
    "list": "utm_ufm_standby_hosts",
    "hosts": "ufm_telemetry_retired_hosts",
    "targets": "monitoring_expected_tis",
    "batches": "ufm_telemetry_upgrade_batch",
    "lines": "telemetry_hostlist_text",
    "mapping": "utm_settings",
    "mappings": "utm_members",
}


def read(value, kind, **more):
    return typed(value, NAMES[kind], {**VARIABLES[NAMES[kind]], **more})


@pytest.mark.parametrize("kind", NAMES)
def test_a_blank_is_unset(kind):
    assert {read(blank, kind) for blank in (None, "", " ", "\t\r\n", "\N{NO-BREAK SPACE}")} == {None}


@pytest.mark.parametrize(
    ("kind", "meant", "forms"),
    [
        ("bool", True, [True, "true", " True ", "YES", "on", "1", 1, ["yes"]]),
        ("bool", False, [False, "false", "False\n", "No", "off", "0", 0, ["no"]]),
        ("int", 5, [5, " 5 ", "5.0", 5.0, "05"]),
        ("number", 0, [0, "0"]),
        ("number", 0.5, ["0.5", ".5", 0.5]),
        ("text", "gpu01", [" gpu01\n", ["gpu01"]]),
        ("text", "7", [7]),
        ("secret", " 007 ", [" 007 "]),
        ("raw", {"x86_64": "a"}, [{"x86_64": "a"}]),
        ("list", ["a", "b"], ["a,b", " a , b,", "a\r\nb\r\n", "a b", '["a", "b"]', "- a\n- b", ["a", " b", "", None]]),
        ("list", ["fd00::1", "b"], ["[fd00::1],b"]),
        ("hosts", ["a", "fd00::1"], ["a\n# b\nfd00::1", "a  # replaced by b\r\n[fd00::1]", ["a#b", "fd00::1"]]),
        (
            "hosts",
            ["gpu01", "gpu02", "gpu03", "gpu07", "c1"],
            [
                "gpu[01-03,07],c1",
                "gpu[01-03, 07]\nc1",
                ["gpu[01-03,07]", "c1"],
                '["gpu[01-03,07]", "c1"]',
                "[gpu[01-02], gpu0[3,7], c1]",
            ],
        ),
        ("hosts", ["r1n1.dc", "r2n1.dc"], ["r[1-2]n[1].dc", "['r[1,2]n1.dc']"]),
        ("mapping", {"a": "01"}, [{"a": "01"}, ' {"a": "01"}', "a=01", '{\n\t"a": "01"\n}']),
        ("mapping", {"a": 1, "b": [2]}, ["a: 1\nb: [2]\n"]),
        ("mappings", [{"a": 1}, {"b": 2}], ["- a: 1\n- {b: 2}"]),
        ("targets", ["[fd00::1]:1", "b:2"], ["[fd00::1]:1, b:2", ["[fd00::1]:1", "b:2"]]),
        ("lines", "\n a\nb", ["\n a\nb", ["", " a", "b"]]),
        ("mapping", {}, [{}, "{}"]),
        ("mappings", [{"a": None}], [[{"a": None}], {"a": None}, '[{"a": null}]', [{"a": None}, None, ""]]),
        ("mappings", [], [[], " [] "]),
        ("list", [], [[], "[]", ",", [""]]),
        ("batches", ["1", "10%"], ["1, 10 %", [1, "10%"]]),
        ("batches", ["2"], [2, " 2 "]),
    ],
)
def test_every_form_of_a_setting_means_the_same(kind, meant, forms):
    for form in forms:
        result = read(form, kind)
        assert (result, type(result)) == (meant, type(meant)), form


@pytest.mark.parametrize(
    ("kind", "forms"),
    [
        ("bool", ["nope", "null", "None", "2", 2, "true false", ["yes", "no"], {"a": 1}]),
        ("number", ["5s", "-1", -1, "nan", "inf", float("inf"), "1,5", "1_0", True, "9" * 400]),
        ("int", ["1.5", 1.5]),
        ("text", [False, ["a", "b"], {"a": 1}]),
        ("list", ["gpu[01-04]", [["a"]], {"a": 1}, False]),
        ("hosts", ["gpu07:8123:mlx5_0", "gpu07:8123", "gpu[a-c]", "gpu[01-04", "gpu[1-2]:8123", "a]b"]),
        ("mapping", ["fast", 5, [{"a": 1}, {"b": 1}], '{"a": ']),
        ("mappings", ["fast", 5, [["a"]], '[{"a": ']),
        ("batches", [0, "0", "-1", "0%", "101%", "all", "1.5", ","]),
    ],
)
def test_nonsense_is_refused_by_name(kind, forms):
    for form in forms:
        with pytest.raises(InvalidInput, match=rf"{NAMES[kind]} is .+\. Give "):
            read(form, kind)


@pytest.mark.parametrize(("form", "cause"), [("gpu[4-1]", "runs backwards"), ("a[1-60000],b[1-60000]", "100,000")])
def test_a_faulty_range_is_refused_with_its_cause(form, cause):
    with pytest.raises(InvalidInput, match=f"retired_hosts is refused: .*{cause}"):
        read(form, "hosts")


@pytest.mark.parametrize("kind", ["mapping", "mappings"])
def test_a_refused_mapping_is_not_shown(kind):
    for form in ('{"key": "hunter2"', [{"key": "hunter2"}, 5]):
        with pytest.raises(InvalidInput) as caught:
            read(form, kind)
        assert "hunter2" not in str(caught.value)


def test_choices_take_any_case_and_name_what_is_unknown():
    assert read(" Pause", "text", choices=["pause", "resume"]) == "pause"
    assert read("3", "int", choices=[2, 3]) == 3
    assert read("UTM, dts", "list", choices=["dts", "utm"]) == ["utm", "dts"]
    with pytest.raises(InvalidInput, match=r"hosts names all\. Choose from dts, utm\."):
        read("utm,all", "list", choices=["dts", "utm"])


@given(st.text() | st.text("yesnotrufalYN01 \n") | st.none() | st.floats() | st.integers(-(2**63), 2**63))
def test_only_a_yes_is_true(value):
    try:
        meant = read(value, "bool") or False
    except InvalidInput:
        return
    assert meant is (str(value).strip().lower() in ("y", "yes", "on", "t", "true", "1", "1.0"))


@given(st.lists(st.from_regex(r"[a-z0-9][a-z0-9.:_-]*", fullmatch=True)), st.sampled_from([",", ", ", "\n", "\r\n"]))
def test_a_list_survives_being_typed(words, separator):
    assert (read(separator.join(words), "list") or []) == read(str(words), "list") == words
