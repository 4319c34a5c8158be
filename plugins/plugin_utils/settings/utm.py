"""Which UTM a host means, and how to reach it."""

from __future__ import annotations

from urllib.parse import urlsplit

from ...module_utils.addresses import bracketed, host_port, is_loopback
from ...module_utils.errors import InvalidInput
from ...module_utils.http import base_url
from .machines import CONTROLLER, login_address, machine
from .resolver import Json, Settings, without_unset

PORT = 8888


def url(settings: Settings) -> str:
    """Empty where no UTM is described."""
    mode, hosts = settings["utm_mode"], settings.inventory.group("utm_hosts")
    if given := settings["utm_url"]:
        return base_url(given, "utm_url")
    if hosts and not settings.utm_host and not settings["utm_ufm_url"]:
        raise InvalidInput(f"utm_hosts has {len(hosts)} hosts. Set utm_url to say which one manages this host's TIs.")
    if mode == "plugin" and (ufm := ufm_url(settings, settings.utm_host)):
        return f"{base_url(ufm, 'utm_ufm_url')}/{'ufmRestV3' if settings['utm_token'] else 'ufmRest'}/plugin/utm"
    if settings.utm_host:
        return f"http://{host_port(_address(settings, settings.utm_host), PORT)}"
    if mode != "standalone":
        raise InvalidInput(f"utm_mode is {mode}, but nothing says where UTM is. Set utm_url.")
    return ""


def ufm_url(settings: Settings, host: str) -> str:
    return settings["utm_ufm_url"] or (host and f"https://{bracketed(_address(settings, host))}")


def _address(settings: Settings, host: str) -> str:
    found = machine(settings, host)
    return "127.0.0.1" if found == CONTROLLER else login_address(settings, found)


def runs_on(settings: Settings, utm_url: str) -> str:
    """UTM's machine, or nothing where that is not known."""
    if is_loopback(urlsplit(utm_url).hostname or ""):
        return settings["utm_api_host"] or CONTROLLER
    return settings.utm_host and machine(settings, settings.utm_host)


def login(settings: Settings) -> Json:
    return settings.options("utm_", "status_query username password token validate_certs")


def access(settings: Settings) -> Json:
    return {
        **login(settings),
        **without_unset({"ca_cert": settings.file("utm_ca_cert")}),
        **settings.options("utm_", "timeout"),
    }


def api(settings: Settings, utm_url: str) -> Json:
    return {**access(settings), "url": utm_url, "use_proxy": settings["utm_use_proxy"]}
