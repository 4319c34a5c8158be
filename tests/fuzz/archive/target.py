"""The input lists a tar's members: a line `@NAME [TYPE [CLAIMED SIZE]]`, then the content.

The headers are built here, since a mutated tar seldom gets past their checksums.
"""

import contextlib
import gzip
import hashlib
import re
import tarfile
import tempfile
from dataclasses import replace

from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.archive import read_archive
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from tests.fuzz.inputs import assert_showable

HEAD = re.compile(rb"@?(.*?)(?: (.)(?: (-?[0-9]{1,24}))?)?", re.S)


def build(data):
    blocks = []
    for part in data.split(b"\n@")[:24]:
        head, _, content = part.partition(b"\n")
        name, kind, size = HEAD.fullmatch(head).groups()
        member = tarfile.TarInfo(name.decode(errors="surrogateescape"))
        member.type, member.size = kind or tarfile.REGTYPE, int(size or len(content))
        blocks += [member.tobuf(tarfile.GNU_FORMAT), content, bytes(-len(content) % tarfile.BLOCKSIZE)]
    return b"".join(blocks) + bytes(2 * tarfile.BLOCKSIZE)


@contextlib.contextmanager
def stored(content):
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(content)
        yield file.name


def outcome(content):
    with stored(content) as path:
        try:
            return [replace(image, file_size=0) for image in read_archive(path)]
        except InvalidInput as error:
            assert_showable(error, 2000)
            return None


def check(data):
    plain = build(data)
    packed = gzip.compress(plain, compresslevel=1, mtime=0)
    images = outcome(packed)
    if images is None:
        return
    assert plain.startswith(b"\x1f\x8b") or outcome(plain) == images, "compression changes the answer"
    assert outcome(packed[:-1]) is None, "a download that was cut short passes"
    assert len({image.architecture for image in images}) == len(images) > 0
    for image in images:
        assert image.names
        assert all(text and text.isprintable() for text in (*image.names, image.architecture))
        assert image.unpacked_size > 0
    if not re.search(rb"(?m)^@?.* .( -?[0-9]+)?$", data):  # every member is a plain file of its true size
        digests = {hashlib.sha256(part.partition(b"\n")[2]).hexdigest() for part in data.split(b"\n@")}
        assert {image.config_digest.removeprefix("sha256:") for image in images} <= digests
