from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.scrape.scrape_jobs import (
    DTS_JOB,
    TI_JOB,
    Job,
)


def test_only_the_ti_job_puts_guids_in_lower_case():
    rule = {"action": "lowercase", "sourceLabels": ["port_guid"], "targetLabel": "port_guid"}
    assert Job(TI_JOB, 30, 25).spec()["metricRelabelings"] == [rule]
    assert "metricRelabelings" not in Job(DTS_JOB, 30, 10).spec()
