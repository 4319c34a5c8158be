"""The Kubernetes API as plain JSON. Nothing is typed, so fields that we do not know pass through unharmed."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Callable, TypeVar
from urllib.parse import quote, urlencode

from ..errors import InvalidInput, NotYet, TelemetryError, Unreachable
from ..http import BUSY, Reply
from ..libraries import LazyLibrary
from ..waiting import wait_for
from . import identity as kube_identity
from . import login as kube_login
from .connection import Connection
from .rights import role_for

urllib3 = LazyLibrary("urllib3")

Json = dict[str, Any]
T = TypeVar("T")

GRACE = 3  # seconds
MANAGER = "aifabric-telemetry"
MANAGED_BY = {"app.kubernetes.io/managed-by": MANAGER}


class NotFound(TelemetryError):
    """No such object, or no namespace to create it in."""


class KindMissing(TelemetryError):
    """The API server does not serve the kind: its CRD is not installed."""


class Forbidden(TelemetryError):
    pass


class Invalid(TelemetryError):
    """The object does not fit its kind's schema."""


class Conflict(NotYet):
    """Someone else wrote first. Read again and redo the change."""


@dataclass(frozen=True)
class Resource:
    api_version: str
    plural: str

    def __str__(self) -> str:
        group = self.api_version.rpartition("/")[0]
        return f"{self.plural}.{group}" if group else self.plural

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        parts = ["apis" if "/" in self.api_version else "api", self.api_version]
        if namespace is not None:
            parts += ["namespaces", _segment(namespace)]
        parts.append(self.plural)
        if name is not None:
            parts.append(_segment(name))
        return "/" + "/".join(parts)


SERVICES = Resource("v1", "services")
SLICES = Resource("discovery.k8s.io/v1", "endpointslices")


def _segment(name: str) -> str:
    if name in ("", ".", "..") or "/" in name:
        raise InvalidInput(f"{name!r} is not the name of a Kubernetes object or namespace. Correct it.")
    return quote(name, safe=":")


def name_of(obj: Json) -> str:
    return obj["metadata"]["name"]


def dig(document: Any, *keys: str) -> Any:
    """document[a][b]..., or None where a level is missing."""
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document


class Kube:
    """A client for one identity. `namespace=None` means a cluster-wide kind, or all namespaces in a list.

    Dropped connections and busy replies are retried for `timeout` seconds. That is safe for writes too: a repeated
    create, or a repeated patch with a resourceVersion, ends in a Conflict.
    """

    def __init__(self, options: Mapping[str, Any], timeout: float = 30) -> None:
        self.timeout = timeout
        self._identity = kube_identity.resolve(options)
        headers = {**(options.get("proxy_headers") or {}), "proxy_basic_auth": None}  # the identity has that one
        self._proxy_headers = urllib3.make_headers(**headers)
        self._credentials = kube_login.credentials(self._identity, timeout)
        self._connection = self._connect()
        self.source = self._connection.source

    @property
    def kubeconfig(self) -> Json:
        """This identity alone, for Helm."""
        return self._identity.kubeconfig

    def _connect(self) -> Connection:
        cluster, key_pair = self._identity.cluster, self._credentials.key_pair
        return Connection("The Kubernetes API", cluster, self.timeout, key_pair, self._proxy_headers)

    def get(self, resource: Resource, namespace: str | None, name: str) -> Json | None:
        try:
            return self._call("get", "GET", resource, namespace, name)
        except NotFound:
            return None

    def list(self, resource: Resource, namespace: str | None, labels: str = "", fields: str = "") -> list[Json]:
        items: list[Json] = []
        query = {"labelSelector": labels, "fieldSelector": fields, "limit": "1000"}
        while True:
            page = self._call("list", "GET", resource, namespace, None, query=query)
            items += page["items"] or []
            query["continue"] = dig(page, "metadata", "continue")
            if not query["continue"]:
                return items

    def create(self, resource: Resource, namespace: str | None, body: Json, *, dry_run: bool = False) -> Json:
        return self._call("create", "POST", resource, namespace, None, body, _write_query(dry_run))

    def patch(self, resource: Resource, namespace: str | None, name: str, body: Json, *, dry_run: bool = False) -> Json:
        """A JSON merge patch. With metadata.resourceVersion in it, a concurrent edit gives a Conflict."""
        media_type = "application/merge-patch+json"
        return self._call("patch", "PATCH", resource, namespace, name, body, _write_query(dry_run), media_type)

    def apply(self, resource: Resource, namespace: str | None, body: Json, *, dry_run: bool = False) -> Json:
        """Server-side apply, taking over the fields that `body` names."""
        query = {**_write_query(dry_run), "force": "true"}
        name = body["metadata"]["name"]
        return self._call("patch", "PATCH", resource, namespace, name, body, query, "application/apply-patch+yaml")

    def delete(self, resource: Resource, namespace: str | None, name: str, *, version: str | None = None) -> None:
        """Delete if present. With `version`, an object that changed since it was read gives a Conflict."""
        try:
            body = {"preconditions": {"resourceVersion": version}} if version else None
            self._call("delete", "DELETE", resource, namespace, name, body)
        except NotFound:
            return

    def require_answer(self) -> None:
        """Any reply will do. It tells of a dead server in seconds, where other calls retry for all of `timeout`."""
        remedy = "Check the server's address in the kubeconfig, and that the cluster is up."
        wait_for(lambda: self.send("GET", "/version"), timeout=GRACE, what="the API server", remedy=remedy)

    def retry_conflicts(self, read_and_write: Callable[[], T], what: str) -> T:
        remedy = "Something else keeps changing it; run again when that has finished."
        return wait_for(
            read_and_write, timeout=self.timeout, what=f"a turn to change {what}", remedy=remedy, interval=0.5
        )

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        media_type: str = "application/json",
    ) -> Reply:
        """One request, with no retry and no reading of the status: for proxied services."""
        given = {key: value for key, value in (query or {}).items() if value not in ("", None)}
        if self._credentials.expiry <= time.time():
            self._credentials = kube_login.credentials(self._identity, self.timeout)
            if self._credentials.key_pair != self._connection.key_pair:
                self._connection = self._connect()
        headers = urllib3.response.HTTPHeaderDict(kube_login.impersonation(self._identity.user))
        headers.update({"Accept": "application/json", "Content-Type": media_type, "User-Agent": MANAGER})
        if self._credentials.authorization:
            headers["Authorization"] = self._credentials.authorization
        path += "?" + urlencode(given, doseq=True) if given else ""
        return self._connection.send(method, path, headers, None if body is None else json.dumps(body).encode())

    def _call(
        self,
        verb: str,
        method: str,
        resource: Resource,
        namespace: str | None,
        name: str | None,
        body: Json | None = None,
        query: Mapping[str, Any] | None = None,
        media_type: str = "application/json",
    ) -> Json:
        def attempt() -> Reply:
            reply = self.send(method, resource.path(namespace, name), query, body, media_type)
            if reply.status in (*BUSY, 500):
                raise Unreachable(f"{self.source} is not serving requests (HTTP {reply.status}: {_message(reply)}).")
            return reply

        remedy = "Check the server's address in the kubeconfig, and that the cluster is up."
        reply = wait_for(attempt, timeout=self.timeout, what="the API server", remedy=remedy)
        if not reply.ok:
            raise refusal(reply, verb, str(resource), namespace, name)
        return reply.json()


def _write_query(dry_run: bool) -> dict[str, str]:
    return {"fieldManager": MANAGER, "dryRun": "All" if dry_run else ""}


def status_of(reply: Reply) -> Json:
    """The API server's account of a failed request, or {} where something else answered."""
    try:
        status = reply.json()
    except TelemetryError:
        return {}
    return status if isinstance(status, dict) else {}


def _message(reply: Reply) -> str:
    return status_of(reply).get("message") or reply.excerpt


def refusal(reply: Reply, verb: str, resource: str, namespace: str | None, name: str | None) -> TelemetryError:
    """The error that explains a failed reply of the API server."""
    place = f"in namespace {namespace}" if namespace else "cluster-wide"
    action = " ".join(filter(None, (verb, resource, name, place)))
    if reply.status == 401:
        return TelemetryError(f"{reply.source} does not accept the credentials. Renew the token or the kubeconfig.")
    if reply.status == 403:
        role, binding = role_for(verb, resource, namespace), "RoleBinding there" if namespace else "ClusterRoleBinding"
        return Forbidden(
            f"{reply.source} refuses to {action}: {_message(reply)}. Bind a Role that allows {verb} on {resource}: "
            f"{role} of the collection's rbac folder, with a {binding}."
        )
    if reply.status == 404 and dig(status_of(reply), "details", "name"):
        return NotFound(f"Cannot {action}: {_message(reply)}. Check the name, or create it first.")
    if reply.status == 404:
        return KindMissing(f"{reply.source} does not know {resource}. Check that this is the right cluster.")
    if reply.status == 409:
        return Conflict(f"Cannot {action}: {_message(reply)}.")
    error = Invalid if reply.status == 422 else TelemetryError
    return error(f"{reply.source} refuses to {action} (HTTP {reply.status}): {_message(reply)}. Correct that.")
