"""Standalone UTM, as a service."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from ..errors import TelemetryError
from ..http import HttpClient, base_url
from . import ini
from .deployment import Deployment
from .host_config import host_config
from .services import Answer, Kind, Service, Step


def _report(steps: Sequence[Step]) -> dict[str, Any]:
    return {"container": steps[0].name, "action": steps[0].action, "reasons": [*steps[0].reasons]} if steps else {}


UTM = Kind(
    role="utm",
    per_port=False,
    ini_name="utm_config.ini",
    ini_home=None,
    reloads_ini=True,
    mounts=("config", "data", "log"),
    goal="answer /status",
    report=_report,
)


def converge(options: Mapping[str, Any], *, check_mode: bool) -> dict[str, Any]:
    deployment = Deployment(UTM, options, check_mode=check_mode)
    url = urlsplit(base_url(options["url"], "url"))
    port = url.port or (443 if url.scheme == "https" else 80)
    if options["state"] == "absent":
        return deployment.converge([], remove=[port])

    config, config_faults = host_config(options)
    settings, setting_faults = ini.parse_settings(options["settings"])
    deployment.faults.add(*config_faults, *setting_faults)
    ask = functools.partial(_ask_for_status, options)
    service = Service(UTM, deployment.root, "0.0.0.0", port, settings, options["init_command"], config, ask)
    return deployment.converge([service], remove=())


def _ask_for_status(options: Mapping[str, Any]) -> Answer:
    tls = {name: options[name] for name in ("validate_certs", "ca_cert")}
    client = HttpClient("UTM", options["url"], timeout=options["timeout"], **tls)
    try:
        reply = client.get("/status")
        if not reply.ok:
            return Answer(f"{reply.source} answers /status with HTTP {reply.status}.")
        reply.json()
    except TelemetryError as error:
        return Answer(str(error))
    return Answer()
