"""The real ansible-playbook, on runs that need no host."""

import itertools
import json

import pytest
import yaml

from tests import answers
from tests.lab.core import ROOT
from tests.playbooks import play

CLOSING = "TASK [What changed, and where to look]"
TYPED = {"bool": (" No", False), "int": (" 3 ", 3), "number": ("7.5", 7.5)}


def inventory(folder, groups, **variables):
    path = folder / "hosts.yml"
    children = {group: {"hosts": dict.fromkeys(hosts)} for group, hosts in groups.items()}
    path.write_text(json.dumps({"all": {"children": children, "vars": {"ansible_connection": "local", **variables}}}))
    return path


def closing(run):
    assert run.output.count(CLOSING) == 1
    return run.output.partition(CLOSING)[2]


def test_roles_read_blanks_and_nulls_as_their_defaults_and_text_as_typed(tmp_path):
    files = [ROOT / "roles" / role / part / "main.yml" for role in answers.ROLES for part in ("defaults", "vars")]
    kinds = answers.kinds(*files)
    private = {
        name: found[1]
        for role in answers.ROLES
        for name, value in answers.read(role, "vars/main.yml").items()
        if isinstance(value, str) and (found := answers.CALL.search(value)) and found[1] in value.split("|")[0]
    }
    write = {"content": "{{ meant | to_json }}", "dest": f"{tmp_path}/{{{{ inventory_hostname }}}}.json"}
    forms = {
        "unset": {},
        "blank": dict.fromkeys(kinds, ""),
        "spaces": dict.fromkeys(kinds, " \n"),
        "nulls": dict.fromkeys(kinds),
        "typed": {name: TYPED[kind][0] for name, kind in kinds.items() if kind in TYPED},
    }
    defaults = {
        name: value for role in answers.ROLES for name, value in answers.read(role, "defaults/main.yml").items()
    }
    group = {"hosts": forms, "vars": {**defaults, "ansible_connection": "local"}}
    (tmp_path / "hosts.yml").write_text(json.dumps({"all": group}))
    reading = {
        "hosts": "all",
        "gather_facts": False,
        "vars_files": [str(path) for path in files if path.parent.name == "vars"],
        "vars": {
            "meant": {name: f"{{{{ {name} }}}}" for name in private},
            "ansible_python_interpreter": "{{ ansible_playbook_python }}",
        },
        "tasks": [{"ansible.builtin.copy": write}],
    }
    (tmp_path / "play.yml").write_text(yaml.safe_dump([reading]))

    play(tmp_path / "play.yml", inventory=tmp_path / "hosts.yml")

    meant = {form: json.loads((tmp_path / f"{form}.json").read_text()) for form in forms}
    assert meant["blank"] == meant["spaces"] == meant["nulls"] == meant["unset"]
    assert meant["unset"]["_ufm_telemetry_purge_data"] is False
    assert meant["unset"]["_utm_validate_certs"] is True
    for name, public in private.items():
        if kinds[public] in TYPED:
            expected = TYPED[kinds[public]][1]
            assert meant["typed"][name] in ([False] if expected is False else [expected, str(expected)]), name


@pytest.mark.parametrize(
    ("own", "answer", "parts"),
    [({"telemetry_remove": ["dts"]}, None, "dts"), ({}, " ", "ufm_telemetry, utm"), ({}, [], "none")],
)
def test_a_blank_removes_no_more_than_no_answer(tmp_path, own, answer, parts):
    hosts = inventory(tmp_path, {"utm_hosts": ["utm01"]}, utm_mode="external", **own)
    run = play("remove", inventory=hosts, variables={"telemetry_remove": answer, "telemetry_purge_data": "False "})
    assert f"Parts to remove: {parts}. Their data stays." in run.output
    assert "Nothing changed." in closing(run)


def test_a_blank_extra_variable_leaves_the_inventorys_value_but_never_purges(tmp_path):
    own = dict.fromkeys(answers.optional(), "own") | {"telemetry_hostlist_file": "", "telemetry_hostlist_text": ""}
    blanks = dict(zip([*own, "another"], itertools.cycle(["", " \n", None])))
    hosts = inventory(tmp_path, {"utm_hosts": ["utm01"]}, **own, another="own")
    names = [name for name in blanks if own.get(name) != ""]
    seen = {"seen": {name: f"{{{{ [{name}, hostvars.utm01.{name}] == ['own', 'own'] }}}}" for name in names}}
    check = {"that": "seen | dict2items | rejectattr('value') | map(attribute='key') | sort == hidden"}
    beneath = {"that": "lookup('aifabric.telemetry.inventory_value', 'another') == 'own'"}
    plays = [
        {"import_playbook": str(ROOT / "playbooks/internal/prepare.yml"), "vars": {"_telemetry_groups": []}},
        {"hosts": "utm01", "gather_facts": False, "vars": seen, "tasks": [{"assert": check}, {"assert": beneath}]},
    ]
    (tmp_path / "play.yml").write_text(json.dumps(plays))
    play(tmp_path / "play.yml", inventory=hosts, variables={**blanks, "hidden": ["another", "telemetry_purge_data"]})


@pytest.mark.parametrize(
    ("playbook", "name", "answer"),
    [("remove", "telemetry_purge_data", "nope"), ("upgrade", "ufm_telemetry_upgrade_batch", "0")],
)
def test_nonsense_is_refused_before_any_role_starts(tmp_path, playbook, name, answer):
    hosts = inventory(tmp_path, {"utm_hosts": ["utm01"]}, utm_mode="external")
    run = play(playbook, inventory=hosts, variables={name: answer}, succeed=False)
    assert f"{name} is '{answer}'. Give " in run.output
    assert "TASK [aifabric.telemetry.utm" not in run.output


def test_a_run_whose_hosts_all_drop_out_still_closes(tmp_path):
    variables = {"telemetry_hostlist_text": ["gpu01:8123:mlx5_0", "gpu02:8123:mlx5_0"], "utm_host": " "}
    run = play("maintenance", variables={**variables, "telemetry_maintenance": " Pause"}, succeed=False)
    assert "Only UTM can pause" in run.failures()
    assert "No change was completed." in closing(run)
    assert "Dropped out, 2 of 2: gpu01, gpu02." in closing(run)


def test_a_limit_that_would_skip_the_hostlist_is_refused():
    variables = {"telemetry_hostlist_text": "gpu01.invalid:8123:mlx5_0"}
    run = play("verify", "--limit", "gpu01.invalid", variables=variables, succeed=False)
    assert "--limit localhost,gpu01.invalid" in run.output


def test_export_says_what_it_wrote(tmp_path):
    variables = {"monitoring_export_dir": f" {tmp_path}/out\n", "monitoring_content": "rules\nalerts"}
    variables |= {"monitoring_export_prometheus_version": None, "monitoring_ti_scrape_interval": ""}
    assert "Would change: the exported files." in closing(play("export", "--check", variables=variables))
    written = closing(play("export", variables=variables))
    assert "Changed: the exported files." in written
    assert f'"Files: {tmp_path}/out"' in written
    assert sorted(path.name for path in (tmp_path / "out").iterdir() if path.is_dir()) == ["prometheus", "rules"]


def test_verify_does_not_pass_an_inventory_with_nothing_to_verify(tmp_path):
    run = play("verify", inventory=inventory(tmp_path, {"ufm_telemetri": ["gpu01"]}), succeed=False)
    assert "nothing can be verified" in run.failures()
