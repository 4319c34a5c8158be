"""A host's telemetry instances (TIs), as services."""

from __future__ import annotations

import functools
import ipaddress
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...docker.host_config import host_config, in_force
from ...errors import InvalidInput, TelemetryError
from ...host import hcas
from ...service import data_dirs, ini
from ...service.deployment import Deployment
from ...service.faults import Faults
from ...service.services import Kind, Service, Step
from . import preflight
from .samples import ask_for_samples

ENDPOINT = "plugin_env_PROMETHEUS_ENDPOINT"
MANAGED = "plugin_env_UFM_TELEMETRY_MANAGED_MODE"
STATISTICS = "plugin_env_CLX_EXPORT_API_SHOW_STATISTICS"
MANAGED_MODE = {MANAGED: 1, STATISTICS: 1}
DT_RECEIVER = "plugin_env_CLX_EXPORT_API_RUN_DT_RECEIVER"
DT_RECEIVER_HCA = "plugin_env_CLX_EXPORT_API_DT_RECEIVER_HCA"
SAMPLE_RATE = 60
ULIMITS = {"memlock": -1, "stack": 67108864}
RETENTION = (
    ini.Setting("retention_enabled", True, "Retention"),
    ini.Setting("retention_interval", "1d", "Retention"),
    ini.Setting("retention_age", "7d", "Retention"),
)
_SHARED_NAMESPACES = {"UTSMode": "host", "IpcMode": "host"}
_SET_BY_OPTION = {"hca": "the instance's hca", ENDPOINT.lower(): "the instance's port, and listen_address"}
_ENDPOINT = re.compile(r"\w+://(?P<address>[^/]*):(?P<port>[0-9]{1,5})/?")


def _report(steps: Sequence[Step]) -> dict[str, Any]:
    rows = [
        {"port": step.port, "hca": step.hca, "container": step.name, "action": step.action, "reasons": [*step.reasons]}
        for step in steps
    ]
    return {"instances": rows}


def _port_in(ini_text: str) -> int | None:
    found = _ENDPOINT.fullmatch(ini.value_of(ini_text, ENDPOINT) or "")
    return int(found["port"]) if found else None


def _address_in(ini_text: str) -> str:
    found = _ENDPOINT.fullmatch(ini.value_of(ini_text, ENDPOINT) or "")
    try:
        return str(ipaddress.ip_address(found["address"].strip("[]") if found else ""))
    except ValueError:
        return "0.0.0.0"


TI = Kind(
    role="ti",
    per_port=True,
    ini_name="launch_ibdiagnet_config.ini",
    ini_home="ibdiagnet",
    reloads_ini=False,
    mounts=("config", "data"),
    goal="serve samples",
    report=_report,
    port_in=_port_in,
    address_in=_address_in,
)


def port_faults(ports: Sequence[int]) -> list[str]:
    faults = [f"Port {port} is not between 1 and 65535. Correct it." for port in ports if not 1 <= port <= 65535]
    return faults + [f"Port {port} is listed {n} times. List it once." for port, n in Counter(ports).items() if n > 1]


def converge(options: Mapping[str, Any], *, check_mode: bool) -> dict[str, Any]:
    deployment = Deployment(TI, options, check_mode=check_mode)
    ports = [instance["port"] for instance in options["instances"] or []]
    deployment.faults.add(*port_faults(ports))
    if options["state"] == "absent":
        return _remove(deployment, ports, takes_all=options["prune"] or options["instances"] is None)
    if options["state"] == "rolled_back":
        wanted = [_as_stored(deployment.root, port, options["timeout"]) for port in ports if not port_faults([port])]
        return deployment.converge(wanted)

    wanted = _services(options, deployment) if ports else []
    report = preflight.check(
        **{name: options[name] for name in preflight.OPTIONS},
        data_root=deployment.root,
        hcas=[hca for service in wanted for hca in str(service.hca).split(",")],
        ports=ports,
        new_ports=[service.port for service in wanted if not service.folder.is_ours],
    )
    deployment.faults.add(*report.faults)
    deployment.warnings += report.warnings
    try:
        return {**deployment.converge(wanted, prune=options["prune"]), "fabrics": report.fabrics}
    except TelemetryError as error:
        error.result["fabrics"] = report.fabrics
        raise


def _remove(deployment: Deployment, ports: Sequence[int], *, takes_all: bool) -> dict[str, Any]:
    from . import elsewhere

    result = deployment.converge([], remove=ports, prune=takes_all)
    finds_any = any(deployment.container(ti["port"]) for ti in result["instances"])
    missed = elsewhere.missed(elsewhere.bringup_roots(), ports, takes_all=takes_all, finds_any=finds_any)
    result["missed"] = [
        f"The TI on port {port} runs from the bring-up package, under {root}. Give ufm_telemetry_bringup_package."
        for port, root in missed.items()
    ]
    return result


def _as_stored(root: str, port: int, timeout: float) -> Service:
    """For a rollback, which takes all else from the record, and must not depend on the options that failed."""
    address = _address_in(TI.folder(root, port).read_ini() or "")
    ask_at = functools.partial(ask_for_samples, timeout=timeout)
    return Service(TI, root, address, port, [], [], {"Binds": []}, lambda: ask_at(address, port), ask_at=ask_at)


def _services(options: Mapping[str, Any], deployment: Deployment) -> list[Service]:
    """Faulty input still gives a service where it can, so that the later checks report their faults too."""
    root, faults = deployment.root, deployment.faults
    rate = SAMPLE_RATE if options["sample_rate"] is None else options["sample_rate"]
    if rate < 1:
        faults.add(f"sample_rate is {rate}. Give the seconds between samples, 1 or more.")
    shared = user_settings(options["settings"], faults)
    given_address = None
    with faults.caught():
        given_address = options["listen_address"] and listen_address(options["listen_address"])
    hca_ports = hcas.read_ports(options["sysfs_root"])
    ask_at = functools.partial(ask_for_samples, timeout=options["timeout"])

    services = []
    for instance in options["instances"]:
        port, hca, data_dir = instance["port"], instance["hca"], None
        folder, original = TI.folder(root, port), deployment.original(port)
        config, config_faults = host_config(in_force(options, folder, ULIMITS))
        faults.add(*config_faults)
        text = original.ini_text if original else folder.read_ini() or ""
        kept = text if original or _is_edited(text, port) else ""
        address = given_address or _address_in(kept)
        with faults.caught():
            hca = _choose_hca(hca, hca_ports, ini.value_of(text, "hca"))
        with faults.caught():
            release = folder.read_record().release
            data_dir = data_dirs.wanted(options["common_data_dir"], folder, port, [release.data_dir] if release else [])
        settings = mode_settings(options, hca, kept, adopting=bool(original))
        settings += shared + user_settings(instance["settings"], faults)
        settings += own_settings({"hca": hca, ENDPOINT: endpoint(address, port)})
        if not port_faults([port]):
            service = Service(
                TI,
                root,
                address,
                port,
                settings,
                [fill(word, hca=hca, port=port, sample_rate=rate) for word in options["init_command"]],
                {**config, **_SHARED_NAMESPACES},
                functools.partial(ask_at, address, port),
                hca,
                defaults=[*own_settings({"sample_rate": rate}), *RETENTION],
                data_dir=data_dir,
                ask_at=ask_at,
            )
            services.append(service)
    return services


def _is_edited(ini_text: str, port: int) -> bool:
    """A run may have been killed between the image's init and our first edit."""
    return _port_in(ini_text) == port and ini.value_of(ini_text, STATISTICS) is not None


def _choose_hca(wanted: str, hca_ports: Sequence[hcas.HcaPort], current: str | None) -> str:
    """A comma list in the ini is the vendor's local failover, which `auto` keeps while any of them is usable."""
    usable = {port.name for port in hca_ports if port.usable}
    if wanted == hcas.AUTO and current and usable.intersection(current.split(",")):
        return current
    return hcas.choose(wanted, hca_ports, current)


def mode_settings(options: Mapping[str, Any], hca: str, kept: str, *, adopting: bool = False) -> list[ini.Setting]:
    """An option that is not given leaves alone what `kept` says: the TI's ini, or nothing for a new TI."""
    values: dict[str, object] = {} if options["sample_rate"] is None else {"sample_rate": options["sample_rate"]}
    if options["managed"] is not None:
        values.update({MANAGED: 1 if options["managed"] else None, STATISTICS: 1})
    elif adopting or not kept:
        values.update({key: 1 for key in MANAGED_MODE if ini.value_of(kept, key) is None})
    if options["dt_receiver"]:
        values.update({DT_RECEIVER: 1, DT_RECEIVER_HCA: hca.partition(",")[0]})
    elif options["dt_receiver"] is not None or not kept:
        values.update({DT_RECEIVER: None, DT_RECEIVER_HCA: None})
    elif ini.value_of(kept, DT_RECEIVER_HCA) == (ini.value_of(kept, "hca") or "").partition(",")[0]:
        values[DT_RECEIVER_HCA] = hca.partition(",")[0]  # it moves with the TI
    return own_settings(values)


def own_settings(values: Mapping[str, object]) -> list[ini.Setting]:
    return [ini.Setting(key, None if value is None else str(value)) for key, value in values.items()]


def user_settings(given: Mapping[str, Any] | None, faults: Faults) -> list[ini.Setting]:
    settings, found = ini.parse_settings(given)
    faults.add(*found)
    for setting in settings:
        if option := _SET_BY_OPTION.get(setting.key.lower()):
            faults.add(f"settings cannot hold {setting.key}. Use {option}.")
    return settings


def listen_address(given: str) -> str:
    try:
        return str(ipaddress.ip_address(given))
    except ValueError:
        raise InvalidInput(f"listen_address is {given!r}. Give an IP address, such as 0.0.0.0 or ::.") from None


def endpoint(address: str, port: int) -> str:
    """The TI takes an IPv6 address as all eight groups, with no brackets."""
    if ":" in address:
        address = ":".join(group.lstrip("0") or "0" for group in ipaddress.ip_address(address).exploded.split(":"))
    return f"http://{address}:{port}"


def fill(word: str, **values: object) -> str:
    """Unlike str.format, this leaves a shell command's other braces alone."""
    return re.sub(r"\{(\w+)\}", lambda field: str(values.get(field[1], field[0])), word)
