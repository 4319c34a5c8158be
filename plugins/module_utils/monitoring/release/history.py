"""The release's revisions, as `helm history` and `helm get` show them.

Helm tells neither when a revision was last written nor a version that guards a write, and it has no command that ends
an unfinished revision. Those come from the Secrets in which it keeps them, whose labels can be read without Helm.
"""

from __future__ import annotations

import base64
import gzip
import io
import json
import re
import time
import zlib
from dataclasses import dataclass, field, replace
from datetime import datetime

from ...errors import NotYet, TelemetryError
from ...kube.client import MANAGED_BY, Json, Kube, name_of
from ...waiting import wait_for
from ..objects import SECRETS, Stack, labels_of, revision_secrets
from . import manifests
from .helm import Helm
from .helm_errors import HelmFailed

# Our labels on a revision. Helm hands them on to later revisions, whoever makes those.
CHART_DIGEST = "aifabric.telemetry/chart-digest"
HELM_TIMEOUT = "aifabric.telemetry/helm-timeout"
ATTEMPT = "aifabric.telemetry/attempt"

MAX_RECORD = 64 * 2**20  # unpacked. A Secret holds 1 MiB


@dataclass(frozen=True)
class Revision:
    chart: str
    version: str
    number: int
    status: str
    values: Json
    labels: dict[str, str] = field(default_factory=dict)
    description: str = ""
    idle: float = field(default=0, compare=False)  # seconds since the last write
    secret: Json = field(default_factory=dict, repr=False)

    @property
    def ours(self) -> bool:
        return MANAGED_BY.items() <= self.labels.items()

    @property
    def unfinished(self) -> bool:
        return self.status.startswith("pending-") or self.status == "uninstalling"


class History:
    """Helm is asked again only after a Secret has changed, and only once for a revision's chart and values."""

    def __init__(self, kube: Kube, helm: Helm, stack: Stack) -> None:
        self._kube, self._helm, self._stack = kube, helm, stack
        self._listed: list[Json] = []  # the Secrets as they were when Helm gave the entries
        self._entries: dict[int, Json] = {}
        self._contents: dict[str, Json] = {}  # by the Secret's uid

    def read(self) -> list[Revision]:
        """The latest revision, after its fallback if it has one."""
        return wait_for(self._read, timeout=self._kube.timeout, what=f"the history of the {self._stack}")

    def objects(self, revision: Revision) -> list[Json]:
        """The revision's objects and hooks, without the chart's tests."""

        def get() -> str:
            return "\n---\n".join(self._helm.get(part, revision.number) for part in ("manifest", "hooks"))

        text = wait_for(get, timeout=self._kube.timeout, what=f"the objects of the {self._stack}")
        return [obj for obj in manifests.parse(text) if not manifests.is_test(obj)]

    def _read(self) -> list[Revision]:
        secrets = _stored(self._kube, self._stack)
        if not secrets:
            return []
        try:
            if secrets != self._listed:
                entries = {entry["revision"]: entry for entry in self._helm.history(len(secrets))}
                self._require_unchanged(secrets)
                self._listed, self._entries = secrets, entries
            revisions = list(map(self._outline, secrets))
            needed = (fallback(revisions), revisions[-1].number)
            return [self._complete(revision) for revision in revisions if revision.number in needed]
        except HelmFailed:
            self._require_unchanged(secrets)
            raise

    def _require_unchanged(self, secrets: list[Json]) -> None:
        if _stored(self._kube, self._stack) != secrets:
            raise NotYet("Another Helm keeps writing it.")

    def _outline(self, secret: Json) -> Revision:
        entry = self._entries.get(_number(secret))
        if entry is None:  # Helm passes over what it cannot unpack
            raise _damaged(secret)
        metadata = secret["metadata"]
        stamps = [metadata["creationTimestamp"], *(each.get("time") for each in metadata.get("managedFields") or [])]
        written = datetime.strptime(max(filter(None, stamps)), "%Y-%m-%dT%H:%M:%S%z").timestamp()
        return Revision(
            chart="",
            version="",
            number=entry["revision"],
            status=entry["status"],
            values={},
            labels=labels_of(secret),
            description=entry.get("description") or "",
            idle=max(time.time() - written, 0),
            secret=secret,
        )

    def _complete(self, revision: Revision) -> Revision:
        uid = revision.secret["metadata"]["uid"]
        if uid not in self._contents:
            chart, values = (
                json.loads(self._helm.get(part, revision.number, "--output=json")) for part in ("metadata", "values")
            )
            version = chart["version"].removeprefix("v")
            self._contents[uid] = {"chart": chart["chart"], "version": version, "values": values or {}}
        return replace(revision, **self._contents[uid])


def exists(kube: Kube, stack: Stack) -> bool:
    """Needs no Helm."""
    return bool(_stored(kube, stack))


def latest(revisions: list[Revision]) -> Revision | None:
    return revisions[-1] if revisions else None


def fallback(revisions: list[Revision]) -> int | None:
    """The revision to go back to when the latest did not succeed: a rollback's own target, or the last deployed."""
    if not revisions or revisions[-1].status == "deployed":
        return None
    target = re.fullmatch(r"Rollback to (\d+)", revisions[-1].description)
    if target and int(target[1]) in [revision.number for revision in revisions]:
        return int(target[1])
    return next((revision.number for revision in reversed(revisions) if revision.status == "deployed"), None)


def in_force(revisions: list[Revision]) -> Revision | None:
    """The revision whose chart and values hold once the release is recovered."""
    target = fallback(revisions)
    return next((revision for revision in revisions if revision.number == target), latest(revisions))


def unlock(kube: Kube, stack: Stack, revision: Revision) -> None:
    """End an unfinished revision whose Helm is gone. A Conflict means that someone has written it since."""
    name, version = name_of(revision.secret), revision.secret["metadata"]["resourceVersion"]
    if revision.status == "pending-rollback":
        # It is only a copy of its target. Helm would compare the next rollback with it, and find nothing to undo.
        kube.delete(SECRETS, stack.namespace, name, version=version)
        return
    packed = _as_failed(revision.secret)
    change = {"metadata": {"resourceVersion": version, "labels": {"status": "failed"}}, "data": {"release": packed}}
    kube.patch(SECRETS, stack.namespace, name, change)


def _stored(kube: Kube, stack: Stack) -> list[Json]:
    """Oldest first. A release that was uninstalled with its history kept has none."""
    secrets = sorted(revision_secrets(kube, stack), key=_number)
    return [] if secrets and labels_of(secrets[-1]).get("status") == "uninstalled" else secrets


def _number(secret: Json) -> int:
    label = labels_of(secret).get("version", "")
    if not label.isdecimal():
        raise _damaged(secret)
    return int(label)


def _as_failed(secret: Json) -> str:
    """The Secret's record, as Helm would have left it had it lived to see its work fail."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(base64.b64decode(base64.b64decode(secret["data"]["release"])))) as stream:
            content = stream.read(MAX_RECORD + 1)
        if len(content) > MAX_RECORD:
            raise ValueError("far more than a release unpacks to")
        record = json.loads(content)
        record["info"].update(status="failed", description=f"Interrupted while {record['info']['status']}")
    except (KeyError, TypeError, ValueError, OSError, EOFError, RecursionError, zlib.error):
        raise _damaged(secret) from None
    return base64.b64encode(base64.b64encode(gzip.compress(json.dumps(record).encode()))).decode()


def _damaged(secret: Json) -> TelemetryError:
    return TelemetryError(
        f"The Secret {secret['metadata']['namespace']}/{name_of(secret)} is labelled as a Helm revision, but is none "
        "that Helm 3 or 4 wrote. Compare it with `helm history`, and delete it if it is damaged."
    )
