"""Where the chart comes from: a repository, an OCI registry or a file."""

from __future__ import annotations

import hashlib
import os
import re
import tarfile
from dataclasses import dataclass
from pathlib import Path

from ...errors import InvalidInput
from ...http import base_url
from ...waiting import wait_for
from . import manifests
from .helm import Helm

REPOSITORY = "https://prometheus-community.github.io/helm-charts"
VERSION = "88.5.3"
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Chart:
    name: str
    version: str
    digest: str = UNKNOWN  # of the files in its archive


@dataclass(frozen=True)
class Source:
    reference: str
    repository: str
    version: str | None  # None stands for the release's, or else VERSION
    ca_cert: str | None = None
    plain_http: bool = False

    def __post_init__(self) -> None:
        if self.is_local:
            if not os.path.exists(os.path.expanduser(self.reference)):
                raise InvalidInput(f"The chart {self.reference} does not exist here. Give its absolute path.")
            return
        if not re.fullmatch(r"(oci://[^@/\s]+/([\w.-]+/)*)?\w[\w.-]*", self.reference):
            raise InvalidInput(
                "chart is neither a chart's name, an archive's path nor oci://registry/path/name. "
                "Give a repository's URL as chart_repository, and a tag as chart_version."
            )
        if self.version and not re.fullmatch(r"v?\d+\.\d+\.\d+([-+][\w.+-]+)?", self.version):
            raise InvalidInput(f"chart_version is {self.version!r}. Give one exact version, such as {VERSION}.")

    @property
    def _number(self) -> str:
        return (self.version or VERSION).removeprefix("v")

    @property
    def is_local(self) -> bool:
        return "://" not in self.reference and ("/" in self.reference or self.reference.endswith((".tgz", ".tar.gz")))

    def identify(self, helm: Helm) -> Chart:
        """What `fetch` is expected to bring, without asking any server."""
        if self.is_local:
            return describe(helm, self.fetch(helm))
        return Chart(self.reference.rpartition("/")[2], self._number)

    def fetch(self, helm: Helm, timeout: float | None = None) -> Path:
        if self.is_local:
            return Path(self.reference).expanduser().absolute()
        folder = helm.folder / "chart"
        folder.mkdir(exist_ok=True)
        arguments = [self.reference, f"--version={self._number}", f"--destination={folder}"]
        if not self.reference.startswith("oci://"):
            arguments.append(f"--repo={base_url(self.repository, 'chart_repository')}")
        if self.ca_cert:
            arguments.append(f"--ca-file={self.ca_cert}")
        if self.plain_http:
            arguments.append("--plain-http")
        remedy = "Check chart, chart_repository and chart_version. Without a network, give an archive's path as chart."
        doing = f"fetch {self.reference} {self._number}"
        wait_for(
            lambda: helm.run("pull", *arguments, doing=doing, remedy=remedy, timeout=timeout),
            timeout=helm.timeout,
            what="the chart's source",
            remedy=remedy,
        )
        return next(folder.iterdir())


def describe(helm: Helm, path: Path) -> Chart:
    remedy = "Give an archive from `helm pull` or `helm package`."
    found = manifests.parse(helm.run("show", "chart", str(path), doing=f"read the chart {path}", remedy=remedy))[0]
    return Chart(found["name"], str(found["version"]).removeprefix("v"), _digest(path))


def _digest(path: Path) -> str:
    """Names and contents count, and not the times and order that differ whenever a chart is packaged."""
    if path.is_dir():
        return UNKNOWN
    with tarfile.open(path) as archive:
        streams = ((member.name, archive.extractfile(member)) for member in archive if member.isfile())
        files = sorted(f"{name} {hashlib.sha256(stream.read()).hexdigest()}" for name, stream in streams if stream)
    return hashlib.sha256("\n".join(files).encode()).hexdigest()[:32]
