"""From AWX's credential, through the real ansible-playbook and the roles, to the request that a service gets."""

import base64
import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import awx
from tests.playbooks import play

# In pairs, as a user's name and a password, which take the same way.
LOGINS = [
    ("1_000", "01234567"),
    ("0x1F", "12:30"),
    ("null", "false"),
    ("[1]", "True"),
    ("{{ 1 + 1 }}", "{'a': 1}"),
    ("false", ' it\'s "{{ x }}" {% \\n #é '),
]


class Recorder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen["utm"] = self.headers["Authorization"].removeprefix("Basic ")
        self.send_error(401)

    def do_POST(self):
        self.server.seen["netris"] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_error(401)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def recording():
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.seen, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def sent(folder, ufm, netris):
    with recording() as server:
        env, variables = {}, {"utm_url": server.url, "utm_members": [], "utm_wait_timeout": 0}
        for kind, inputs in {"NVIDIA UFM": ufm, "Netris": {"url": server.url, **netris}}.items():
            injected = awx.inject(kind, inputs, folder)
            env, variables = env | injected[0], variables | injected[1]
        (folder / "extra.yml").write_text(awx.unsafe_yaml(variables))
        roles = [{"name": "aifabric.telemetry.utm", "tasks_from": "members"}, {"name": "aifabric.telemetry.netris_dpu"}]
        tasks = [{"block": [{"include_role": role}], "rescue": [{"meta": "noop"}]} for role in roles]
        (folder / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
        play(folder / "play.yml", "-e", f"@{folder}/extra.yml", env=env)
    return server.seen


@pytest.mark.parametrize(("username", "password"), LOGINS)
def test_a_login_arrives_as_typed(tmp_path, username, password):
    login = {"username": username, "password": password}
    seen = sent(tmp_path, login, login)
    assert base64.b64decode(seen["utm"]).decode() == f"{username}:{password}"
    assert (seen["netris"]["user"], seen["netris"]["password"]) == (username, password)


@pytest.mark.parametrize("token", ["01234567", "[1]"])
def test_a_token_arrives_as_typed(tmp_path, token):
    assert sent(tmp_path, {"token": token}, {}) == {"utm": token}


def test_a_task_that_runs_once_calls_each_utm_with_the_login_that_the_play_gives_its_hosts(tmp_path):
    with contextlib.ExitStack() as stack:
        servers = {name: stack.enter_context(recording()) for name in ("gpu01", "gpu02")}
        hosts = {name: {"utm_url": server.url, "site": f"of-{name}"} for name, server in servers.items()}
        (tmp_path / "hosts.yml").write_text(json.dumps({"all": {"hosts": hosts}}))
        variables = {"utm_token": "{{ site }}-{{ inventory_hostname }}", "utm_wait_timeout": 0}
        variables |= {"ufm_telemetry_instances": [{"port": 8123}], "telemetry_maintenance": "pause"}
        tasks = [{"import_role": {"name": "aifabric.telemetry.ufm_telemetry", "tasks_from": "maintenance"}}]
        (tmp_path / "play.yml").write_text(
            json.dumps([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}])
        )
        run = play(tmp_path / "play.yml", "-vvv", inventory=tmp_path / "hosts.yml", succeed=False)
    assert [server.seen["utm"] for server in servers.values()] == ["of-gpu01-gpu01", "of-gpu02-gpu02"]
    assert run.hosts("failed") == {"gpu01", "gpu02"}
    assert "of-gpu0" not in run.output
