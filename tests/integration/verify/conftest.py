"""One site with every part, deployed once and healthy at the start of each test."""

import pytest

from tests.integration.verify.site import Site
from tests.lab import netris as standin


@pytest.fixture(scope="session")
def deployed(lab, tmp_path_factory):
    with standin.running(lab) as netris:
        yield Site(lab, netris, tmp_path_factory.mktemp("site")).deploy()


@pytest.fixture
def site(deployed):
    deployed.await_healthy()
    return deployed
