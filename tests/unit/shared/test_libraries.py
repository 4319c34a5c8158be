import subprocess
import sys

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.libraries import LazyLibrary
from tests.lab.core import ROOT


def test_a_missing_library_fails_at_first_use_with_its_remedy():
    library = LazyLibrary("not_installed")
    with pytest.raises(TelemetryError, match=r"not_installed cannot be imported.*requirements\.txt"):
        library.anything()


def test_a_dns_query_loads_no_http_library():
    code = (
        "import sys, plugins.plugin_utils.inventory.dpu_discovery; print({'kubernetes', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True, timeout=60).strip() == "set()"
