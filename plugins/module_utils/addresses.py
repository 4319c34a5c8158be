"""Hosts and ports as text."""

from __future__ import annotations

import ipaddress
import socket

from .errors import Unreachable
from .waiting import within


def bracketed(host: str) -> str:
    """The host as URLs spell it: an IPv6 address goes in brackets."""
    return f"[{host}]" if ":" in host else host


def host_port(host: str, port: int) -> str:
    return f"{bracketed(host)}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rstrip(".") in ("localhost", "localhost.localdomain")


def resolve(host: str, timeout: float = 5) -> set[str]:
    """The host's IP addresses, or none where the name does not resolve in time."""
    try:
        return {str(info[4][0]) for info in within(timeout, lambda: socket.getaddrinfo(host, None), late=host)}
    except (OSError, UnicodeError, Unreachable):
        return set()
