"""A callback that makes the many runs of one lab cheaper, and changes no result. The Makefile turns it on.

Ansible packs each module anew in every run; with this, the runs of a lab share what the first one packed. So it is
not for a lab that stays up while the source is edited. It also polls for results less often than every millisecond,
and collects garbage less often.
"""

import gc
import os
import shutil
import zlib
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase
from ansible.release import __version__

POLL_SECONDS = 0.02
PACKED = ("ansible.modules.*-ZIP_*", "ansible_collections.*-ZIP_*")
UNFINISHED = (".lock", "-part")


def copy_missing(source, target):
    """Each file appears whole, because runs may overlap or be killed."""
    target.mkdir(exist_ok=True)
    for pattern in PACKED:
        for path in source.glob(pattern):
            if not path.name.endswith(UNFINISHED) and not (target / path.name).exists():
                Path(shutil.copy(path, target / f".{os.getpid()}")).replace(target / path.name)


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
        copy_missing(self._own, self._shared)
