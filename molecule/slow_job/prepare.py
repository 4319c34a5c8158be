"""The exporters of the job's nodes, and a synthetic TI."""

from tests.lab import inventory, story
from tests.lab.core import Lab
from tests.lab.exporters import TI_ADDRESS, TI_PORT, Exporters

lab = Lab.current()
Exporters(lab).start()
ti = {"host": "fabric", "instances": [{"address": TI_ADDRESS, "port": TI_PORT, "hca": "mlx5_0"}]}
inventory.write(lab, fabric=False, monitoring_ti_hosts=[ti], **story.VARIABLES)
