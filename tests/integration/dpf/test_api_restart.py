from concurrent.futures import ThreadPoolExecutor

from tests import modules
from tests.lab.cluster import control_plane
from tests.lab.cluster.api import SERVER, ca_file, token


def test_a_restart_of_the_api_server_is_waited_out_within_the_time_limit(lab, dpf):
    dpf.seed()
    login = {"host": SERVER, "api_key": token("admin"), "ca_cert": ca_file(lab)}
    lab.stop("kube-apiserver")
    try:
        assert "Connection refused" in modules.fail("dts_service", **login, timeout=2)["msg"]
    finally:
        with ThreadPoolExecutor(1) as pool:
            restart = pool.submit(control_plane.start, lab)
            result = modules.run("dts_service", **login, timeout=120, wait_timeout=120)
            restart.result()
    assert result["changed"]
    assert dpf.node_effects() == []
