"""The release's revisions, from the Secrets in which Helm 3 and 4 both keep them.

One request gives a consistent view, the time of each last write, and a version that guards our own writes.
"""

from __future__ import annotations

import base64
import gzip
import io
import json
import re
import time
import zlib
from dataclasses import dataclass, field
from datetime import datetime

from ...errors import TelemetryError
from ...kube.client import MANAGED_BY, Json, Kube, dig, name_of
from ..objects import SECRETS, Stack, labels_of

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


def read(kube: Kube, stack: Stack) -> list[Revision]:
    """Oldest first. A release that was uninstalled with its history kept has none."""
    secrets = kube.list(SECRETS, stack.namespace, f"owner=helm,name={stack.release}")
    revisions = sorted(map(_revision, secrets), key=lambda revision: revision.number)
    return [] if revisions and revisions[-1].status == "uninstalled" else revisions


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
    record = _decode(revision.secret)
    record["info"].update(status="failed", description=f"Interrupted while {revision.status}")
    packed = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(record).encode()))).decode()
    change = {"metadata": {"resourceVersion": version, "labels": {"status": "failed"}}, "data": {"release": packed}}
    kube.patch(SECRETS, stack.namespace, name, change)


def rendered(revision: Revision) -> str:
    """The revision's objects and hooks as YAML, without the chart's tests."""
    record = _decode(revision.secret)
    hooks = [hook["manifest"] for hook in record.get("hooks") or [] if "test" not in hook.get("events", [])]
    return "\n---\n".join([record.get("manifest", ""), *hooks])


def _decode(secret: Json) -> Json:
    packed = base64.b64decode(base64.b64decode(secret["data"]["release"]))
    with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
        content = stream.read(MAX_RECORD + 1)
    if len(content) > MAX_RECORD:
        raise ValueError("far more than a release unpacks to")
    record: Json = json.loads(content)
    return record


def _revision(secret: Json) -> Revision:
    metadata = secret["metadata"]
    stamps = [metadata["creationTimestamp"], *(entry.get("time") for entry in metadata.get("managedFields") or [])]
    written = datetime.strptime(max(filter(None, stamps)), "%Y-%m-%dT%H:%M:%S%z").timestamp()
    try:
        record = _decode(secret)
        return Revision(
            chart=record["chart"]["metadata"]["name"],
            version=record["chart"]["metadata"]["version"].removeprefix("v"),
            number=record["version"],
            status=record["info"]["status"],
            values=record.get("config") or {},
            labels=labels_of(secret),
            description=dig(record, "info", "description") or "",
            idle=max(time.time() - written, 0),
            secret=secret,
        )
    except (KeyError, TypeError, ValueError, OSError, EOFError, RecursionError, zlib.error):
        raise TelemetryError(
            f"The Secret {metadata['namespace']}/{name_of(secret)} is labelled as a Helm revision, but is none that "
            "Helm 3 or 4 wrote. Compare it with `helm history`, and delete it if it is damaged."
        ) from None
