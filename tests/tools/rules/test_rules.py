"""Every rule file passes promtool's checks and its own promtool tests, on Prometheus 2 and 3."""

import pytest

from content import check


@pytest.mark.parametrize("version", check.VERSIONS)
@pytest.mark.parametrize("name", check.names())
def test_promtool_accepts(name, version):
    faults = check.check(name, version)
    assert not faults, faults
