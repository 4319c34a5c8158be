"""Hostlists: `host:port:hca` lines, as people and their editors write them."""

from __future__ import annotations

import codecs
import ipaddress
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import InvalidInput

MAX_ENTRIES = 100_000
MAX_BYTES = 32 * 2**20
MAX_LINES = 500_000
MAX_LINE = 2**16  # characters, without its comment
MAX_FAULTS = 1000
LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")

_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's, so it goes first
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE = re.compile(r"(?!\Z)([^#\r\n]*)[^\r\n]*(?:\r\n?|\n)?")  # its group ends where a comment starts
_LABEL = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,62}"
_HOST = re.compile(rf"{_LABEL}(\.{_LABEL})*\.?")
_HCA = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")
_SPAN = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")


class Entry(NamedTuple):
    host: str
    port: int
    hca: str


class _Fault(Exception):
    """What is wrong with one line."""


class _Span(NamedTuple):
    """One item of a Slurm range. Its numbers are padded to the width of the first."""

    numbers: range
    width: int


class _Line(NamedTuple):
    """A valid line, not yet expanded. Its hosts are texts[0] + a number of ranges[0] + texts[1] + ..."""

    texts: tuple[str, ...]
    ranges: tuple[tuple[_Span, ...], ...]
    port: int
    hca: str

    @property
    def size(self) -> int:
        return math.prod(sum(len(span.numbers) for span in spans) for spans in self.ranges)

    def hosts(self) -> Iterator[str]:
        choices = [[f"{n:0{span.width}}" for span in spans for n in span.numbers] for spans in self.ranges]
        for numbers in itertools.product(*choices):
            yield "".join(text + number for text, number in zip(self.texts, (*numbers, "")))


def read(path: str) -> list[Entry]:
    try:
        with open(path, "rb") as stream:
            return parse(stream.read(MAX_BYTES + 1), f"The hostlist {path}")
    except OSError as error:
        raise InvalidInput(f"The hostlist {path} cannot be read: {error.strerror}. Check its path.") from None


def parse(content: str | bytes, name: str = "The hostlist") -> list[Entry]:
    """The entries in file order, or InvalidInput with every fault."""
    if len(content) > MAX_BYTES:
        raise InvalidInput(f"{name} is larger than {MAX_BYTES >> 20} MiB. Check that it is the right file.")
    faults: dict[int, str] = {}
    lines: dict[_Line, int] = {}
    total, full = 0, False
    for number, raw in enumerate(_LINE.finditer(_decode(content)), start=1):
        if number > MAX_LINES:
            raise InvalidInput(f"{name} has more than {MAX_LINES:,} lines. Check that it is the right file.")
        text = raw[1].lstrip("\ufeff").strip()
        if not text:
            continue
        try:
            line = _parse_line(text)
            if line not in lines:
                if total + line.size > MAX_ENTRIES:
                    full = line.size <= MAX_ENTRIES  # else the line alone is at fault
                    raise _Fault(f"it takes the list past the limit of {MAX_ENTRIES:,} entries")
                total += line.size
                lines[line] = number
        except _Fault as fault:
            faults[number] = str(fault)
            if full or len(faults) >= MAX_FAULTS:
                faults[number] += "; reading stopped here"
                break
    entries = _expand(lines, faults)
    if faults:
        details = "".join(f"\nline {number}: {faults[number]}" for number in sorted(faults)[:MAX_FAULTS])
        if len(faults) > MAX_FAULTS:
            details += f"\nand {len(faults) - MAX_FAULTS:,} more"
        raise InvalidInput(f"{name} is refused. Each line must be host:port:hca; correct these:{details}")
    if not entries:
        raise InvalidInput(f"{name} has no entries. Add a line such as gpu01:8123:mlx5_0.")
    return entries


def expand(patterns: Iterable[str]) -> list[str]:
    """The hosts that names with Slurm ranges stand for. Other names stay as they are."""
    hosts: list[str] = []
    for pattern in patterns:
        try:
            line = _Line(*(_parse_host(pattern) if "[" in pattern else ((pattern,), ())), 0, "")
        except _Fault as fault:
            raise InvalidInput(str(fault)) from None
        if len(hosts) + line.size > MAX_ENTRIES:
            raise InvalidInput(f"it names more than {MAX_ENTRIES:,} hosts")
        hosts.extend(line.hosts())
    return hosts


def host_variables(entries: Iterable[Entry]) -> dict[str, dict[str, Any]]:
    """Each host's inventory variables."""
    hosts: dict[str, dict[str, Any]] = {}
    for host, port, hca in entries:
        if host not in hosts:
            hosts[host] = {"ufm_telemetry_instances": []}
            if host.lower() in LOCAL_NAMES:
                hosts[host]["ansible_connection"] = "local"
        hosts[host]["ufm_telemetry_instances"].append({"port": port, "hca": hca})
    return hosts


def _decode(content: str | bytes) -> str:
    if isinstance(content, str):
        # Ansible's file lookup reads any file as UTF-8, and keeps the other bytes as surrogates.
        try:
            content = content.encode("utf-8", "surrogateescape")
        except UnicodeEncodeError:
            return str(content)
    encoding = next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None)
    if encoding is None and b"\0" in content[:2]:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    if encoding is None:
        return content.decode("utf-8", "replace")  # only comments may hold more than ASCII
    # That lookup also strips final white space, which can cut a wide character in two.
    return codecs.getincrementaldecoder(encoding)("replace").decode(content)


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:60] + "...")


def _parse_line(text: str) -> _Line:
    if len(text) > MAX_LINE:
        raise _Fault(f"{_quoted(text)} is longer than {MAX_LINE:,} characters")
    ipv6 = re.match(r"\[([^\]:]*:[^\]]*)\]\s*(?=:|$)", text)
    fields = [field.strip() for field in text[ipv6.end() if ipv6 else 0 :].split(":")]
    if ipv6:
        fields[0] = ipv6[1].strip()
    if len(fields) > 3:
        raise _Fault(
            f"{_quoted(text)} has more than three fields (one entry a line; an IPv6 host goes in brackets, "
            "as in [fd00::1]:8123:mlx5_0; a range is written gpu[01-04])"
        )
    missing = [name for name, value in zip(("host", "port", "HCA"), (*fields, "", "")) if not value]
    if missing:
        raise _Fault(f"{_quoted(text)} is missing the field for its {' and '.join(missing)}")
    host, port, hca = fields
    causes = []
    try:
        texts, ranges = _parse_ipv6(host) if ipv6 else _parse_host(host)
    except _Fault as fault:
        causes.append(str(fault))
    if not (re.fullmatch(r"[0-9]{1,9}", port) and 1 <= int(port) <= 65535):
        causes.append(f"the port {_quoted(port)} is not a number from 1 to 65535")
    if not _HCA.fullmatch(hca):
        causes.append(f"the HCA {_quoted(hca)} has characters that no HCA name has, or too many")
    if causes:
        raise _Fault("; ".join(causes))
    return _Line(texts, ranges, int(port), "auto" if hca.lower() == "auto" else hca)


def _parse_ipv6(host: str) -> tuple[tuple[str, ...], tuple[tuple[_Span, ...], ...]]:
    try:
        if ipaddress.IPv6Address(host).scope_id is None:
            return (host,), ()
    except ValueError:
        pass
    raise _Fault(f"the host {_quoted(host)} is not an IPv6 address without a zone")


def _parse_host(host: str) -> tuple[tuple[str, ...], tuple[tuple[_Span, ...], ...]]:
    pieces = re.split(r"\[([^\[\]]*)\]", host)
    texts = tuple(pieces[::2])
    ranges = tuple(tuple(_parse_span(item.strip()) for item in spans.split(",")) for spans in pieces[1::2])
    widest = [max((f"{span.numbers[-1]:0{span.width}}" for span in spans), key=len) for spans in ranges]
    longest = "".join(text + number for text, number in zip(texts, (*widest, "")))
    if len(longest) > 253 or not _HOST.fullmatch(longest):
        raise _Fault(f"the host {_quoted(host)} has characters that no host name has, or too many")
    return texts, ranges


def _parse_span(item: str) -> _Span:
    match = _SPAN.fullmatch(item)
    if not match:
        raise _Fault(f"{_quoted(item)} is not a number or a range of numbers, as in gpu[01-04,07]")
    first, last = match[1], match[2] or match[1]
    if int(last) < int(first):
        raise _Fault(f"the range {item} runs backwards")
    if f"{int(last):0{len(first)}}" != last:
        raise _Fault(f"the ends of the range {item} are padded differently")
    return _Span(range(int(first), int(last) + 1), len(first))


def _identity(host: str) -> str:
    """Equal for two spellings of one host."""
    if ":" in host:
        return str(ipaddress.IPv6Address(host))
    if "." in host and host.replace(".", "").isdigit():
        try:
            ipaddress.IPv4Address(host)
        except ValueError:
            raise _Fault(f"the host {_quoted(host)} is not an IPv4 address") from None
    return host.lower()


def _expand(lines: dict[_Line, int], faults: dict[int, str]) -> list[Entry]:
    spellings: dict[str, str] = {}
    found: dict[tuple[str, int], tuple[Entry, int]] = {}
    for line, number in lines.items():
        for written in line.hosts():
            try:
                host = spellings.setdefault(_identity(written), written)
                first, where = found.setdefault((host, line.port), (Entry(host, line.port, line.hca), number))
                if first.hca != line.hca:
                    raise _Fault(f"{host} port {line.port} has two HCAs: {line.hca} here, {first.hca} on line {where}")
            except _Fault as fault:
                faults.setdefault(number, str(fault))
    return [entry for entry, _ in found.values()]
