import json

from tests.lab.inventory import host_variables
from tests.playbooks import play


def test_localhost_without_an_engine_is_told_how_to_name_another_host(lab):
    variables = host_variables(lab) | {"telemetry_hostlist_text": "localhost:8123:mlx5_0"}
    refused = play("managed_telemetry", variables={**variables, "utm_image": ""}, succeed=False)
    assert "ufm_telemetry_local_host" in refused.failures()
    # The converge step follows that advice.
    (lab.directory / "variables.json").write_text(json.dumps(variables | {"ufm_telemetry_local_host": "gpu02"}))
