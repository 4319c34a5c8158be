import itertools
import time

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput, TelemetryError, Unreachable
from ansible_collections.aifabric.telemetry.plugins.module_utils.http import HttpClient
from tests.servers import canned


def endless():
    return itertools.repeat(b"x" * 2**16, 2**12)


def trickle():
    for _ in range(100):
        yield b"x"
        time.sleep(0.05)


def test_a_reply_that_trickles_in_meets_the_time_limit():
    with canned({"/": (200, trickle)}) as server, pytest.raises(Unreachable, match="did not answer within"):
        HttpClient("It", server.url, timeout=0.3).get("/")


def test_a_huge_reply_is_refused_unless_only_its_start_is_wanted():
    with canned({"/": (200, endless)}) as server:
        client = HttpClient("It", server.url, timeout=30)
        assert len(client.get("/", first_bytes=10).body) <= 2**16
        with pytest.raises(TelemetryError, match="more than 64 MiB"):
            client.get("/")


def test_https_never_falls_back_to_http():
    with canned({"/": (200, "")}) as server:
        with pytest.raises(TelemetryError, match="TLS"):
            HttpClient("It", server.url.replace("http", "https"), timeout=5).get("/")
        assert server.paths == []


@pytest.mark.parametrize("url", ["utm:8888", "ftp://utm", "http://", "http://a:x", "http://a?b", "http://u:secret@a"])
def test_bad_urls(url):
    with pytest.raises(InvalidInput) as caught:
        HttpClient("It", url, timeout=1)
    assert "secret" not in str(caught.value)
