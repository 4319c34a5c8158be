"""Runs the programs that packaging needs."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SECONDS = 900


class PackagingError(Exception):
    """Its message gives the cause and the remedy."""


def run(*command: str | Path, remedy: str, **environment: str) -> str:
    name = " ".join([Path(command[0]).name, *map(str, command[1:3])])
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise PackagingError(f"{command[0]} is not on PATH. Install it, or use the Makefile's target.") from None
    except subprocess.TimeoutExpired:
        raise PackagingError(f"{name} did not end within {SECONDS} s. {remedy}") from None
    if done.returncode:
        raise PackagingError(f"{name} failed:\n{done.stderr.strip()[-1500:]}\n{remedy}")
    return done.stdout
