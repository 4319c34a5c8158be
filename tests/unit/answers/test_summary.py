from ansible_collections.aifabric.telemetry.plugins.plugin_utils.summary import summary
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.summary.changes import CHANGES
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.summary.run import Run
from tests.lab.core import ROOT

UTM = "http://utm01:8888"


def close(hosts, groups=None, dropped=(), check_mode=False):
    return summary(Run(hosts, groups or {}, list(hosts), set(hosts) - set(dropped), check_mode=check_mode))


def ti_host(*actions, begun=True):
    route = {"utm_url": UTM, "actions": [{"action": action} for action in actions]}
    return {"_ufm_telemetry_found": {"route": route}, **({"_ufm_telemetry_planners": {}} if begun else {})}


def test_a_run_without_changes_says_so():
    hosts = {"gpu01": {**ti_host("none"), "_utm_ran": {"changed": False}, "_utm_staged": {"skipped": True}}}
    assert close(hosts) == ["Nothing changed.", f"UTM: {UTM}"]
    assert close(hosts, check_mode=True)[:2] == ["Check mode: nothing was changed.", "A real run would change nothing."]


def test_a_plan_counts_only_where_it_was_carried_out():
    hosts = {
        "gpu01": ti_host("create", "recreate", "none"),
        "gpu02": {**ti_host("recreate"), "_ufm_telemetry_result": {"changed": True}},  # and was taken back
        "gpu03": ti_host("recreate", begun=False),
    }
    changed, dropped, _ = close(hosts, dropped=["gpu02"])
    assert changed == "Changed: telemetry instances, 1 created, 1 replaced (gpu01)."
    assert dropped.startswith("Dropped out, 1 of 3: gpu02. Work there may be partly done.")
    assert close(hosts, dropped=hosts)[0] == "No change was completed."


def test_check_mode_claims_no_change_and_no_clean_bill_for_hosts_that_dropped_out():
    hosts = {"gpu01": ti_host("create")}
    assert close(hosts, check_mode=True)[1] == "Would change: telemetry instances, 1 created (gpu01)."
    assert close(hosts, dropped=hosts, check_mode=True)[1].startswith("Dropped out")


def test_check_mode_names_an_image_that_only_the_survey_found_missing():
    hosts = {"gpu01": ti_host("none")}
    hosts["gpu01"]["_ufm_telemetry_found"]["changed"] = True
    assert close(hosts, check_mode=True)[1].startswith("Would change: the images, packages or data")


def test_an_upgrade_in_check_mode_names_what_it_would_replace():
    host = {**ti_host("recreate", "none", begun=False), "_ufm_telemetry_result": {"changed": False, "skipped": True}}
    host["_ufm_telemetry_found"]["changed"] = True
    assert close({"gpu01": host}, check_mode=True)[1] == "Would change: telemetry instances, 1 replaced (gpu01)."
    assert close({"gpu01": host}, dropped=["gpu01"], check_mode=True)[1].startswith("Dropped out")


def test_a_fleet_takes_as_few_lines_as_a_rack():
    lines = close({f"gpu{n}": ti_host("create") for n in range(5000)}, dropped=[f"gpu{n}" for n in range(1000)])
    assert "4000 created" in lines[0]
    assert len("".join(lines)) < 400


def test_the_last_call_tells_utms_state():
    def note(at, *statuses, changed=False):
        return {"_utm_members_seen": {"changed": changed, "url": UTM, "at": at, "statuses": statuses}}

    hosts = {"gpu01": note("10.5", "running", "paused", "running"), "gpu02": note("9.5", "paused", changed=True)}
    assert close(hosts) == ["Changed: UTM's members, to 1 paused, 2 running."]
    assert close({"gpu01": hosts["gpu01"]}) == ["Nothing changed."]


def test_what_was_removed_is_no_place_to_look():
    hosts = {
        "utm01": {"_ufm_telemetry_result": {"changed": True, "instances": [{"action": "remove"}]}},
        "k8s": {},
    }
    groups = {"utm_hosts": ["utm01"], "monitoring_clusters": ["k8s"]}
    assert close(hosts, groups)[:2] == ["Changed: telemetry instances, 1 removed (utm01).", f"UTM: {UTM}"]
    hosts["utm01"]["_utm_removed"] = hosts["k8s"]["_monitoring_stack_removed"] = {"changed": True}
    assert [line.partition(":")[0] for line in close(hosts, groups)] == ["Changed"] * 3


def test_what_was_not_removed_is_said_once():
    typo = {"_ufm_telemetry_unmatched": "gpu3 matches nothing."}
    kept = {"_utm_removed": {"action": "keep", "note": "UTM stays."}}
    hosts = {"gpu01": {**typo, "_ufm_telemetry_found": {"route": {"staying": ["gpu01:1"]}}}, "utm01": typo | kept}
    assert close(hosts, {"utm_hosts": ["utm01"]})[1:] == [
        "gpu3 matches nothing.",
        "Not listed, so not removed: gpu01:1. Set ufm_telemetry_prune to remove those too.",
        "UTM stays.",
        f"UTM: {UTM}",
    ]


def test_the_way_to_our_stack_and_to_its_password():
    stack = {"monitoring_namespace": "mon", "monitoring_release": "kps", "monitoring_grafana_password": "MARKER"}
    stack["_monitoring_stack"] = {"attached": None, "grafana_secret": "kps-grafana-admin"}
    assert close({"k8s": stack}, {"monitoring_clusters": ["k8s"]})[1:] == [
        "Prometheus: http://localhost:9090 after kubectl -n mon port-forward service/prometheus-operated 9090:9090",
        "Alertmanager: http://localhost:9093 after kubectl -n mon port-forward service/alertmanager-operated 9093:9093",
        "Grafana: http://localhost:3000 after kubectl -n mon port-forward service/kps-grafana 3000:80",
        "Grafana's password for admin: kubectl -n mon get secret kps-grafana-admin"
        " -o 'jsonpath={.data.admin-password}' | base64 -d",
    ]


def test_an_outside_address_takes_the_place_of_a_forwarded_port():
    stack = {"monitoring_alertmanager_external_url": "https://alerts.example", "monitoring_global_query_url": "none"}
    stack["_monitoring_stack"] = {"attached": None}
    prometheus, alertmanager = close({"k8s": stack}, {"monitoring_clusters": ["k8s"]})[1:3]
    assert ("port-forward" in prometheus, alertmanager) == (True, "Alertmanager: https://alerts.example")


def test_a_sites_own_stack_has_no_password_of_ours_and_a_url_no_login():
    found = {"_monitoring_registered": {"prometheus": {"namespace": "theirs"}}}
    prometheus, grafana = close({"gpu01": found})[1:]
    assert "-n theirs " in prometheus
    assert grafana == "Grafana: your site's own, with its own login"
    by_url = {"monitoring_prometheus_url": "https://me:MAR@KER@prom.example/p?key=MARKER"}
    assert close({"gpu01": by_url})[1:] == ["Prometheus: https://prom.example/p", grafana]


def test_the_roles_register_what_the_summary_reads():
    tasks = "".join(path.read_text() for path in (ROOT / "roles").glob("*/tasks/*.yml"))
    assert [name for name in CHANGES if f"register: {name}\n" not in tasks] == []
