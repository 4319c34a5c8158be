"""The cluster, with rates that come within seconds."""

from tests.lab import inventory
from tests.lab.core import Lab
from tests.lab.netris_story import FAST

inventory.write(Lab.current(), fabric=False, **FAST)
