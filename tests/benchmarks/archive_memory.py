"""The module's peak memory while it reads and loads a tiny archive and a 2 GB one. Needs about 8 GB of disk.

tests/lab/lab run --parts hosts -- tests/setup/with-tools python -m tests.benchmarks.archive_memory
"""

import gzip
import hashlib
import io
import json
import os
import sys
import tarfile
import time

from tests.integration.ufm.on_host import call
from tests.lab.core import Lab
from tests.lab.hosts import Host

MB = 2**20
SIZES = {"tiny": MB, "2 GB": 2048 * MB}
GOAL_MB = 150
FOLDER = "/var/tmp/archive-memory"
# Runs a command, and writes its peak resident set in KB to a file.
MEASURE = """\
import resource, subprocess, sys
subprocess.run(sys.argv[2:], check=True)
open(sys.argv[1], "w").write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
"""


class Noise:
    def read(self, size):
        return os.urandom(size)


def add(tar, name, size, stream):
    member = tarfile.TarInfo(name)
    member.size = size
    tar.addfile(member, stream)


def write_archive(path, size):
    """A synthetic image with one file of random bytes, in gzip's format but stored, since noise does not compress."""
    layer = path.with_name("layer.tar")
    with tarfile.open(layer, "w") as tar:
        add(tar, "noise", size, Noise())
    digest = hashlib.sha256()
    with layer.open("rb") as stream:
        while chunk := stream.read(MB):
            digest.update(chunk)
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{digest.hexdigest()}"]}
    documents = {
        "config.json": {"architecture": "amd64", "os": "linux", "config": {"Cmd": ["/noise"]}, "rootfs": rootfs},
        "manifest.json": [{"Config": "config.json", "RepoTags": [f"noise:{size}"], "Layers": ["layer.tar"]}],
    }
    with gzip.open(path, "wb", compresslevel=0) as stream, tarfile.open(fileobj=stream, mode="w") as tar:
        tar.add(layer, "layer.tar")
        for name, document in documents.items():
            content = json.dumps(document).encode()
            add(tar, name, len(content), io.BytesIO(content))
    layer.unlink()


def measure(host, size):
    """Peak megabytes, and seconds."""
    archive, peak = f"{FOLDER}/image.tar.gz", f"{FOLDER}/peak"
    write_archive(host.path(archive), size)
    started = time.monotonic()
    options = {"image": archive, "state": "staged", "instances": [{"port": 8123}]}
    result = call(host, "run", "ufm_telemetry_instances", prefix=[sys.executable, "-c", MEASURE, peak], **options)
    seconds = time.monotonic() - started
    if result["image"]["action"] != "load" or not host.docker("images", "--quiet", f"noise:{size}"):
        sys.exit(f"The archive was not loaded: {result}")
    return int(host.path(peak).read_text()) / 1024, seconds


def main():
    host = Host(Lab.current(), "gpu01")
    host.reset(FOLDER)
    host.path(FOLDER).mkdir()
    try:
        figures = {name: measure(host, size) for name, size in SIZES.items()}
    finally:
        host.reset(FOLDER)
    for name, (peak, seconds) in figures.items():
        print(f"{name:>4} archive on {host.engine}: peak {peak:.0f} MB, {seconds:.0f} s")
    if any(peak >= GOAL_MB for peak, _ in figures.values()):
        sys.exit(f"The goal of less than {GOAL_MB} MB is missed.")


if __name__ == "__main__":
    main()
