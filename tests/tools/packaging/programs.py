"""Runs the real tools as a user would: with the checkout out of sight."""

import os
import subprocess

from tests.lab.core import ROOT

TOOLS = ROOT / "build/tools"


def call(*command, cwd=ROOT, succeed=True, env=None):
    """Both streams as one text. `env` replaces the environment."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        check=False,
    )
    assert (done.returncode == 0) == succeed, done.stdout[-2000:]
    assert "Traceback" not in done.stdout, done.stdout[-2000:]
    return done.stdout


def outside(home, **more):
    """An environment with the packaging tools, and without the checkout's collection."""
    path = f"{TOOLS}/packaging/bin:/usr/bin:/bin"
    return {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "TMPDIR": os.environ.get("TMPDIR", "/tmp"), **more}
