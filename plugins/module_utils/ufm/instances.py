"""A host's telemetry instances (TIs), as services."""

from __future__ import annotations

import functools
import ipaddress
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..addresses import host_port
from ..errors import InvalidInput, TelemetryError
from ..http import HttpClient
from . import hcas, ini
from .deployment import Deployment, Faults
from .host_config import host_config
from .services import Answer, Kind, Service, Step

ENDPOINT = "plugin_env_PROMETHEUS_ENDPOINT"
MANAGED_MODE = {"plugin_env_UFM_TELEMETRY_MANAGED_MODE": 1, "plugin_env_CLX_EXPORT_API_SHOW_STATISTICS": 1}
_SHARED_NAMESPACES = {"UTSMode": "host", "IpcMode": "host"}
_SET_BY_OPTION = {"hca": "the instance's hca", ENDPOINT.lower(): "the instance's port, and listen_address"}
_SAMPLE = re.compile(rb"^[A-Za-z_:][\w:]*(\{.*\}[ \t]*|[ \t]+)[-+]?(\.?\d|NaN|Inf)", re.M)


def _report(steps: Sequence[Step]) -> dict[str, Any]:
    rows = [
        {"port": step.port, "hca": step.hca, "container": step.name, "action": step.action, "reasons": [*step.reasons]}
        for step in steps
    ]
    return {"instances": rows}


TI = Kind(
    role="ti",
    per_port=True,
    ini_name="launch_ibdiagnet_config.ini",
    ini_home="ibdiagnet",
    reloads_ini=False,
    mounts=("config", "data"),
    goal="serve samples",
    report=_report,
)


def ask_for_samples(address: str, port: int, timeout: float) -> Answer:
    """Reads only the start of /metrics, which holds a whole fabric."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    try:
        client = HttpClient("The TI", f"http://{host_port(host, port)}", timeout=timeout)
        reply = client.get("/metrics", first_bytes=2**18)
    except TelemetryError as error:
        return Answer(str(error))
    if not reply.ok:
        return Answer(f"{reply.source} answers /metrics with HTTP {reply.status}.")
    if not _SAMPLE.search(reply.body):
        return Answer(f"{reply.source} answers without samples.", idle=True)
    return Answer()


def port_faults(ports: Sequence[int]) -> list[str]:
    faults = [f"Port {port} is not between 1 and 65535. Correct it." for port in ports if not 1 <= port <= 65535]
    return faults + [f"Port {port} is listed {n} times. List it once." for port, n in Counter(ports).items() if n > 1]


def converge(options: Mapping[str, Any], *, check_mode: bool) -> dict[str, Any]:
    deployment = Deployment(TI, options, check_mode=check_mode)
    ports = [instance["port"] for instance in options["instances"] or []]
    deployment.faults.add(*port_faults(ports))
    if options["state"] == "absent":
        return deployment.converge([], remove=None if options["instances"] is None else ports)
    wanted = _services(options, deployment.root, deployment.faults) if ports else []
    return deployment.converge(wanted, remove=None if options["prune"] else ())


def _services(options: Mapping[str, Any], root: str, faults: Faults) -> list[Service]:
    """Faulty input still gives a service where it can, so that the later checks report their faults too."""
    config, config_faults = host_config(options)
    faults.add(*config_faults)
    if options["sample_rate"] < 1:
        faults.add(f"sample_rate is {options['sample_rate']}. Give the seconds between samples, 1 or more.")
    shared = _own_settings({**MANAGED_MODE, "sample_rate": options["sample_rate"]})
    shared += _user_settings(options["settings"], faults)
    address = "0.0.0.0"
    with faults.caught():
        address = _listen_address(options["listen_address"])
    hca_ports = hcas.read_ports(options["sysfs_root"])

    services = []
    for instance in options["instances"]:
        port, hca = instance["port"], instance["hca"]
        with faults.caught():
            hca = hcas.choose(hca, hca_ports, ini.value_of(TI.folder(root, port).read_ini() or "", "hca"))
        settings = shared + _user_settings(instance["settings"], faults)
        settings += _own_settings({"hca": hca, ENDPOINT: _endpoint(address, port)})
        command = [
            _fill(word, hca=hca, port=port, sample_rate=options["sample_rate"]) for word in options["init_command"]
        ]
        ask = functools.partial(ask_for_samples, address, port, options["timeout"])
        if not port_faults([port]):
            services.append(
                Service(TI, root, address, port, settings, command, {**config, **_SHARED_NAMESPACES}, ask, hca)
            )
    return services


def _own_settings(values: Mapping[str, object]) -> list[ini.Setting]:
    return [ini.Setting(key, str(value)) for key, value in values.items()]


def _user_settings(given: Mapping[str, Any] | None, faults: Faults) -> list[ini.Setting]:
    settings, found = ini.parse_settings(given)
    faults.add(*found)
    for setting in settings:
        if option := _SET_BY_OPTION.get(setting.key.lower()):
            faults.add(f"settings cannot hold {setting.key}. Use {option}.")
    return settings


def _listen_address(given: str) -> str:
    try:
        return str(ipaddress.ip_address(given))
    except ValueError:
        raise InvalidInput(f"listen_address is {given!r}. Give an IP address, such as 0.0.0.0 or ::.") from None


def _endpoint(address: str, port: int) -> str:
    """The TI takes an IPv6 address as all eight groups, with no brackets."""
    if ":" in address:
        address = ":".join(group.lstrip("0") or "0" for group in ipaddress.ip_address(address).exploded.split(":"))
    return f"http://{address}:{port}"


def _fill(word: str, **values: object) -> str:
    """Unlike str.format, this leaves a shell command's other braces alone."""
    return re.sub(r"\{(\w+)\}", lambda field: str(values.get(field[1], field[0])), word)
