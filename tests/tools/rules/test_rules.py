"""Every rule file passes promtool's checks and its own promtool tests."""

import pytest

from content import check


@pytest.mark.parametrize("name", check.names())
def test_promtool_accepts(name):
    faults = check.check(name)
    assert not faults, faults
