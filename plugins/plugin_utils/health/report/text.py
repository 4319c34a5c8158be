"""Other people's text, made fit to show."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any, NamedTuple

Json = dict[str, Any]

# Controls, surrogates, and marks that reorder or hide text: with them, a copied command is not the one on the screen.
HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
WEB_ADDRESS = re.compile(r"https?://[^\s/\\]\S*", re.IGNORECASE)
DIGITS = re.compile(r"([0-9]{1,18})")
FRACTION = re.compile(r"\.\d+")


class Moment(NamedTuple):
    shown: str
    iso: str  # empty if the text is not a time


def visible(value: Any) -> Any:
    """Plain data with hidden characters spelled out. A null field is left out, like one that was never there."""
    if isinstance(value, Mapping):
        return {visible(str(key)): visible(item) for key, item in value.items() if item is not None}
    if isinstance(value, (list, tuple)):
        return [visible(item) for item in value]
    if value is None or isinstance(value, (int, float)):
        return value
    return HIDDEN.sub(lambda found: f"\\u{ord(found[0]):04x}", str(value).replace("\r\n", "\n"))


def href(address: str) -> str:
    """The address if a link may lead there, or nothing."""
    return address if WEB_ADDRESS.fullmatch(address) else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def natural(name: str) -> list[Any]:
    """A sort key that puts gpu9 before gpu10."""
    return [int(part) if index % 2 else part for index, part in enumerate(DIGITS.split(name.lower()))]


def moment(stamp: str | None) -> Moment:
    """Prometheus gives nanoseconds and a Z, and Python 3.9 reads neither."""
    written = str(stamp or "")
    try:
        time = datetime.fromisoformat(FRACTION.sub("", written).replace("Z", "+00:00"))
        time = time.replace(tzinfo=time.tzinfo or timezone.utc).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        return Moment(written, "")
    return Moment(f"{time:%Y-%m-%d %H:%M:%S} UTC", time.isoformat())
