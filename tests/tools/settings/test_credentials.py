"""From AWX's credential, through the real ansible-playbook and the roles, to the request that a service gets."""

import base64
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


def sent(folder, ufm, netris):
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.seen, url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env, variables = {}, {"utm_url": url, "utm_members": [], "utm_wait_timeout": 0}
        for kind, inputs in {"NVIDIA UFM": ufm, "Netris": {"url": url, **netris}}.items():
            injected = awx.inject(kind, inputs, folder)
            env, variables = env | injected[0], variables | injected[1]
        (folder / "extra.yml").write_text(awx.unsafe_yaml(variables))
        roles = [{"name": "aifabric.telemetry.utm", "tasks_from": "members"}, {"name": "aifabric.telemetry.netris_dpu"}]
        tasks = [{"block": [{"include_role": role}], "rescue": [{"meta": "noop"}]} for role in roles]
        (folder / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
        try:
            play(folder / "play.yml", "-e", f"@{folder}/extra.yml", env=env)
        finally:
            server.shutdown()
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
