"""The real SDK, against a socket and a port that reply as an engine does, or badly."""

import contextlib
import json
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.docker import containers, sdk
from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.engine import Engine, Gone
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from tests import modules
from tests.lab.core import ROOT
from tests.servers import canned, closed_port

VERSION = {"ApiVersion": "1.41", "Arch": "arm64", "Components": [{"Name": "Podman Engine"}]}
ROW = {"Id": "c1", "Names": ["/aifabric-ti-1"], "State": "exited", "ImageID": "i1"}


def reply(status, body):
    return f"HTTP/1.0 {status} -\r\n\r\n{json.dumps(body)}".encode()


@pytest.fixture
def socket_engine(tmp_path):
    """`replies` maps a path to the bytes of its reply, to None for silence, or to a list of replies in turn."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.targets.append(self.path)
            given = server.replies[urlsplit(self.path).path]
            if isinstance(given, list):
                given = given.pop(0)
            with contextlib.suppress(OSError):
                self.rfile.read() if given is None else self.wfile.write(given)

        do_POST = do_DELETE = do_GET

    with socketserver.ThreadingUnixStreamServer(str(tmp_path / "s"), Handler) as server:
        server.daemon_threads, server.address = True, f"unix://{tmp_path}/s"
        server.replies, server.targets = {"/version": reply(200, VERSION)}, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_socket_and_a_port_are_read_alike(socket_engine):
    replies = {
        "/version": (200, VERSION),
        "/v1.41/containers/json": (200, [ROW]),
        "/v1.41/containers/c2/json": (404, {"message": "No such container: c2"}),
    }
    socket_engine.replies = {path: reply(*given) for path, given in replies.items()}
    with canned(replies) as port_engine:
        for address in (socket_engine.address, port_engine.url):
            engine = Engine(address, 5)
            assert (engine.architecture, engine.is_podman) == ("arm64", True)
            assert containers.find(engine)["aifabric-ti-1"].state == "exited"
            with pytest.raises(Gone, match=r"inspect a container: No such container: c2\. "):
                containers.details(engine, "c2")
    version, listing, _ = socket_engine.targets
    assert version == "/version"
    query = parse_qs(urlsplit(listing).query)
    assert (query["all"], query["filters"]) == (["1"], ['{"name": ["aifabric-"]}'])


def test_an_image_s_name_stays_in_the_path(socket_engine):
    socket_engine.replies["/v1.41/images/r:5000/a%40b%3Fc%20d/json"] = reply(200, {"Id": "i1"})
    assert Engine(socket_engine.address, 5).api.inspect_image("r:5000/a@b?c d") == {"Id": "i1"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "timed out"),
        (b"", "closed connection"),
        (b"HTTP/1.0 200 -\r\nContent-Length: 99\r\n\r\n[{", "cut short"),
        (b"HTTP/1.0 200 -\r\n\r\n<html>", "not JSON"),
        (b"HTTP/1.0 502 -\r\n\r\n<html>\nBad gateway", "<html> Bad gateway"),
        (reply(200, "x" * 2**20), "larger than 1 MiB"),
    ],
    ids=["silent", "closed", "half", "html", "refused", "large"],
)
def test_a_bad_reply_names_its_cause(socket_engine, monkeypatch, given, cause):
    monkeypatch.setattr(sdk, "MAX_REPLY", 2**20)
    engine = Engine(socket_engine.address, 5)
    engine.api.timeout = 0.05 if given is None else 5
    socket_engine.replies["/v1.41/containers/json"] = given
    with pytest.raises(TelemetryError, match=f"list containers: .*{cause}"):
        containers.find(engine)


IMPROPER = reply(500, {"message": "container state improper: stopped"})
ENDINGS = pytest.mark.parametrize(
    ("end", "call"), [(containers.stop, "c1/stop"), (containers.remove, "c1/stop"), (containers.remove, "c1")]
)


def crash_loop(server, call, replies):
    running = {"State": {"Status": "running", "ExitCode": 1}, "RestartCount": 3, "HostConfig": {}}
    for path, given in {"c1/json": reply(200, running), "c1/stop": reply(200, ""), "c1": reply(200, "")}.items():
        server.replies[f"/v1.41/containers/{path}"] = replies if path == call else given
    return Engine(server.address, 5)


@ENDINGS
def test_a_container_that_exits_during_its_ending_is_ended_again(socket_engine, end, call):
    replies = [IMPROPER, IMPROPER, reply(200, "")]
    end(crash_loop(socket_engine, call, replies), "ti", "c1")
    assert not replies


@ENDINGS
def test_a_lasting_refusal_to_end_a_container_is_reported(socket_engine, monkeypatch, end, call):
    monkeypatch.setattr(containers, "REFUSAL_SECONDS", 0.05)
    with pytest.raises(TelemetryError, match=f"could not {end.__name__} ti: container state improper"):
        end(crash_loop(socket_engine, call, IMPROPER), "ti", "c1")


@ENDINGS
def test_a_silent_engine_is_not_asked_again_to_end_a_container(socket_engine, end, call):
    replies = [b"", reply(200, "")]
    with pytest.raises(TelemetryError, match="did not reply"):
        end(crash_loop(socket_engine, call, replies), "ti", "c1")
    assert len(replies) == 1


def test_another_program_s_socket_is_no_engine(socket_engine):
    socket_engine.replies["/version"] = reply(200, {"version": 3})
    with pytest.raises(TelemetryError, match="does not reply: its reply is not an engine's") as caught:
        Engine(socket_engine.address, 5)
    assert caught.value.result == {"engine_silent": True}


def test_a_broken_sdk_is_found_before_any_change(socket_engine, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "docker", None)
    options = {"docker_host": socket_engine.address, "data_root": tmp_path / "root", "image": "utm:1", "devices": []}
    options["url"] = f"http://127.0.0.1:{closed_port()}"
    for check in (True, False):
        assert "docker cannot be imported" in modules.fail("utm_server", **options, check=check)["msg"]
    assert modules.fail("utm_server", **options, install_packages=True)["sdk_needed"]
    assert not options["data_root"].exists()


def test_reading_imports_nothing_that_only_a_change_needs(socket_engine):
    script = """
import sys
from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.engine import Engine
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.ti import instances
assert "docker" not in sys.modules
Engine(sys.argv[1], 5)
print(*sys.modules)
"""
    command = [sys.executable, "-c", script, socket_engine.address]
    output = subprocess.check_output(command, cwd=ROOT / "build/collections", text=True, timeout=60)
    imported = {name.rpartition("module_utils.")[2] for name in output.split()}
    assert {"docker", "service.planner"} <= imported
    assert not {"service.launch", "docker.pins", "service.proof"} & imported
