"""`ansible-test sanity` on the collection as it is shipped. tests.txt lists the tests."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from ansible.release import __version__

from tests.lab.core import ROOT

HERE = Path(__file__).parent
TESTS = [line for line in (HERE / "tests.txt").read_text().splitlines() if not line.startswith("#")]


def test_the_tarball_is_sane(tmp_path):
    build = ["ansible-galaxy", "collection", "build", "--output-path", tmp_path]
    subprocess.run(build, cwd=ROOT, stdin=subprocess.DEVNULL, check=True, timeout=300)
    collection = tmp_path / "ansible_collections/aifabric/telemetry"
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as tarball:
        tarball.extractall(collection, filter="data")
    (collection / "tests/sanity").mkdir(parents=True)
    shutil.copy(HERE / "ignore.txt", collection / "tests/sanity/ignore-{}.{}.txt".format(*__version__.split(".")))

    done = subprocess.run(
        ["ansible-test", "sanity", "--python", "3.13", *(f"--test={name}" for name in TESTS)],
        cwd=collection,
        env={"PATH": os.environ["PATH"], "HOME": str(ROOT / "build/tools/sanity"), "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
        check=False,
    )
    print(done.stdout)  # pytest shows it when the test fails
    assert done.returncode == 0
    assert [name for name in TESTS if f'Running sanity test "{name}"' not in done.stdout] == []
    assert "Skipping sanity test" not in done.stdout
