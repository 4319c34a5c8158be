import json

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.kube.client import SERVICES, Kube
from ansible_collections.aifabric.telemetry.plugins.module_utils.kube.identity import resolve
from tests.servers import canned


def kubeconfig(path, name, **user):
    path.write_text(
        json.dumps(
            {
                "current-context": name,
                "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
                "clusters": [{"name": name, "cluster": {"server": f"https://{name}.invalid"}}],
                "users": [{"name": name, "user": user}],
            }
        )
    )
    return str(path)


def identity(**options):
    found = resolve(options)
    return found.cluster, found.user


def test_given_credentials_take_nothing_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", kubeconfig(tmp_path / "stray", "admin", **{"client-key-data": "a2V5"}))
    assert identity(host="api.invalid", api_key="t\n") == ({"server": "https://api.invalid"}, {"token": "t"})
    assert identity(api_key="t") == ({"server": "https://admin.invalid"}, {"token": "t"})


def test_files_merge_and_keep_their_own_relative_paths(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/token").touch()
    paths = kubeconfig(tmp_path / "a", "a") + ":" + kubeconfig(tmp_path / "b/config", "b", tokenFile="token")
    assert identity(kubeconfig=paths)[0] == {"server": "https://a.invalid"}
    assert identity(kubeconfig=paths, context="b")[1] == {"tokenFile": str(tmp_path / "b/token")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("token: [secret", "not valid YAML"), ("secret", "structure"), ("", "is empty"), ("a: secret", "no context")],
)
def test_a_bad_kubeconfig_is_explained_without_quoting_it(tmp_path, content, cause):
    (tmp_path / "config").write_text(content)
    with pytest.raises(InvalidInput, match=cause) as caught:
        resolve({"kubeconfig": str(tmp_path / "config")})
    assert "secret" not in str(caught.value).replace(str(tmp_path), "")


def test_lists_are_paged_and_busy_replies_retried_as_one_identity():
    pages = [(429, ""), (200, {"items": [1], "metadata": {"continue": "x"}}), (200, {"items": [2], "metadata": {}})]
    with canned({"/api/v1/namespaces/n/services": pages}) as server:
        assert Kube({"host": server.url, "api_key": "t", "impersonate_user": "u"}).list(SERVICES, "n") == [1, 2]
    assert {(sent["Authorization"], sent["Impersonate-User"]) for sent in server.headers} == {("Bearer t", "u")}


@pytest.mark.parametrize("name", ["", "..", "a/b"])
def test_a_name_cannot_change_the_path(name):
    with pytest.raises(InvalidInput):
        SERVICES.path("n", name)
