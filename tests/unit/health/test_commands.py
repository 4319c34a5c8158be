from ansible import context
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.health_commands import commands_like_this_run


def test_commands_repeat_no_secret_and_no_file_of_an_awx_job(tmp_path, monkeypatch):
    monkeypatch.setattr(context, "CLIARGS", {"extra_vars": ("@vault.yml", "utm_password=secret"), "become": True})
    variables, templar = {"ansible_inventory_sources": [str(tmp_path)]}, Templar(loader=DataLoader())
    assert commands_like_this_run(variables, templar).options == ["-i", str(tmp_path), "-e", "@vault.yml", "--become"]
    assert commands_like_this_run({**variables, "awx_job_id": 7}, templar).options == ["--become"]
