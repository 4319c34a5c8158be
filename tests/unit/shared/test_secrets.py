import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils import secrets
from ansible_collections.aifabric.telemetry.plugins.module_utils.secrets import MASK

NAMES = [
    "m_key",
    "sm_key",
    "MKEY",
    "apiKey",
    "access_key_id",
    "plugin_env_DB_PWD",
    "DB_PW",
    "pswd",
    "passphrase",
    "adminPassword",
    "pass",
    "client-secret",
    "UFM_TOKEN",
    "credentials",
    "db_creds",
    "Authorization",
    "basic_auth",
    "Cookie",
    "snmp_community",
    "login",
    "example.com/api-token",
]
TEXTS = [
    "http://u:{}@host/",
    "http://{}@host/",
    "postgres://u:{}/x@y@host:5432/db",
    "u:{}@host:9000",
    "https://host/write?k={}",
    "--m_key {}",
    "-password {}",
    "--db-pwd={}",
    "a=1,DB_PWD={}",
    "Authorization: Basic {}",
    "Bearer {}",
    '{{"password": "two words {}"}}',
]
SECRET = "SYNTHETIC"


@pytest.mark.parametrize(
    "structure",
    [
        *({name: SECRET} for name in NAMES),
        *({"harmless": text.format(SECRET)} for text in TEXTS),
        {"grafana": {"env": {"GF_ANYTHING": SECRET}}},
        {"receivers": [{"slack_configs": [{"api_url": f"https://chat.example/{SECRET}"}]}]},
        {"plugin_env_X_ENDPOINT": f"https://chat.example/{SECRET}"},
        {"extraManifests": [{"kind": "Secret", "data": {"name": SECRET}}]},
        {"containers": [{"env": [{"name": "A", "value": SECRET}]}]},
        {"stringConfig": f"a: b\nc: {SECRET}"},
        {"args": ["--token", SECRET]},
        {"[auth] user": SECRET},
        {"harmless": f"ghp_{SECRET}0123456789abcdefghij"},
    ],
    ids=str,
)
def test_what_may_be_a_secret_is_hidden_and_found(structure):
    assert SECRET not in json.dumps(secrets.masked(structure))
    assert SECRET not in secrets.without(secrets.find(structure), json.dumps(structure))


@pytest.mark.parametrize("text", TEXTS)
def test_a_log_loses_what_is_labelled_or_in_a_url(text):
    scrubbed = secrets.scrub(f"cannot use {text.format(SECRET)} at all")
    assert SECRET not in scrubbed
    assert scrubbed.startswith("cannot use ") and scrubbed.endswith(" at all")


def test_what_operators_read_stays():
    plain = {
        "hca": "mlx5_0",
        "sample_rate": 30,
        "plugin_env_PROMETHEUS_ENDPOINT": "http://0.0.0.0:8123",
        "data": {"instances": {"http://token01:8123": {"url": "http://token01:8123", "status": "Running"}}},
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}],
        "auth": {"enabled": True, "existingSecret": "login"},
        "cluster": {"server": "https://rancher/k8s/clusters/c-1", "certificate-authority": "/etc/ca.crt"},
    }
    assert secrets.masked(plain) == plain
    assert secrets.find(plain) == set()
    line = "http://token01:8123 runs repo/ti:1.2@sha256:00ff"
    assert secrets.scrub(line) == line


def test_a_changed_secret_shows_as_changed():
    shown = secrets.masked({"token": "b", "pass": "c"}, {"token": "a", "pass": "c"})
    assert shown == {"token": f"{MASK} (changed)", "pass": MASK}


def test_a_login_in_a_key_is_hidden():
    assert secrets.masked({f"http://u:{SECRET}@ti:8123": 1}) == {f"http://{MASK}@ti:8123": 1}


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), max_size=12), st.sampled_from(TEXTS[:4]))
def test_no_character_of_a_password_lets_a_part_of_it_out(middle, address):
    text = address.format(f"{SECRET}{middle}{SECRET}")
    assert SECRET not in secrets.scrub(text)
    assert secrets.masked({"harmless": text}) == {"harmless": MASK}


@pytest.mark.parametrize("unit", ["token", "-", "-key", "://", "a:", "@", "key ", 'key="', "key" + " " * 1000])
def test_a_long_run_ends(unit):
    run = unit * (500_000 // len(unit))
    assert secrets.scrub(f"{run}\nm_key={SECRET}").endswith(MASK)
