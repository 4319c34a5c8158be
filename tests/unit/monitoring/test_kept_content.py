import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring import kept_content
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.scrape.scrape_jobs import Job

CONFIG = {"spec": Job("ti", 90, 60, "/cset/small").spec()}
MONITOR = {"spec": {"endpoints": [{"interval": "90s", "scrapeTimeout": "60s", "path": "/cset/small"}]}}


@pytest.mark.parametrize(
    ("live", "given", "expected"),
    [
        ([], {}, (30, 25, "/metrics")),
        ([CONFIG], {}, (90, 60, "/cset/small")),
        ([MONITOR], {}, (90, 60, "/cset/small")),
        ([CONFIG], {"interval": 40, "path": "/metrics"}, (40, 40, "/metrics")),
        ([CONFIG], {"timeout": 0}, (90, 25, "/cset/small")),
        ([{"spec": Job("ti", 5, 5).spec()}], {"interval": 60}, (60, 25, "/metrics")),
    ],
)
def test_a_job_keeps_what_is_unset(live, given, expected):
    assert kept_content.job("ti", given, live, 25) == Job("ti", *expected)


def test_the_dts_job_keeps_its_discovery():
    assert kept_content.dts_discovery([{"spec": {"dnsSDConfigs": [{"names": ["a"]}]}}]) == "srv"
    assert kept_content.dts_discovery([CONFIG]) == kept_content.dts_discovery([]) == "endpointslice"
