import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings import clusters
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.specs import VARIABLES
from tests.steps import settings

GROUPS = {"utm_hosts": ["services"], "monitoring_clusters": ["services"]}


def beside(services, **own):
    return settings("gpu01", GROUPS, {"services": services}, **own)


@pytest.mark.parametrize("blank", ["", " \n", None])
def test_a_blank_means_unset_for_every_variable(blank):
    blanks = dict.fromkeys(VARIABLES, blank)
    unset, given = beside({}), beside(blanks, **blanks)
    assert {name: given[name] for name in VARIABLES} == {name: unset[name] for name in VARIABLES}
    assert (given["telemetry_purge_data"], given["utm_validate_certs"], given["monitoring_retention"]) == (
        False,
        True,
        None,
    )


def test_a_host_takes_what_it_lacks_from_the_services_host():
    theirs = {"utm_timeout": "5", "monitoring_namespace": "mon", "ufm_telemetry_wait_timeout": 1}
    found = beside(theirs, utm_timeout=" ")
    assert [found[name] for name in theirs] == [5, "mon", 300]
    assert beside(theirs, utm_timeout=30)["utm_timeout"] == 30  # its own, although that is the default
    assert beside(theirs, play={"monitoring_namespace": "other"})["monitoring_namespace"] == "other"


def test_of_several_utms_none_lends_its_login():
    others = {"a": {"utm_password": "of a"}, "b": {}}
    assert settings("gpu01", {"utm_hosts": ["a", "b"]}, others)["utm_password"] is None


def test_monitoring_cluster_chooses_among_stacks():
    stacks = {"a": {"monitoring_release": "one"}, "b": {"monitoring_release": "two"}}
    found = [
        settings("gpu01", {"monitoring_clusters": list(stacks)}, stacks, monitoring_cluster=name) for name in ("", "b")
    ]
    assert [each["monitoring_release"] for each in found] == ["one", "two"]


def test_a_kubeconfig_of_this_host_alone_is_not_the_stacks():
    def kubeconfig(services, **own):
        return clusters.stack_login(beside(services, **own)).get("kubeconfig")

    assert kubeconfig({}, telemetry_kubeconfig="dpf") is None
    assert kubeconfig({"telemetry_kubeconfig": "stack"}, telemetry_kubeconfig="dpf") == "stack"
    assert kubeconfig({}, play={"telemetry_kubeconfig": "all"}) == "all"
    assert kubeconfig({"monitoring_kubeconfig": "stack"}, play={"telemetry_kubeconfig": "all"}) == "stack"


def test_the_environment_comes_after_the_variables(monkeypatch):
    monkeypatch.setenv("UTM_PASSWORD", " 007")
    assert [beside(theirs)["utm_password"] for theirs in ({}, {"utm_password": "x"})] == [" 007", "x"]


def test_a_file_is_found_from_where_the_run_started_or_from_the_playbook(tmp_path, monkeypatch):
    (tmp_path / "plays").mkdir()
    monkeypatch.chdir(tmp_path)
    found = settings(utm_ca_cert="ca.pem", playbook_dir=tmp_path / "plays")
    assert found.file("utm_ca_cert") == "ca.pem"
    for path in (tmp_path / "plays/ca.pem", tmp_path / "ca.pem"):
        path.touch()
        assert found.file("utm_ca_cert") == str(path)


def test_what_is_required_says_what_to_give():
    with pytest.raises(InvalidInput, match=r"telemetry_maintenance is not set\. Choose from pause, resume"):
        settings().required("telemetry_maintenance")
