"""A callback that makes the many runs of one lab cheaper, and changes no result. The Makefile turns it on.

Ansible packs each module anew in every run; with this, the runs of a lab share what the first one packed, with
the bytecode that a host would make of it in every call. So it is not for a lab that stays up while the source is
edited. It also polls for results less often than every millisecond, and collects garbage less often.
"""

import dataclasses
import gc
import os
import pickle
import subprocess
import zlib
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase
from ansible.release import __version__

POLL_SECONDS = 0.02
PACKED = ("ansible.modules.*-ZIP_*", "ansible_collections.*-ZIP_*")
UNFINISHED = (".lock", "-part")
HOSTS_PYTHON = "/usr/bin/python3"  # any other passes over its bytecode, and reads the source
ADD_BYTECODE = """
import base64, importlib.util, io, marshal, sys, zipfile
packed = io.BytesIO(base64.b64decode(sys.stdin.buffer.read()))
with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
    for name in [name for name in archive.namelist() if name.endswith(".py") and "module_utils/" in name]:
        code = compile(archive.read(name), name, "exec", dont_inherit=True)
        archive.writestr(name + "c", importlib.util.MAGIC_NUMBER + b"\\1" + bytes(11) + marshal.dumps(code))
sys.stdout.buffer.write(base64.b64encode(packed.getvalue()))
"""


def with_bytecode(packed):
    """From ansible-core 2.19 the zip is inside a pickle."""
    if packed.startswith(pickle.PROTO):
        cached = pickle.loads(packed)
        return pickle.dumps(dataclasses.replace(cached, zip_data=with_bytecode(cached.zip_data)))
    return subprocess.run(
        [HOSTS_PYTHON, "-c", ADD_BYTECODE], input=packed, stdout=subprocess.PIPE, timeout=60, check=True
    ).stdout


def copy_missing(source, target, convert=bytes):
    """Each file appears whole, because runs may overlap or be killed."""
    target.mkdir(exist_ok=True)
    for pattern in PACKED:
        for path in source.glob(pattern):
            if not path.name.endswith(UNFINISHED) and not (target / path.name).exists():
                draft = target / f".{os.getpid()}"
                draft.write_bytes(convert(path.read_bytes()))
                draft.replace(target / path.name)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "spare_cpu"

    def v2_playbook_on_start(self, playbook):
        # The setting has no environment variable, and molecule replaces the configuration file.
        constants.DEFAULT_INTERNAL_POLL_INTERVAL = POLL_SECONDS
        gc.freeze()  # a worker that walks these objects has to copy their pages
        gc.set_threshold(100_000)
        origin = zlib.crc32(f"{__version__} {constants.COLLECTIONS_PATHS}".encode())
        self._shared = Path(os.environ["LAB_DIR"], f"packed-{origin:08x}")
        self._own = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")
        copy_missing(self._shared, self._own)

    def v2_playbook_on_stats(self, stats):
        copy_missing(self._own, self._shared, with_bytecode)
