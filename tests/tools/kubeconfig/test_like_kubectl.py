"""The real kubectl is the judge: the server must see the same caller from it, from our client and from Helm."""

import os
import re
import subprocess

import pytest
import yaml

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.kube import identity as kube_identity
from ansible_collections.aifabric.telemetry.plugins.module_utils.kube.client import Kube
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.objects import Stack
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release.helm import helm_session
from tests.servers import closed_port
from tests.tools.kubeconfig import cases, servers

SEEN = {}


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    with servers.running(tmp_path_factory.mktemp("servers"), SEEN) as found:
        yield {**found, "closed": closed_port()}


@pytest.fixture
def lay_out(ports, tmp_path, monkeypatch):
    """Writes a case's files anew. Where kubectl finds no server, it goes to a closed port."""
    for name in list(os.environ):
        if re.match("(?i)KUBE|K8S_|.*_proxy$", name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("KUBERNETES_MASTER", f"http://127.0.0.1:{ports['closed']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "kube/bin"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)

    def write(case):
        for name, content in {**{f"kube/{name}": text for name, text in cases.BESIDE.items()}, **case.files}.items():
            if content is not None:
                text, encoding = content if isinstance(content, tuple) else (content, "utf-8")
                text = text if isinstance(text, str) else yaml.safe_dump(text)
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_bytes(re.sub(r"<(\w+)>", lambda at: str(ports[at[1]]), text).encode(encoding))
        (tmp_path / "kube/bin/plugin").chmod(0o700)
        monkeypatch.setenv("KUBECONFIG", os.pathsep.join(case.files))
        SEEN.clear()

    return write


def kubectl(*flags):
    command = ["kubectl", "version", *flags]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60, check=False)


def seen_of_kubectl(*flags):
    done = kubectl(*flags)
    assert done.returncode == 0, done.stderr
    assert "path" in SEEN
    return dict(SEEN)


def seen_of_us(**options):
    """Of our client, which Helm must equal."""
    SEEN.clear()
    kube = Kube(options)
    assert kube.send("GET", "/version").ok
    ours = dict(SEEN)
    SEEN.clear()
    with helm_session("helm", kube.kubeconfig, Stack("n", "r"), 60) as helm:
        helm.run("list", doing="list", remedy="")
    assert ours == SEEN
    return ours


def chosen(*, refused):
    return [pytest.param(case, id=name) for name, case in cases.CASES if bool(case.causes) == refused]


@pytest.mark.parametrize("case", chosen(refused=False))
def test_what_kubectl_accepts_gives_the_same_caller(lay_out, case):
    lay_out(case)
    theirs = seen_of_kubectl()
    lay_out(case)
    assert seen_of_us() == theirs


@pytest.mark.parametrize("case", chosen(refused=True))
def test_what_kubectl_refuses_is_refused_for_the_same_cause(lay_out, case):
    lay_out(case)
    done = kubectl()
    assert done.returncode and re.search(case.causes[0], done.stdout + done.stderr), done.stderr
    with pytest.raises(TelemetryError, match=case.causes[1]) as caught:
        Kube({}).send("GET", "/version")
    assert cases.SECRET not in str(caught.value)
    assert "path" not in SEEN


@pytest.mark.parametrize(
    ("case", "options", "flags"),
    [
        (
            cases.Case({"a": cases.TEXT, "b": cases.config(user={"token": "b"}, name="b")}),
            {"context": "b"},
            ["--context=b"],
        ),
        (cases.cluster({}, server="expired"), {"validate_certs": False}, ["--insecure-skip-tls-verify"]),
        (
            cases.cluster({cases.CA_DATA: cases.data(servers.OTHER_CA.pem)}),
            {"ca_cert": "kube/ca.crt", "impersonate_user": "u", "impersonate_groups": ["g"]},
            ["--certificate-authority=kube/ca.crt", "--as=u", "--as-group=g"],
        ),
    ],
)
def test_options_work_as_kubectl_flags(lay_out, case, options, flags):
    lay_out(case)
    assert seen_of_kubectl(*flags) == seen_of_us(**options)


def test_a_given_ca_is_checked_even_if_the_kubeconfig_is_insecure(lay_out):
    lay_out(cases.CLUSTERS["insecure"])
    assert "has expired" in kubectl("--certificate-authority=kube/ca.crt").stderr
    with pytest.raises(TelemetryError, match="has expired"):
        Kube({"ca_cert": "kube/ca.crt"}).send("GET", "/version")


def test_a_link_keeps_its_own_folder(lay_out, tmp_path, monkeypatch):
    lay_out(cases.Case({"far/config": cases.config(user={"tokenFile": "token"})}))
    (tmp_path / "kube/link").symlink_to("../far/config")
    monkeypatch.setenv("KUBECONFIG", "kube/link")
    assert seen_of_kubectl() == seen_of_us()


def test_the_proxy_options_reach_helm(lay_out, ports):
    lay_out(cases.cluster({}))
    proxy = {"proxy": f"http://127.0.0.1:{ports['http']}", "proxy_headers": {"proxy_basic_auth": "u:p@ss"}}
    assert seen_of_us(**proxy)["proxy"] == ["127.0.0.1", f"Basic {cases.data('u:p@ss')}"]
    assert "proxy" not in seen_of_us(**proxy, no_proxy="other,127.0.0.0/8")


def test_a_replaced_refresh_token_is_stored_as_kubectl_stores_it(lay_out, tmp_path):
    for client, stored in ((kubectl, True), (lambda: Kube({}), True), (lambda: Kube({"persist_config": False}), False)):
        lay_out(cases.user(cases.RENEWABLE))
        client()
        (user,) = yaml.safe_load((tmp_path / "kube/config").read_text())["users"]
        assert (user["user"]["auth-provider"]["config"]["refresh-token"] == "second-refresh") == stored


def test_a_plugin_runs_again_only_when_its_token_has_expired(lay_out, tmp_path):
    for year, runs in ((2100, 1), (2000, 3)):
        status = {"token": "t", "expirationTimestamp": f"{year}-01-01T00:00:00Z"}
        lay_out(cases.plugin(status=status, command="sh", args=["-c", f"echo >>runs-{year}; plugin"]))
        kube = Kube({})
        assert kube.send("GET", "/version").ok and kube.send("GET", "/version").ok
        assert (tmp_path / f"runs-{year}").read_text().count("\n") == runs


def test_a_plugin_that_hangs_is_ended(lay_out):
    lay_out(cases.plugin(command="sh", args=["-c", "sleep 600 & wait"]))
    with pytest.raises(TelemetryError, match=r"did not finish within 0\.2 s"):
        Kube({}, timeout=0.2)


def test_a_pod_with_an_empty_kubeconfig_uses_its_service_account(lay_out, ports, tmp_path, monkeypatch):
    """kubectl cannot judge this: it reads the account from a fixed path."""
    lay_out(cases.one(""))
    monkeypatch.setattr(kube_identity, "SERVICE_ACCOUNT", str(tmp_path / "kube"))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(ports["usual"]))
    assert seen_of_us()["authorization"] == "Bearer from-file"


def test_a_client_key_does_not_stay_on_disk(lay_out, tmp_path, monkeypatch):
    lay_out(cases.USERS["a certificate"])
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    kube = Kube({})
    assert list((tmp_path / "temporary").iterdir()) == []
    assert kube.send("GET", "/version").ok and SEEN["certificate"] == "alice"
