from tests.lab import inventory, observe, rights
from tests.lab.cluster.api import audit_mark, writes
from tests.lab.hosts import all_hosts
from tests.playbooks import play


def test_check_mode_changes_nothing_and_shows_the_plan(lab, notebook):
    # The whole scenario runs under the Roles that the collection ships.
    rights.apply(lab)
    inventory.write(lab, telemetry_kubeconfig=rights.kubeconfig_of(lab, "install"))
    mark = audit_mark(lab)
    run = play("site", "--check", "--diff", inventory=lab.directory / "inventory")

    assert writes(lab, rights.user("install"), since=mark, dry_run=True)
    assert writes(lab, rights.user("install"), since=mark) == []
    assert observe.containers(lab) == {}
    for host in all_hosts(lab):
        assert host.docker("images", "--quiet") == ""
        assert not host.path("/var/lib/managed_telemetry").exists()
    for planned in ("aifabric-ti-8124", "aifabric-utm", "httpserverport", "local-path", "gpu03:8123"):
        assert planned in run.output
    notebook["predicted"] = run.changes()
