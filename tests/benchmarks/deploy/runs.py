"""A way's first run and rerun, each timed and then checked."""

from tests.benchmarks.deploy.ways import WAYS, timed
from tests.lab.core import LabError


def deploy_twice(site, observer, way, label):
    """Yields ("first", its timing) and ("rerun", its timing). `label` tells the logs of this pair from others."""
    site.clean()
    observer.require_clean()
    command = WAYS[way](site)
    timing = timed(site, command, f"{way}-first-{label}")
    containers = observer.require_deployed(way)
    yield "first", timing
    timing = timed(site, command, f"{way}-rerun-{label}")
    if observer.require_deployed(way) != containers or timing.changed:
        raise LabError(f"The rerun of {way} restarted a container or reported a change.")
    yield "rerun", timing
