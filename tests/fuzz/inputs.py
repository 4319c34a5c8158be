"""What the targets share. A target is a folder with `target.py`, `words.dict` and synthetic `seeds/`."""

import importlib
import re
from pathlib import Path

SOURCES = Path(__file__).parent
TARGETS = sorted(path.parent.name for path in SOURCES.glob("*/target.py"))
MOST_ADDED = 60_000


def load_check(name):
    """A function of an input's bytes, which raises on a finding."""
    check = importlib.import_module(f"tests.fuzz.{name}.target").check
    return lambda data: check(stretched(data))


def stretched(data):
    """`<<3*ab>>` stands for `ababab`, so that a short input can show work that grows faster than its length."""
    room = MOST_ADDED

    def repeat(match):
        nonlocal room
        text = match[2] * min(int(match[1]), room // len(match[2]))
        room -= len(text)
        return text

    return re.sub(rb"<<([0-9]{1,5})\*([^\n]{1,100}?)>>", repeat, data)


def assert_showable(error, longest):
    """A message can be written as UTF-8, and does not grow with the input."""
    assert 0 < len(str(error).encode()) <= longest
