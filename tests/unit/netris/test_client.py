import json
from urllib.parse import unquote

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.doc_fragments.netris import ModuleDocFragment
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput, TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris import client as product
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.client import Netris, NetrisRefused
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.options import NETRIS_OPTIONS
from tests.lab.netris import PASSWORD, Controller, client, serving
from tests.lab.netris.controller import VERSION, Response
from tests.servers import closed_port

HEARTBEATS = "/api/v2/dashboard/agent-heartbeats"
SITES = "/api/v2/sites"


def validate(options):
    return ArgumentSpecValidator(NETRIS_OPTIONS).validate(options)


def connect(options, **more):
    result = validate({**options, **more})
    assert not result.error_messages
    return Netris(result.validated_parameters)


def failure(call, *arguments):
    with pytest.raises(TelemetryError) as caught:
        call(*arguments)
    return str(caught.value)


def logins(netris):
    return sum(request.path == "/api/auth" for request in netris.requests)


def listed(rows, **meta):
    return 200, {"isSuccess": True, "data": rows, "meta": meta}


def numbered(count):
    return [{"id": number} for number in range(count)]


def in_turn(*replies):
    """An intercept that gives these replies, and then lets the controller answer."""
    left = list(replies)
    return lambda _: left.pop(0) if left else None


def test_one_login_serves_every_call(netris):
    server = netris.controller.add_server("gpu01")
    api = connect(netris.login)
    assert api.version() == VERSION
    assert api.get(f"/api/v2/hw/{server['id']}") == server
    api.write("DELETE", f"/api/v2/hw/server/{server['id']}")
    assert api.rows("/api/v2/hw") == []
    assert logins(netris) == 1


@pytest.mark.parametrize("ending", ["/", "/api", "/api/", " "])
def test_the_url_may_end_as_people_copy_it(netris, ending):
    assert connect(netris.login, url=netris.url + ending).version() == VERSION


def test_an_untrusted_controller_never_sees_the_password(netris, tmp_path):
    with serving(tmp_path) as other:
        for ca_cert in (None, other.ca_cert):
            assert "TLS with Netris" in failure(connect(netris.login, ca_cert=ca_cert).version)
    another_name = netris.url.replace("127.0.0.1", "localhost")
    assert "TLS with Netris" in failure(connect(netris.login, url=another_name).version)
    assert netris.requests == []


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
def test_only_false_turns_verification_off(netris):
    assert connect(netris.login, ca_cert=None, validate_certs=False).version() == VERSION
    for unclear in (None, ""):
        assert validate({**netris.login, "validate_certs": unclear}).error_messages


@pytest.mark.parametrize("options", [{}, dict.fromkeys(product.ENVIRONMENT), dict.fromkeys(product.ENVIRONMENT, "")])
def test_the_environment_fills_what_is_absent_null_or_blank(netris, monkeypatch, options):
    for name, value in netris.environment.items():
        monkeypatch.setenv(name, value)
    assert connect(options).version() == VERSION


def test_an_option_wins_over_the_environment(netris, monkeypatch):
    for name in netris.environment:
        monkeypatch.setenv(name, "stale")
    assert connect(netris.login).version() == VERSION


@pytest.mark.usefixtures("netris")
def test_all_that_is_missing_is_named_at_once():
    with pytest.raises(InvalidInput, match=r"NETRIS_ADDRESS.*NETRIS_LOGIN.*NETRIS_PASSWORD"):
        connect({})


def test_the_documented_options_are_the_real_ones():
    def described(options):
        return {name: (option["type"], option.get("default")) for name, option in options.items()}

    documented = yaml.safe_load(ModuleDocFragment.DOCUMENTATION)["options"]
    assert described(documented) == described(NETRIS_OPTIONS)
    assert all(variable in str(documented[name]) for name, variable in product.ENVIRONMENT.items())
    assert NETRIS_OPTIONS["password"]["no_log"]


def test_a_wrong_password_is_tried_once_and_not_shown(netris):
    message = failure(connect(netris.login, password="wrong-MARKER").version)
    assert "Check username and password" in message
    assert "MARKER" not in message
    assert len(netris.requests) == 1


def test_a_login_refused_with_200_and_a_cookie_is_refused(netris):
    netris.controller.handle = lambda *_: Response(200, b'{"isSuccess": false}', "connect.sid=anonymous")
    assert "Check username and password" in failure(connect(netris.login).version)


def test_an_expired_login_is_renewed_and_the_write_lands_once(netris):
    api = connect(netris.login)
    place = {"site": api.rows(SITES)[0], "tenant": api.rows("/api/tenants")[0]}
    netris.controller.expire_logins()
    created = api.write("POST", "/api/v2/hw/server", {"name": "gpu01", **place})
    assert [row["id"] for row in api.rows("/api/v2/hw")] == [created["id"]]
    assert logins(netris) == 2


def test_a_lasting_401_costs_one_more_login(netris):
    netris.controller.intercept = lambda _: (401, {"isSuccess": False, "message": "No"})
    assert "HTTP 401" in failure(connect(netris.login).version)
    assert logins(netris) == 2


def test_the_dashboard_is_not_taken_for_the_api(netris):
    assert "with no path" in failure(connect(netris.login, url=f"{netris.url}/dashboard").version)
    api = connect(netris.login)
    assert "other than JSON in its API's form: '<!doctype html>" in failure(api.get, "/v2/hw")
    assert "other than JSON" in failure(api.write, "PUT", "/v2/vnet/1", {})


def test_a_redirect_is_reported_and_not_followed(netris):
    api = connect(netris.login)
    api.version()
    netris.controller.handle = lambda *_: Response(302, b"", location=f"{netris.url}/sso?token=MARKER")
    assert f"redirects GET {SITES} to {netris.url}/sso. Set url" in failure(api.get, SITES)
    assert f"redirects the login to {netris.url}/sso. Set url" in failure(connect(netris.login).version)


@pytest.mark.parametrize(
    ("status", "success", "remedy"),
    [(200, False, "Correct that"), (400, True, "Correct that"), (403, False, "that right"), (500, False, "health")],
)
def test_success_needs_both_the_status_and_the_flag(netris, status, success, remedy):
    reply = {"isSuccess": success, "message": "Invalid", "errors": {"name": "vlan", "error": "is taken."}}
    netris.controller.intercept = lambda _: (status, reply)
    with pytest.raises(NetrisRefused, match=rf"HTTP {status}\): Invalid; vlan; is taken\. .*{remedy}") as caught:
        netris.client().get(SITES)
    assert caught.value.status == status


@pytest.mark.parametrize(
    "echo",
    [
        lambda secret: (400, {"isSuccess": False, "message": secret}),
        lambda secret: (400, {"isSuccess": False, "errors": [{"request": secret}]}),
        lambda secret: (400, {"isSuccess": False, "message": "x" * (product.MAX_REASON - 20) + secret}),
        lambda secret: (200, f"<html>{secret}"),
        lambda secret: (200, [secret]),
        lambda secret: (500, "x" * 180 + secret),
    ],
)
def test_a_reply_that_repeats_a_secret_is_masked_even_where_it_is_cut(netris, echo):
    api = connect(netris.login)
    api.version()
    cookie = next(iter(netris.controller.logins)).partition("=")[2]
    for secret in (PASSWORD, cookie, unquote(cookie)):
        netris.controller.intercept = in_turn(echo(secret))
        message = failure(api.get, SITES)
        assert "********" in message
        assert "synthetic" not in message


def test_a_password_is_masked_as_json_spells_it(netris):
    password = 'MARKER"\\é'
    refusal = json.dumps({"isSuccess": False, "errors": [password]}).encode()
    replies = [Response(200, b"{}", "connect.sid=synthetic"), Response(400, refusal)]
    netris.controller.handle = lambda *_: replies.pop(0)
    assert '["********"]' in failure(connect(netris.login, password=password).version)


def test_a_busy_controller_is_read_again_but_never_written_again(netris):
    api = connect(netris.login)
    netris.controller.intercept = in_turn((503, ""))
    assert api.version() == VERSION
    netris.controller.intercept = in_turn((504, ""))
    assert "may or may not have been applied" in failure(api.write, "PUT", "/api/v2/vnet/1", {})
    assert len(netris.writes()) == 1


def test_a_controller_that_is_down_ends_the_wait(netris):
    api = connect(netris.login, url=f"https://127.0.0.1:{closed_port()}", timeout=0.1)
    assert "Check url, and that the controller runs" in failure(api.version)


@settings(max_examples=25)
@given(servers=st.integers(0, 8), page=st.integers(1, 6))
def test_a_paged_list_comes_whole_although_ids_repeat(servers, page):
    controller = Controller()
    controller.max_page = page
    for number in range(servers):
        controller.add_server(f"gpu{number}", dpus=2)
    names = [row["name"] for row in client(controller).rows(HEARTBEATS)]
    assert names == [f"dpu{index}@gpu{number}" for number in range(servers) for index in (1, 2)]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([listed(numbered(501))], numbered(501)),
        ([listed(numbered(500))] * 2, numbered(500)),
        ([listed(numbered(2), limit=2), listed([{"id": 2}], limit=2)], numbered(3)),
        ([listed(numbered(2), totalDocs="3"), listed([{"id": 2}], totalDocs="3")], numbered(3)),
        ([listed({"data": numbered(2)})], numbered(2)),
        ([listed(numbered(1) * 2, totalDocs=2)], numbered(1) * 2),
    ],
    ids=["whole", "paging ignored", "no total", "total as text", "nested", "twin rows"],
)
def test_each_form_of_a_list(netris, pages, expected):
    netris.controller.intercept = in_turn(*pages)
    assert netris.client().rows(HEARTBEATS) == expected
    assert len(netris.requests) == 1 + len(pages)


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ([listed(numbered(2), totalDocs=3)] * 2, "counts 3 rows"),
        ([listed(numbered(2), totalDocs=4), listed([{"id": 3}], totalDocs=3)], "changed the list"),
        ([listed({})], "no list"),
        ([listed(["text"])], "no list"),
        ([listed(numbered(11), totalDocs=99)], "more than 10 rows"),
    ],
)
def test_a_list_that_may_be_incomplete_is_refused(netris, monkeypatch, pages, cause):
    monkeypatch.setattr(product, "MAX_ROWS", 10)
    netris.controller.intercept = in_turn(*pages)
    assert cause in failure(netris.client().rows, HEARTBEATS)
