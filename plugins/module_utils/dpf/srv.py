"""The DPUs under an SRV name: all of them, or an error that says which way DNS failed."""

from __future__ import annotations

import ipaddress
import socket
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..addresses import host_port
from ..errors import InvalidInput, NotYet, TelemetryError, Unreachable, listing, root_cause
from ..waiting import wait_for, within
from .dns_clients import Answer, Client, Question
from .targets import NoTargets, Target

RESOLV_CONF = Path("/etc/resolv.conf")
USE_SLICES = "Read the EndpointSlices instead, which takes a kubeconfig."


class Incomplete(TelemetryError):
    """DNS answered, and cannot list every DPU."""


class Resolver:
    def __init__(self, client: Client, nameserver: str | None, port: int, timeout: float) -> None:
        if not 1 <= port <= 65535:
            raise InvalidInput(f"nameserver_port is {port}. Give a port from 1 to 65535.")
        self._client, self._port, self._timeout = client, port, timeout
        self._servers = _addresses_of(nameserver, timeout) if nameserver else _system_servers()

    def targets(self, name: str) -> list[Target]:
        """Asks for the absolute name. Only a server's failure passes the question to the next server."""
        failures = []
        for server in self._servers:
            source = f"The DNS server {host_port(server, self._port)}"
            try:
                answer = self._ask(Question(name, server, self._port, self._timeout))
            except Unreachable as error:
                failures.append(f"{source} {error}.")
            else:
                return _read(answer, name, source)
        raise Unreachable(
            f"The SRV query for {name} failed. {' '.join(failures)} "
            "Check that nameserver is the cluster's DNS, that it is healthy, and that this host reaches it."
        )

    def confirm(self, names: list[str], expected: set[tuple[str, int]], wait_timeout: float) -> list[Target]:
        """The targets, once their hosts and ports are the expected ones. DNS caches lag behind the API."""

        def compare() -> list[Target]:
            try:
                found = [target for name in names for target in self.targets(name)]
            except NoTargets as error:
                raise NotYet(str(error)) from None
            seen = {(target.host, target.port) for target in found}
            faults = [
                f"DNS {fault} {listing([host_port(*pair) for pair in sorted(pairs)])}."
                for fault, pairs in (("lacks", expected - seen), ("also lists", seen - expected))
                if pairs
            ]
            if faults:
                raise NotYet(" ".join(faults) + " Check the cluster's DNS, and that it is this cluster's.")
            return found

        return wait_for(compare, timeout=wait_timeout, what="DNS to list the expected DPUs")

    def _ask(self, question: Question) -> Answer:
        answer = self._exchange(question)
        over_tcp = replace(question, tcp=True)
        if answer.truncated:
            try:
                return self._exchange(over_tcp)
            except Unreachable as error:
                raise Incomplete(
                    f"The reply for {question.name} was truncated, and over TCP the DNS server "
                    f"{host_port(question.server, question.port)} {error}. Allow DNS over TCP. Or: {USE_SLICES}"
                ) from None
        if {host for host, _ in answer.records} - {host for host, _ in answer.addresses}:
            # A server may drop addresses to fit a datagram without saying so. The records are whole either way.
            with suppress(Unreachable):
                fuller = self._exchange(over_tcp)
                if fuller.records and not fuller.truncated:
                    return fuller
        return answer

    def _exchange(self, question: Question) -> Answer:
        answer = self._client(question)
        if answer.status not in ("NOERROR", "NXDOMAIN"):
            raise Unreachable(f"answered {answer.status}")
        return answer


def _read(answer: Answer, name: str, source: str) -> list[Target]:
    if answer.truncated:
        raise Incomplete(
            f"{source} sent a truncated reply for {name}, even over TCP: one DNS message cannot hold this many "
            f"DPUs. {USE_SLICES}"
        )
    if answer.status == "NXDOMAIN":
        raise NoTargets(
            f"{source} has no such name as {name} (NXDOMAIN). Check that DTS is exposed and has DPUs, that the "
            "service's suffix is the current one, and that this server is the cluster's DNS."
        )
    if not answer.records:
        raise NoTargets(f"{source} has no SRV records for {name} (no data). Check the service's and the port's name.")
    if ".svc." in name and {host for host, _ in answer.records} == {name.split(".", 2)[-1]}:
        raise Incomplete(
            f"{source} answers {name} with the Service itself, not its DPUs, because it is not headless "
            f"(serviceType None). {USE_SLICES}"
        )
    address_of: dict[str, str] = {}
    for host, address in sorted(answer.addresses, key=lambda pair: (":" in pair[1], pair[1])):  # IPv4 first
        address_of.setdefault(host, address)
    return [Target(host, port, address_of.get(host)) for host, port in dict.fromkeys(answer.records)]


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def _addresses_of(nameserver: str, timeout: float) -> list[str]:
    host = nameserver.strip().strip("[]")
    if _is_address(host):
        return [host]
    remedy = "Give the DNS server's address, and its port as nameserver_port."
    try:
        late = f"The nameserver {nameserver!r} was not resolved within {timeout:g} s. {remedy}"
        found = within(timeout, lambda: socket.getaddrinfo(host, None, type=socket.SOCK_DGRAM), late=late)
    except (OSError, UnicodeError) as error:
        raise InvalidInput(f"The nameserver {nameserver!r} cannot be resolved: {root_cause(error)}. {remedy}") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _system_servers() -> list[str]:
    """Read here, not by dnspython, because dig is given its server too."""
    remedy = "Set nameserver to the address of the cluster's DNS."
    try:
        lines = [line.split() for line in RESOLV_CONF.read_text(errors="replace").splitlines()]
    except OSError as error:
        raise InvalidInput(f"{RESOLV_CONF} cannot be read: {error.strerror}. {remedy}") from None
    servers = [words[1] for words in lines if len(words) > 1 and words[0] == "nameserver" and _is_address(words[1])]
    if not servers:
        raise InvalidInput(f"{RESOLV_CONF} names no DNS server. {remedy}")
    return servers
