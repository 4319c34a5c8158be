"""The real SDK, against a server that replies as no healthy engine does."""

import contextlib
import socket
import threading
import time

import docker
import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.docker import sdk
from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.engine import Engine
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError, Unreachable
from tests.servers import canned

CALLS = {
    "create": lambda api: api.create_container_from_config({}, "name"),
    "stop": lambda api: api.stop("name", timeout=0),
    "load": lambda api: list(api.load_image(b"archive")),
}
VERSION = {"ApiVersion": "1.41", "Arch": "amd64"}
OK = b"HTTP/1.1 200 OK\r\n"
HTML = OK + b"Content-Type: text/html\r\nContent-Length: 7\r\n\r\n<html/>"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


@contextlib.contextmanager
def client_of(start, repeated=b"", pause=0.0, timeout=10):
    def reply():
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.recv(2**16)
            connection.sendall(start)
            while repeated and not done.is_set():
                connection.sendall(repeated)
                time.sleep(pause)
            connection.shutdown(socket.SHUT_WR)
            done.wait()

    done = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=reply, daemon=True).start()
        address = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        api = sdk.client(address, "1.41", timeout)
        try:
            yield api
        finally:
            done.set()


def engine():
    with canned({"/version": (200, VERSION)}) as server:
        return Engine(server.url, 10)


@pytest.mark.parametrize("call", CALLS)
def test_a_web_page_is_no_success(call):
    with client_of(HTML) as api, pytest.raises(Unreachable, match="web page"):
        CALLS[call](api)


@pytest.mark.parametrize("call", CALLS)
def test_an_endless_reply_is_given_up(call, monkeypatch):
    monkeypatch.setattr(sdk, "MAX_REPLY", 2**12)
    with client_of(CHUNKED, b"400\r\n" + b" " * 0x400 + b"\r\n") as api, pytest.raises(Unreachable, match="larger"):
        CALLS[call](api)


@pytest.mark.parametrize("call", ["create", "load"])
def test_half_a_document_is_the_engines_fault(call):
    half = client_of(OK + b'\r\n{"Id": "4')
    with half as api, pytest.raises(TelemetryError, match="cut short"), engine().trying(call):
        CALLS[call](api)


def test_the_time_limit_covers_a_reply_that_trickles():
    with client_of(CHUNKED, b"1\r\n \r\n", pause=0.01, timeout=0.2) as api, pytest.raises(Unreachable, match="timed"):
        CALLS["create"](api)


def test_a_sound_reply_and_a_refusal_pass():
    with client_of(OK + b'Content-Length: 11\r\n\r\n{"Id": "4"}') as api:
        assert CALLS["create"](api) == {"Id": "4"}
    with client_of(b'HTTP/1.1 404 No\r\n\r\n{"message": "no such"}') as api, pytest.raises(docker.errors.NotFound):
        CALLS["stop"](api)


def copied_out(api, load_timeout):
    source = engine()
    source.client = lambda timeout: api
    return source.copy_out("save it", lambda api: api.get_image("name"), load_timeout)


@pytest.mark.parametrize("pause", [0.01, 5], ids=["trickle", "silence"])
def test_a_copy_out_of_the_engine_has_one_time_limit(pause):
    with client_of(CHUNKED, b"1\r\n \r\n", pause) as api, pytest.raises(Unreachable, match="Raise load_timeout"):
        list(copied_out(api, 0.2))


def test_a_copy_out_of_the_engine_is_whole_or_fails(monkeypatch):
    monkeypatch.setattr(sdk, "MAX_REPLY", 2**7)
    with client_of(CHUNKED + b"2\r\nab\r\n" * 100 + b"0\r\n\r\n") as api:
        assert b"".join(copied_out(api, 10)) == b"ab" * 100
    with client_of(CHUNKED + b"2\r\nab\r\n") as api, pytest.raises(TelemetryError, match=r"Docker at .* to save it"):
        list(copied_out(api, 10))
