"""Whole runs with -vvv --diff and a marker in every secret: their output, processes, reports and files."""

import base64
import json
import shutil
import time

import pytest

from tests.integration.secrets import catalogue, search
from tests.integration.secrets.catalogue import MARKERS, url_with_secrets
from tests.integration.verify.site import PORT_MAP_TYPES, WIRING
from tests.lab import inventory, netris, ufm
from tests.lab.certificates import make_certificate
from tests.lab.cluster import Dpf, api
from tests.lab.hosts import Host
from tests.lab.hosts.host import DATA_ROOT
from tests.playbooks import play

LOCAL = {"ansible_connection": "local"}
# A TI reads its keys from its ini, and the record keeps the ini for a rollback.
STORED = {f"{DATA_ROOT}/ti/8123/{name}" for name in ("config/launch_ibdiagnet_config.ini", "state.json")}


class Site:
    """gpu01 has a TI and UTM, and gpu02 a TI and UFM. What the operator wrote is in `given`, all else in `left`."""

    def __init__(self, lab, folder, controller, server):
        self.lab, self.given, self.left = lab, folder / "given", folder / "left"
        self.hosts = [Host(lab, "gpu01"), server.host]
        self.started = time.time()
        self.given.mkdir()
        self.left.mkdir()
        make_certificate(self.given, "client")
        pem = {part: (self.given / f"client.{part}").read_text() for part in ("crt", "key")}
        self.secrets = {**MARKERS, "client_key": pem["key"].splitlines()[2]}
        files = {"client-certificate-data": pem["crt"], "client-key-data": pem["key"]}
        encoded = {name: base64.b64encode(text.encode()).decode() for name, text in files.items()}
        self.kubeconfig = catalogue.kubeconfig(api.SERVER, {"certificate-authority": str(api.ca_file(lab))}, **encoded)
        helm = self.given / "helm"
        helm.write_text(f'#!/bin/sh\necho "$*" >>{self.left}/helm-calls\nexec {shutil.which("helm")} "$@"\n')
        helm.chmod(0o755)
        self.inventory = inventory.write(
            lab,
            self.given / "inventory",
            hostlist="gpu[01-02]:8123:mlx5_0\n",
            telemetry_kubeconfig=self.kubeconfig,
            telemetry_kube_auth={"proxy_headers": catalogue.PROXY_HEADERS},
            telemetry_report_dir=self.left / "report",
            ufm_telemetry_settings=catalogue.SETTINGS,
            monitoring_helm_binary=helm,
            monitoring_content=[],
            monitoring_exporters=[],
            monitoring_prometheus_token=MARKERS["prometheus_token"],
            monitoring_grafana_password=MARKERS["grafana_password"],
            monitoring_alert_receivers=catalogue.RECEIVERS,
            monitoring_remote_write=catalogue.REMOTE_WRITE,
            monitoring_values=catalogue.VALUES,
        )
        gpu01 = {"utm_username": "user", "utm_password": MARKERS["utm_password"], "utm_url": inventory.UTM_URL}
        gpu02 = {"utm_mode": "plugin", "utm_ca_cert": server.ca_cert, "utm_token": MARKERS["ufm_token"]}
        groups = {
            "utm_hosts": {
                "hosts": {"gpu01": {**gpu01, "ufm_telemetry_instances": catalogue.INSTANCES}, "gpu02": gpu02}
            },
            "netris_controllers": {"hosts": {"netris": {**LOCAL, **self._describe_dpu(controller)}}},
        }
        (self.inventory / "with-secrets.yml").write_text(json.dumps(groups, default=str))

    def _describe_dpu(self, standin):
        dpf = Dpf(self.lab)
        dpu = dpf.dpus()[0]
        standin.controller.agents_report = True
        standin.controller.add_server(dpu["host"])
        serial = dpf.get("DPU", dpu["name"])["spec"]["serialNumber"]
        described = {**WIRING, "serial_number": serial, "management_address": dpu["address"]}
        servers = [{"name": dpu["host"], "dpus": [described]}]
        settings = {**standin.login, "servers": servers, "port_map_types": PORT_MAP_TYPES}
        return {f"netris_dpu_{name}": value for name, value in settings.items()}

    def run(self, playbook, *arguments, succeed=True, **variables):
        """The run, and its leaks by place."""
        (self.given / "variables.json").write_text(json.dumps(variables, default=str))
        env = {
            **dict.fromkeys(("HOME", "TMPDIR"), str(self.left)),
            "ANSIBLE_REMOTE_TMP": str(self.left / "remote"),
            "ANSIBLE_LOG_PATH": str(self.left / "ansible.log"),
            "ANSIBLE_SHOW_CUSTOM_STATS": "1",
            "ANSIBLE_INJECT_INVOCATION": "1",  # as before ansible-core 2.21
        }
        arguments = ("-vvv", "--diff", "-e", f"@{self.given}/variables.json", *arguments)
        with search.command_lines() as commands:
            run = play(playbook, *arguments, inventory=self.inventory, env=env, succeed=succeed)
        assert any(b"ansible-playbook" in command for command in commands)
        found = {
            "output": search.leaks(self.secrets, run.output),
            "command lines": search.leaks(self.secrets, b"\n".join(commands)),
            "controller": search.in_files(self.secrets, self.left),
        }
        (self.left / "ansible.log").unlink()
        return run, {place: leaks for place, leaks in found.items() if leaks}

    def on_hosts(self):
        """Each file with a secret, among all that the hosts have written since the site was described."""
        found = {}
        for host in self.hosts:
            layers = [self.lab.directory / "hosts" / host.name / layer for layer in ("upper", "disk")]
            for top, folder in (*((layer, layer) for layer in layers), (host.path("/"), host.path("/run"))):
                paths = search.in_files(self.secrets, folder, since=self.started)
                found |= {f"/{path.relative_to(top)}": path for path in paths}
        return found


@pytest.fixture(scope="module")
def site(lab, tmp_path_factory):
    with netris.running(lab) as controller, ufm.running_ufm(Host(lab, "gpu02")) as server:
        yield Site(lab, tmp_path_factory.mktemp("site"), controller, server)


def test_a_good_run_leaks_nothing(site):
    run, leaks = site.run("site")
    assert run.hosts("changed") >= {"gpu01", "gpu02", "dpf", "monitoring", "netris"}
    assert "CUSTOM STATS" in run.output
    assert (site.left / "report/health.html").exists()
    assert "upgrade --install" in (site.left / "helm-calls").read_text()
    assert not leaks
    stored = site.on_hosts()
    assert set(stored) == STORED
    assert {path.stat().st_mode & 0o777 for path in stored.values()} == {0o600}


def test_a_run_in_which_every_part_fails_leaks_nothing(site):
    failing = {
        "gpu01": {"ufm_telemetry_settings": {**catalogue.SETTINGS, "bad key": MARKERS["ti_m_key"]}},
        "gpu02": {"utm_token": "", "utm_username": "nobody", "utm_password": MARKERS["ufm_password"]},
        "dpf": {"dts_auth": {"host": url_with_secrets(), "username": "user", "password": MARKERS["kube_password"]}},
        "monitoring": {"monitoring_values": {**catalogue.VALUES, "prometheus": MARKERS["helm_value"]}},
        "netris": {"netris_dpu_url": url_with_secrets()},
    }
    failing["dpf"]["dts_auth"]["timeout"] = 1
    overrides = site.inventory / "with-typos.yml"
    overrides.write_text(json.dumps({"all": {"hosts": failing}}))
    try:
        run, leaks = site.run("site", succeed=False)
    finally:
        overrides.unlink()
    assert run.hosts("failed") >= set(failing)
    assert not leaks
    assert set(site.on_hosts()) <= STORED


def test_a_report_of_faults_leaks_nothing(site):
    urls = dict.fromkeys(("utm_url", "monitoring_prometheus_url", "netris_dpu_url"), url_with_secrets())
    shutil.rmtree(site.left / "report", ignore_errors=True)
    _, leaks = site.run("verify", succeed=False, monitoring_verify_timeout=0, **urls)
    assert json.loads((site.left / "report/health.json").read_text())["faults"]
    assert not leaks


def test_lookups_and_mistyped_variables_leak_nothing_and_a_deliberate_leak_is_found(site):
    def role(name, **variables):
        include = {"ansible.builtin.include_role": {"name": f"aifabric.telemetry.{name}"}, "vars": variables}
        return {"block": [include], "rescue": [{"ansible.builtin.debug": {"msg": "Refused."}}]}

    lookup = "{{ query('aifabric.telemetry.dpu_targets', kubeconfig=telemetry_kubeconfig) }}"
    tasks = [
        {"ansible.builtin.debug": {"msg": lookup}, "ignore_errors": True},  # it fails until DTS is exposed
        role("dts", dts_auth=f"password: {MARKERS['kube_password']}\n: ["),
        role("monitoring", monitoring_alert_receivers=[catalogue.RECEIVERS[0]["url"]]),
        role("monitoring", monitoring_values=f"grafana:\n  adminPassword: {MARKERS['helm_value']}"),
        role("monitoring", monitoring_remote_write=url_with_secrets()),
        role("utm", utm_settings=[catalogue.SETTINGS]),
        {"ansible.builtin.debug": {"msg": "{{ ('user:' ~ deliberate) | b64encode }}"}},
    ]
    playbook = site.given / "own.yml"
    playbook.write_text(json.dumps([{"hosts": "dpf", "gather_facts": False, "tasks": tasks}]))
    site.secrets["deliberate"] = "leaked-on-purpose"
    run, leaks = site.run(playbook, deliberate=site.secrets["deliberate"])
    assert "rescued=5" in run.output
    assert leaks.pop("controller") == {site.left / "ansible.log": {"deliberate"}}
    assert {place: list(names) for place, names in leaks.items()} == {"output": ["deliberate"]}, json.dumps(leaks)
