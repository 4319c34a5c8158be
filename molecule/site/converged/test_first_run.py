from tests.lab import observe
from tests.lab.cluster import Dpf
from tests.lab.inventory import TIS
from tests.lab.monitoring import Monitoring
from tests.playbooks import Run


def test_check_mode_predicted_the_run(lab, notebook):
    changes = Run(0, (lab.directory / "converge.log").read_text()).changes()
    assert {role for role, _ in changes} == {"dts", "monitoring", "utm", "ufm_telemetry"}
    assert changes == notebook["predicted"]


def test_utm_manages_every_ti(lab, notebook):
    assert observe.members() == dict.fromkeys(TIS, "Running")
    notebook["containers"] = observe.containers(lab)
    assert len(notebook["containers"]) == len(TIS) + 1


def test_prometheus_has_counters_of_every_ti_and_dpu(lab):
    def sources(query, label):
        return sorted({series["metric"][label] for series in Monitoring(lab).query(query)})

    assert sources('PortXmitDataExtended{job="ufm-telemetry"}', "instance") == TIS
    assert sources('p0_eth_rx_bytes{job="dts-metrics"}', "dpu_instance") == sorted(Dpf(lab).dpu_names())
