"""Asks a TI on this host for samples. On the standard library alone, as a bring-up host has no other."""

from __future__ import annotations

import contextlib
import http.client
import re
import time
from dataclasses import dataclass

from ...addresses import host_port
from ...errors import Unreachable, root_cause
from ...host.ports import local_address
from ...service.services import Probe
from ...waiting import within

FIRST_BYTES = 2**18
_SAMPLE = re.compile(rb"^[A-Za-z_:][\w:]*(\{.*\}[ \t]*|[ \t]+)[-+]?(\.?\d|NaN|Inf)", re.M)
_STAMP = re.compile(rb"^[A-Za-z_:][\w:]*(?:\{.*\}[ \t]*|[ \t]+)[^\s{}]+[ \t]+(\d{1,19})[ \t\r]*\n", re.M)


@dataclass(frozen=True)
class Samples(Probe):
    age: float | None = None  # seconds, of the newest that was read; None where they carry no timestamp


def ask_for_samples(address: str, port: int, timeout: float) -> Probe:
    """Reads only the start of /metrics, which holds a whole fabric."""
    host = local_address(address)
    source = f"The TI at http://{host_port(host, port)}"

    def fetch() -> tuple[int, bytes]:
        with contextlib.closing(http.client.HTTPConnection(host, port, timeout=timeout)) as connection:
            connection.request("GET", "/metrics")
            with connection.getresponse() as reply:
                return reply.status, reply.read(FIRST_BYTES)

    try:
        status, body = within(timeout, fetch, late=f"{source} did not reply within {timeout:g} s.")
    except Unreachable as error:
        return Probe(str(error))
    except (OSError, http.client.HTTPException) as error:
        return Probe(f"{source} cannot be reached: {root_cause(error)}.")
    if not 200 <= status < 300:
        return Probe(f"{source} replies to /metrics with HTTP {status}.")
    if not _SAMPLE.search(body):
        return Probe(f"{source} replies without samples.", idle=True)
    newest = max(map(int, _STAMP.findall(body)), default=None)
    return Samples(age=None if newest is None else round(time.time() - newest / 1000, 1))
