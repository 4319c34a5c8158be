"""What `make bench` and `make bench-growth` share: options, the collections to compare with, and their output."""

import argparse
import json
import os
import platform
import sys
from importlib.metadata import version

from tests.lab.core import ROOT

BUILD = ROOT / "build"
COMMUNITY = BUILD / "tools" / "community"


def positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 up")
    return int(text)


def environment():
    """Ours, and the community's collections."""
    path = f"{os.environ['ANSIBLE_COLLECTIONS_PATH']}:{COMMUNITY}"
    return {**os.environ, "ANSIBLE_COLLECTIONS_PATH": path, "ANSIBLE_NOCOLOR": "1", "ANSIBLE_FORCE_COLOR": "0"}


def machine(collection):
    """One sentence on what the figures were measured with."""
    manifest = json.loads((COMMUNITY / "ansible_collections/community" / collection / "MANIFEST.json").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores ({platform.machine()}), Python {platform.python_version()}, "
        f"ansible-core {version('ansible-core')}, community.{collection} {manifest['collection_info']['version']}."
    )


def progress(text):
    """Not on standard output, which holds only Markdown."""
    print(text, file=sys.stderr, flush=True)


def save(name, content):
    draft = BUILD / f"{name}.new"
    draft.write_text(json.dumps(content, indent=2) + "\n")
    draft.replace(BUILD / name)


def table(head, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])
