from ansible import context

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health.run_commands import commands_like_this_run
from tests.steps import settings


def test_commands_repeat_no_secret_and_no_file_of_an_awx_job(tmp_path, monkeypatch):
    monkeypatch.setattr(context, "CLIARGS", {"extra_vars": ("@vault.yml", "utm_password=secret"), "become": True})
    variables = {"ansible_inventory_sources": [str(tmp_path)]}
    assert commands_like_this_run(settings(**variables)).options == [
        "-i",
        str(tmp_path),
        "-e",
        "@vault.yml",
        "--become",
    ]
    assert commands_like_this_run(settings(**variables, awx_job_id=7)).options == ["--become"]


def test_commands_repeat_where_things_are_and_name_what_they_leave_out(monkeypatch):
    given = ("utm_host=gpu01 utm_password=secret", "{utm_image: /srv/utm.tar}", "utm_url=http://u:secret@gpu01")
    monkeypatch.setattr(context, "CLIARGS", {"extra_vars": (*given, "@last.yml", "telemetry_report_dir=report")})
    commands = commands_like_this_run(settings())
    assert commands.options == ["-e", "utm_host=gpu01", "-e", "utm_image=/srv/utm.tar", "-e", "@last.yml"]
    assert commands.left_out == ["utm_password", "utm_url"]
