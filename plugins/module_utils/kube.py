"""The Kubernetes API as plain JSON. Nothing is typed, so fields that we do not know pass through unharmed."""

from __future__ import annotations

import base64
import json
import logging
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from multiprocessing.util import Finalize
from typing import Any, Callable, TypeVar
from urllib.parse import quote, urlencode

from . import kube_identity
from .errors import InvalidInput, NotYet, TelemetryError, Unreachable, root_cause
from .http import BUSY, CHUNK, Reply, read_body
from .kube_rights import role_for
from .libraries import LazyLibrary
from .secrets import shown_address
from .waiting import wait_for, within

kubernetes, urllib3 = LazyLibrary("kubernetes"), LazyLibrary("urllib3")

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
        self.kubeconfig = kube_identity.resolve(options)
        self.timeout = timeout
        self._user = self.kubeconfig["users"][0]["user"]
        self._settings = self._load(options)
        try:
            self._pool = kubernetes.client.ApiClient(self._settings).rest_client.pool_manager
        except urllib3.exceptions.LocationValueError:  # its text quotes the proxy's login
            raise InvalidInput("The Kubernetes proxy is not a URL such as http://host:3128. Correct it.") from None
        self.source = f"The Kubernetes API at {shown_address(self._settings.host)}"

    def _load(self, options: Mapping[str, Any]) -> Any:
        settings = kubernetes.client.Configuration()
        settings.proxy = dig(self.kubeconfig["clusters"][0], "cluster", "proxy-url")
        settings.no_proxy = options.get("no_proxy")
        settings.proxy_headers = urllib3.make_headers(**(options.get("proxy_headers") or {}))
        logging.getLogger().addHandler(logging.NullHandler())  # the library logs a failed login plugin's output
        try:
            within(
                self.timeout,
                lambda: kubernetes.config.load_kube_config_from_dict(
                    self._with_key_file(), client_configuration=settings, persist_config=False
                ),
                late=f"The kubeconfig's login command did not finish within {self.timeout:g} s. Run it by hand.",
            )
        except (kubernetes.config.ConfigException, ValueError, TypeError, OSError) as error:
            raise InvalidInput(f"The kubeconfig cannot be used: {error}. Check it with `kubectl version`.") from None
        if not settings.verify_ssl:
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        return settings

    def _with_key_file(self) -> Json:
        """The library would write the key to a file of its own, which a lookup's forked process leaves behind."""
        user = dict(self._user)
        if key := user.pop("client-key-data", None):
            file = tempfile.NamedTemporaryFile(buffering=0)  # noqa: SIM115
            Finalize(self, file.close, exitpriority=0)
            file.write(base64.b64decode(key))
            user["client-key"] = file.name
        return {**self.kubeconfig, "users": [{"name": "task", "user": user}]}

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
        url = self._settings.host.rstrip("/") + path + ("?" + urlencode(given, doseq=True) if given else "")

        def exchange() -> Reply:
            response = self._pool.request(
                method,
                url,
                body=None if body is None else json.dumps(body).encode(),
                headers=self._headers(media_type),
                timeout=self.timeout,
                retries=False,
                preload_content=False,
            )
            return Reply(self.source, response.status, read_body(response.stream(CHUNK), self.source))

        try:
            return within(self.timeout, exchange, late=f"{self.source} did not answer within {self.timeout:g} s.")
        except (urllib3.exceptions.HTTPError, OSError) as error:
            cause = root_cause(error)
            if isinstance(error, urllib3.exceptions.SSLError) and "EOF" not in cause:
                raise TelemetryError(
                    f"{self.source} failed TLS: {cause}. Check the kubeconfig's CA, or ca_cert."
                ) from None
            raise Unreachable(f"{self.source} cannot be reached: {cause}.") from None
        except ValueError:  # its text quotes the header
            raise InvalidInput(
                "The Kubernetes credentials hold characters that HTTP cannot carry. Check them."
            ) from None

    def _headers(self, media_type: str) -> Any:
        headers = urllib3.response.HTTPHeaderDict({"Accept": "application/json", "Content-Type": media_type})
        headers["User-Agent"] = MANAGER
        for login in self._settings.auth_settings().values():
            headers[login["key"]] = login["value"]
        if self._user.get("as"):
            headers["Impersonate-User"] = self._user["as"]
        for group in self._user.get("as-groups") or []:
            headers.add("Impersonate-Group", group)
        return headers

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
