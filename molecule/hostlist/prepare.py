"""A hostlist that was written on another host, which it calls localhost."""

import json

from tests.lab.core import Lab
from tests.lab.inventory import host_variables

lab = Lab.current()
hostlist = {"telemetry_hostlist_text": "localhost:8123:mlx5_0", "ufm_telemetry_local_host": "gpu02"}
(lab.directory / "variables.json").write_text(json.dumps(host_variables(lab) | hostlist))
