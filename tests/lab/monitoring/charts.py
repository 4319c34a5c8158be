"""The chart as an archive, in a Helm repository and in an OCI registry."""

import contextlib
import hashlib
import io
import json
import os
import ssl
import subprocess
import tarfile
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

from tests.lab.cluster import api
from tests.lab.core import CONTROLLER_ADDRESS, ROOT

NAME = "kube-prometheus-stack"
SOURCE = Path(__file__).with_name("chart")
# The values and Secrets of a release as the collection's first version made it, after one password rotation.
FIRST_RELEASE = json.loads(Path(__file__).with_name("first_release.json").read_text())
MANIFEST = "application/vnd.oci.image.manifest.v1+json"


def chart_archive(version=None):
    """The test chart, or LAB_CHART. With a version, its archive beside LAB_CHART, or the same chart renumbered."""
    real = os.environ.get("LAB_CHART") and Path(os.environ["LAB_CHART"]).resolve()
    if real and version in (None, _metadata(real)["version"]):
        return real
    if real and (other := real.with_name(f"{NAME}-{version}.tgz")).exists():
        return other
    version = version or yaml.safe_load((SOURCE / "Chart.yaml").read_text())["version"]
    files = [real] if real else sorted(path for path in SOURCE.rglob("*") if path.is_file())
    content = _sha256(b"".join(path.name.encode() + path.read_bytes() for path in files))
    archive = ROOT / "build" / "charts" / content[:16] / f"{NAME}-{version}.tgz"
    if not archive.exists():
        archive.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:  # other labs may be reading the folder
            if real:
                subprocess.run(["tar", "-xf", real, "-C", scratch], check=True, timeout=60)
            command = ["helm", "package", Path(scratch, NAME) if real else SOURCE, "--version", version, "-d", scratch]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=60)
            Path(scratch, archive.name).replace(archive)
    return archive


def chart_version():
    return _metadata(chart_archive())["version"]


def repacked(archive, target, *, note=None):
    """A copy with other file times. With a note, it has one more file."""
    with tarfile.open(archive) as old, tarfile.open(target, "w:gz") as new:
        files = {member.name: old.extractfile(member).read() for member in old if member.isfile()}
        if note:
            files[f"{NAME}/NOTE.txt"] = note.encode()
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            new.addfile(member, io.BytesIO(content))
    return target


@contextlib.contextmanager
def helm_repository(*archives, tls=None):
    """Yields the repository's URL. `tls` is a lab, whose cluster's certificate it then uses."""
    files, entries = {}, []
    for archive in archives or [chart_archive()]:
        content, metadata = Path(archive).read_bytes(), _metadata(archive)
        name = f"{NAME}-{metadata['version']}.tgz"
        files[f"/{name}"] = ("application/gzip", content)
        entries.append({**metadata, "urls": [name], "digest": _sha256(content)})
    files["/index.yaml"] = ("text/yaml", yaml.safe_dump({"apiVersion": "v1", "entries": {NAME: entries}}).encode())
    with _serve(files, tls) as address:
        yield f"{'https' if tls else 'http'}://{address}"


@contextlib.contextmanager
def oci_registry(*archives, tls=None):
    """Yields the chart's oci:// reference, without a version. `tls` is as for helm_repository()."""
    base = f"/v2/charts/{NAME}"
    files, tags = {"/v2/": ("application/json", b"{}")}, []

    def store(section, media_type, content):
        digest = f"sha256:{_sha256(content)}"
        files[f"{base}/{section}/{digest}"] = (media_type, content)
        return {"mediaType": media_type, "digest": digest, "size": len(content)}

    for archive in archives or [chart_archive()]:
        metadata = _metadata(archive)
        config = store("blobs", "application/vnd.cncf.helm.config.v1+json", json.dumps(metadata).encode())
        layer = store("blobs", "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Path(archive).read_bytes())
        manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": [layer]}).encode()
        store("manifests", MANIFEST, manifest)
        files[f"{base}/manifests/{metadata['version']}"] = (MANIFEST, manifest)
        tags.append(metadata["version"])
    files[f"{base}/tags/list"] = ("application/json", json.dumps({"name": f"charts/{NAME}", "tags": tags}).encode())
    with _serve(files, tls) as address:
        yield f"oci://{address}/charts/{NAME}"


def _sha256(content):
    return hashlib.sha256(content).hexdigest()


def _metadata(archive):
    with tarfile.open(archive) as tar:
        return yaml.safe_load(tar.extractfile(f"{NAME}/Chart.yaml"))


class _Handler(BaseHTTPRequestHandler):
    timeout = 30

    def do_GET(self):
        found = self.server.files.get(self.path.partition("?")[0])
        if not found:
            self.send_error(404)
            return
        media_type, content = found
        self.send_response(200)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Docker-Content-Digest", f"sha256:{_sha256(content)}")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET


@contextlib.contextmanager
def _serve(files, tls):
    with ThreadingHTTPServer((CONTROLLER_ADDRESS, 0), _Handler) as server:
        server.files = files
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(api.folder(tls) / "server.crt", api.folder(tls) / "server.key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{CONTROLLER_ADDRESS}:{server.server_port}"
        finally:
            server.shutdown()
