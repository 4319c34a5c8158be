import pytest
from ansible.errors import AnsibleFilterError
from ansible.plugins.loader import filter_loader
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import StrictUndefined, UndefinedError

from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.names import parse_vf, unknown

vf_names = filter_loader.get("aifabric.telemetry.netris_vf_names").j2_function


def test_names_follow_the_documents_scheme():
    assert vf_names(4) == ["pf0vf0-dpu1", "pf0vf1-dpu1", "pf1vf0-dpu1", "pf1vf1-dpu1"]
    assert vf_names(3, ports=1, dpu=2, server="a") == ["pf0vf0-dpu2@a", "pf0vf1-dpu2@a", "pf0vf2-dpu2@a"]
    assert vf_names(0) == []


@pytest.mark.parametrize("count", ["4", " 4\n", 4.0, "4.0"])
def test_numbers_may_come_as_text_or_from_a_division(count):
    assert vf_names(count, "2", "3", 7) == vf_names(4, 2, 3, "7")


@given(st.integers(0, 130), st.sampled_from([1, 2]), st.integers(1, 20))
def test_names_parse_back_in_numeric_order(per_port, ports, dpu):
    parsed = [parse_vf(name) for name in vf_names(per_port * ports, ports, dpu)]
    assert parsed == [(pf, number, dpu) for pf in range(ports) for number in range(per_port)]


@pytest.mark.parametrize("port", ["eth1", "pf2vf0-dpu1", "pf0vf01-dpu1", "pf0vf0-dpu0", "pf0vf0", "pf0vf0-dpu1\n"])
def test_other_ports_are_no_vfs(port):
    assert parse_vf(port) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([5], "5 VFs cannot be split evenly over two ports. Use 4 or 6"),
        ([-2], "from 0 to 4096"),
        ([10**9], "from 0 to 4096"),
        *(([count], "The VF count is .* whole number") for count in (2.5, True, None, "", "many", [4])),
        ([4, 3], "has 1 or 2"),
        ([4, 2, 0], "numbered from 1"),
        *(([4, 2, 1, server], "one server's name") for server in ("", ["gpu01"], "dpu1@gpu01", False)),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(AnsibleFilterError, match=message):
        vf_names(*arguments)


@pytest.mark.parametrize("argument", ["count", "ports", "dpu", "server"])
def test_an_undefined_variable_is_named(argument):
    with pytest.raises(UndefinedError, match="misspelt"):
        vf_names(**{"count": 4, argument: StrictUndefined(name="misspelt")})


def test_unknown_names_come_with_what_is_there():
    assert unknown("server", "GPU1", ["gpu01", "storage"]) == "Netris has no server GPU1. Near matches: gpu01."
    assert unknown("V-Net", "x", ["red", "blue"]).endswith("It shows this user blue, red.")
    assert unknown("V-Net", "x", []).endswith("It shows this user none.")
