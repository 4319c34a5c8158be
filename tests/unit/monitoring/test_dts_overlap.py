import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.scrape.dts_overlap import left_to_us

DPUS = [{"dpu_instance": f"dpu{n}", "host": f"dpu{n}.dts", "address": f"10.0.0.{n}", "port": 30342} for n in (1, 2)]
SERVICE = {"name": "dts", "targets": DPUS}
OTHER = {"name": "far", "targets": [{**DPUS[0], "host": "dpu1.far", "address": "10.0.1.1"}]}


def targets(pool="theirs", job="dts-metrics", by="address", port=30342, health="up"):
    return [
        {
            "scrapePool": pool,
            "scrapeUrl": f"http://{dpu[by]}:{port}/metrics",
            "health": health,
            "labels": {"job": job, "dpu_instance": dpu["dpu_instance"]},
        }
        for dpu in DPUS
    ]


@pytest.mark.parametrize(
    ("theirs", "ours", "is_left", "warning"),
    [
        ([], targets("ours"), True, ""),
        (targets(port=9100), [], True, ""),
        (targets(health="down"), [], True, ""),
        (targets(health="unknown"), [], False, ""),
        (targets(by="host"), targets("ours"), False, ""),
        (targets()[:1], [], True, "misses 1 of its 2"),
        (targets(job="dts"), [], False, "gets no job of ours"),
        (targets(job="dts"), targets("ours"), True, "as well as by our job"),
    ],
)
def test_only_a_service_that_others_scrape_is_left_out(theirs, ours, is_left, warning):
    left, warnings = left_to_us([SERVICE, OTHER], ours + theirs, theirs)
    assert left == [SERVICE] * is_left + [OTHER]
    assert [warning in text for text in warnings] == [True] * bool(warning)
