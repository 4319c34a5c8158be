"""What a failed Helm call means, as far as its text tells."""

from __future__ import annotations

import json
import re

from ...errors import TelemetryError, Unreachable
from ...http import Reply
from ...kube.client import refusal

_FORBIDDEN = re.compile(
    r'User "[^"]*" cannot (?P<verb>\w+) resource "(?P<resource>[^"]+)" in API group "(?P<group>[^"]*)"'
    r'(?: in the namespace "(?P<namespace>[^"]+)")?'
)
_BUSY = re.compile(r"another operation \(.*\) is in progress|release: already exists|cannot re-?use a name")
_PASSING = re.compile(
    r"connection (refused|reset|lost)|broken pipe|(: |unexpected )EOF\b|GOAWAY|i/o timeout|TLS handshake timeout"
    r"|server closed idle connection|closed network connection|stream error|too many requests"
    r"|currently unable to handle the request|apiserver (is shutting down|not ready)|has asked for the client to retry"
    r"|etcdserver: (leader changed|request timed out)|bad gateway|service unavailable|gateway time-?out",
    re.IGNORECASE,
)
# These quote a connection that is not Helm's, and that no repetition mends.
_LASTING = re.compile(r"failed calling webhook|denied the request")


class HelmFailed(TelemetryError):
    pass


class ReleaseBusy(TelemetryError):
    """Another Helm took the release first. What was planned is out of date."""


def explain(errors: str, doing: str, remedy: str) -> TelemetryError:
    """`errors` is all that Helm wrote to stderr. An `Unreachable` is worth another try."""
    cause = errors[max(errors.find("Error: "), 0) :].strip()  # unedited, so that Ansible finds secrets in it
    if "failed to delete release" in cause:  # the reason is only in the debug lines before it
        cause = " ".join([*re.findall(r"(?i)uninstall: Failed to delete release.*", errors), cause.splitlines()[0]])
    summary = f"Helm could not {doing}. {cause.rstrip('.')}."
    if denied := _FORBIDDEN.search(cause.replace('\\"', '"')):
        reply = Reply("The Kubernetes API", 403, json.dumps({"message": denied[0]}).encode())
        resource = ".".join(filter(None, denied.group("resource", "group")))
        error = refusal(reply, denied["verb"], resource, denied["namespace"], None)
        return type(error)(f"Helm could not {doing}. {error}")
    if _BUSY.search(cause):
        return ReleaseBusy(f"{summary} Run again when the other Helm has finished.")
    if _PASSING.search(cause) and not _LASTING.search(cause):
        return Unreachable(summary)
    return HelmFailed(f"{summary} {remedy}")
