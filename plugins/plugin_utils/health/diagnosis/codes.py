"""The faults that can be named, from codes.yml."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...content.library import read_yaml


class Code(NamedTuple):
    chains: list[str]
    link: str
    subject: str
    meaning: str
    remedy: str
    command: str


CODES = {name: Code(**fields) for name, fields in read_yaml(Path(__file__).with_suffix(".yml")).items()}
