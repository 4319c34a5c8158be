"""Finds markers in text, in files and in the arguments of the lab's processes."""

import base64
import contextlib
import functools
import json
import os
import stat
import threading
from pathlib import Path
from urllib.parse import quote, quote_plus

from tests.lab.core import Lab


@functools.cache
def spellings(secret):
    """Base64 has three, by where the secret starts in what was encoded: `user:password`, say."""
    plain = secret.encode()
    found = {plain, *(text.encode() for text in (quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1]))}
    for skipped in range(3):
        whole_groups = plain[skipped:][: (len(plain) - skipped) // 3 * 3]
        found |= {base64.b64encode(whole_groups), base64.urlsafe_b64encode(whole_groups)}
    return found


def leaks(secrets, content):
    """Each secret that occurs, by name, with the text around it."""
    content = content.encode(errors="replace") if isinstance(content, str) else content
    found = {}
    for name, secret in secrets.items():
        for spelling in spellings(secret):
            if (start := content.find(spelling)) >= 0:
                found[name] = content[max(start - 200, 0) : start + 100].decode(errors="replace")
    return found


def in_files(secrets, *folders, since=0):
    """The names of the secrets in each file that holds any, and was written after `since`. No link is followed."""
    paths = [Path(parent, name) for folder in folders for parent, _, names in os.walk(folder) for name in names]
    found = {}
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            facts = path.lstat()
            has_news = stat.S_ISREG(facts.st_mode) and facts.st_size and facts.st_mtime >= since
            if has_news and (names := leaks(secrets, path.read_bytes())):
                found[path] = set(names)
    return found


def _command_lines_of(pids):
    found = set()
    for pid in filter(str.isdecimal, pids):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/cmdline", "rb", buffering=0) as stream:
            found.add(stream.read())
    return found


@contextlib.contextmanager
def command_lines():
    """Those of the processes that start meanwhile. A lab sees only its own processes, its hosts' among them.

    It looks every 10 ms, so it can miss a shorter process. -vvv shows what Ansible starts, and Helm's calls are logged.
    """
    Lab.current()
    seen, done, earlier = set(), threading.Event(), set(os.listdir("/proc"))
    stand_ins = _command_lines_of(earlier)  # one is told its login this way, and its forks repeat that

    def watch():
        while not done.wait(0.01):
            seen.update(_command_lines_of(set(os.listdir("/proc")) - earlier) - stand_ins)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        done.set()
        watcher.join()
