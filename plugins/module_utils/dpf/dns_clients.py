"""One SRV query to one server, by dnspython or, on a node that lacks it, by dig."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from typing import Any, Callable

from ..errors import TelemetryError, Unreachable, root_cause

IMPORT_ERROR: ImportError | None = None
try:
    import dns.exception
    import dns.flags
    import dns.message
    import dns.query
    import dns.rcode
    import dns.rdataclass
    import dns.rdatatype
except ImportError as error:
    IMPORT_ERROR = error

UDP_SIZE = 1232  # never fragmented
UNGROUPED: dict[str, Any] = {"one_rr_per_rrset": True}  # to group records, dnspython encodes each of them again


@dataclass(frozen=True)
class Question:
    name: str
    server: str
    port: int
    timeout: float
    tcp: bool = False


@dataclass
class Answer:
    status: str
    truncated: bool = False
    records: list[tuple[str, int]] = field(default_factory=list)  # host and port
    addresses: list[tuple[str, str]] = field(default_factory=list)  # host and address

    def note_record(self, host: str, port: int) -> None:
        if host != ".":  # a lone dot says that the service is not offered
            self.records.append((host.lower().rstrip("."), port))

    def note_address(self, host: str, address: str) -> None:
        self.addresses.append((host.lower().rstrip("."), address))


Client = Callable[[Question], Answer]


def available_client() -> Client:
    if IMPORT_ERROR is None:
        return ask_dnspython
    if shutil.which("dig"):
        return ask_dig
    raise TelemetryError(
        f"An SRV query needs dig, or the library dnspython for {sys.executable}, and this host has neither. "
        "Install the package bind9-dnsutils (Debian, Ubuntu) or bind-utils (RHEL), or choose another node."
    )


def ask_dnspython(question: Question) -> Answer:
    query = dns.message.make_query(question.name + ".", "SRV", use_edns=0, payload=UDP_SIZE)
    try:
        if question.tcp:
            reply = dns.query.tcp(query, question.server, question.timeout, question.port, **UNGROUPED)
        else:
            reply = _over_udp(query, question)
    except dns.message.Truncated:
        return Answer("NOERROR", truncated=True)
    except dns.exception.Timeout:
        raise _timed_out(question) from None
    except (OSError, EOFError) as error:
        raise Unreachable(f"cannot be reached ({root_cause(error)})") from None
    except dns.exception.DNSException as error:
        raise Unreachable(f"sent a reply that cannot be read ({root_cause(error)})") from None
    answer = Answer(dns.rcode.to_text(reply.rcode()), bool(reply.flags & dns.flags.TC))
    for rrset in (*reply.answer, *reply.additional):
        for record in rrset:
            if rrset.rdclass != dns.rdataclass.IN:
                continue
            if rrset.rdtype == dns.rdatatype.SRV:
                answer.note_record(record.target.to_text(), record.port)
            elif rrset.rdtype in (dns.rdatatype.A, dns.rdatatype.AAAA):
                answer.note_address(rrset.name.to_text(), record.address)
    return answer


def _over_udp(query: dns.message.Message, question: Question) -> dns.message.Message:
    """Sends once more half way through the time, since a datagram can get lost."""
    deadline = time.monotonic() + question.timeout
    try:
        return dns.query.udp(query, question.server, question.timeout / 2, question.port, raise_on_truncation=True)
    except dns.exception.Timeout:
        left = max(deadline - time.monotonic(), 0)
        return dns.query.udp(query, question.server, left, question.port, raise_on_truncation=True)


def ask_dig(question: Question) -> Answer:
    command = ["dig", f"@{question.server}", "-p", str(question.port), "-t", "SRV", "-q", question.name + "."]
    # The caller decides about TCP. The rest fixes the format, whatever ~/.digrc says.
    command += ["+tcp" if question.tcp else "+notcp", "+ignore", f"+bufsize={UDP_SIZE}", "+tries=2"]
    command += [f"+time={max(1, round(question.timeout / 2))}", "+noshort", "+nomultiline", "+ttlid", "+class"]
    command += ["+noall", "+comments", "+answer", "+additional"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=question.timeout, check=False)
    except subprocess.TimeoutExpired:
        raise _timed_out(question) from None
    status = re.search(r"->>HEADER<<-.* status: (\w+)", done.stdout)
    flags = re.search(r"^;; flags:([a-z ]*);", done.stdout, re.MULTILINE)
    if done.returncode or not status or not flags:
        if "timed out" in done.stdout:
            raise _timed_out(question)
        said = (done.stderr.strip() or done.stdout.strip()).partition("\n")[0]
        raise Unreachable(f"cannot be reached (dig: {said.strip('; ')})")
    answer = Answer(status[1], "tc" in flags[1].split())
    if re.search("malformed|bad packet|extra bytes", done.stdout) and not answer.truncated:
        raise Unreachable("sent a reply that cannot be read (dig: malformed message)")
    for line in done.stdout.splitlines():
        words = line.split()  # name, TTL, class, type, data
        kind = words[3] if len(words) > 4 and not line.startswith(";") else None
        if kind == "SRV":
            answer.note_record(words[7], int(words[6]))
        elif kind in ("A", "AAAA"):
            answer.note_address(words[0], words[4])
    return answer


def _timed_out(question: Question) -> Unreachable:
    return Unreachable(f"timed out after {question.timeout:g} s")
