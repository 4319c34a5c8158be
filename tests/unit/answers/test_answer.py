import pytest
from ansible.errors import AnsibleFilterError
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.filter.answer import answer

KINDS = ["text", "raw", "bool", "number", "int", "list", "hosts", "batches"]


@pytest.mark.parametrize("kind", KINDS)
def test_no_answer_is_the_default(kind):
    assert {answer(blank, "x", kind, "default") for blank in (None, "", " ", "\t\r\n", "\N{NO-BREAK SPACE}")} == {
        "default"
    }


@pytest.mark.parametrize(
    ("kind", "meant", "forms"),
    [
        ("bool", True, [True, "true", " True ", "YES", "on", "1", 1, ["yes"]]),
        ("bool", False, [False, "false", "False\n", "No", "off", "0", 0, ["no"], []]),
        ("int", 5, [5, " 5 ", "5.0", 5.0, "05"]),
        ("number", 0, [0, "0"]),
        ("number", 0.5, ["0.5", ".5", 0.5]),
        ("text", "gpu01", [" gpu01\n", ["gpu01"]]),
        ("text", "7", [7]),
        ("raw", {"x86_64": "a"}, [{"x86_64": "a"}]),
        ("list", ["a", "b"], ["a,b", " a , b,", "a\r\nb\r\n", "a b", '["a", "b"]', "- a\n- b", ["a", " b", "", None]]),
        ("list", ["fd00::1", "b"], ["[fd00::1],b"]),
        ("hosts", ["a", "fd00::1"], ["a\n# b\nfd00::1", "a  # replaced by b\r\n[fd00::1]", ["a#b", "fd00::1"]]),
        ("list", [], [[], "[]", ",", [""]]),
        ("batches", ["1", "10%"], ["1, 10 %", [1, "10%"]]),
        ("batches", ["2"], [2, " 2 "]),
    ],
)
def test_every_form_of_an_answer_means_the_same(kind, meant, forms):
    for form in forms:
        result = answer(form, "x", kind, False)
        assert (result, type(result)) == (meant, type(meant)), form


@pytest.mark.parametrize(
    ("kind", "forms"),
    [
        ("bool", ["nope", "null", "None", "2", 2, "true false", ["yes", "no"], {"a": 1}]),
        ("number", ["5s", "-1", -1, "nan", "inf", float("inf"), "1,5", "1_0", True, "9" * 400]),
        ("int", ["1.5", 1.5]),
        ("text", [False, ["a", "b"], {"a": 1}]),
        ("list", ["gpu[01-04]", [["a"]], {"a": 1}, False]),
        ("hosts", ["gpu07:8123:mlx5_0", "gpu07:8123", "gpu[01-04]"]),
        ("batches", [0, "0", "-1", "0%", "101%", "all", "1.5", ","]),
    ],
)
def test_nonsense_is_refused_by_name(kind, forms):
    for form in forms:
        with pytest.raises(AnsibleFilterError, match=r"the_name is .+\. Give "):
            answer(form, "the_name", kind)


def test_choices_take_any_case_and_name_what_is_unknown():
    assert answer(" Pause", "x", choices=["pause", "resume"]) == "pause"
    assert answer("3", "x", "int", choices=[2, 3]) == 3
    assert answer("UTM, dts", "x", "list", choices=["dts", "utm"]) == ["utm", "dts"]
    with pytest.raises(AnsibleFilterError, match=r"x names all\. Choose from dts, utm\."):
        answer("utm,all", "x", "list", choices=["dts", "utm"])


@given(st.text() | st.text("yesnotrufalYN01 \n") | st.none() | st.floats() | st.integers(-(2**63), 2**63))
def test_only_a_yes_is_true(value):
    try:
        meant = answer(value, "x", "bool", False)
    except AnsibleFilterError:
        return
    assert meant is (str(value).strip().lower() in ("y", "yes", "on", "t", "true", "1", "1.0"))


@given(st.lists(st.from_regex(r"[a-z0-9][a-z0-9.:_-]*", fullmatch=True)), st.sampled_from([",", ", ", "\n", "\r\n"]))
def test_a_list_survives_being_typed(words, separator):
    assert answer(separator.join(words), "x", "list", []) == answer(str(words), "x", "list") == words
