"""A small Kubernetes client for stand-ins and tests. It shares no code with the collection that it checks."""

import gzip
import json
import sys
import threading
import time
import traceback
from pathlib import Path

import requests
import yaml

from tests.lab.core import CONTROLLER_ADDRESS, LabError, eventually

SERVER = f"https://{CONTROLLER_ADDRESS}:6443"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
STAND_IN = "stand-in"
ADMINISTRATORS = ("admin", STAND_IN)
USERS = (*ADMINISTRATORS, "nobody", "operator", "viewer")  # the last three have no rights until a test binds a Role
WRITE_VERBS = ("create", "update", "patch", "delete", "deletecollection")


class ApiError(LabError):
    def __init__(self, response):
        super().__init__(f"{response.request.method} {response.url}: {response.status_code} {response.text[:2000]}")
        self.status = response.status_code


def folder(lab):
    return lab.directory / "cluster"


def token(user):
    return f"synthetic-lab-token-of-{user}"


def ca_file(lab):
    return folder(lab) / "ca.crt"


def kubeconfig(lab, user="admin"):
    return folder(lab) / f"{user}.kubeconfig"


def audit_file(lab):
    return folder(lab) / "audit.log"


def audit_mark(lab):
    """The present end of the audit log, for `since`."""
    return audit_file(lab).stat().st_size


def requests_of(lab, user="admin", since=0):
    """A user's requests, refused ones too, as {verb, resource, namespace, name, uri, code, dry_run, body}."""
    with audit_file(lab).open("rb") as log:
        log.seek(since)
        needle = f'"user":{{"username":"{user}"'.encode()
        return [_summary(json.loads(line)) for line in log if needle in line and line.endswith(b"\n")]


def writes(lab, user="admin", since=0, dry_run=False):
    """A user's real writes; with dry_run=True, the dry runs instead. Asking about one's rights is no write."""
    return [
        request
        for request in requests_of(lab, user, since)
        if request["verb"] in WRITE_VERBS
        and request["dry_run"] == dry_run
        and not request["resource"].endswith("reviews")
    ]


def _summary(event):
    target = event.get("objectRef", {})
    body = event.get("requestObject")  # kept for deletions and for DPF's kinds
    return {
        "verb": event["verb"],
        "resource": target.get("resource", ""),
        "namespace": target.get("namespace"),
        "name": target.get("name"),
        "uri": event["requestURI"],
        "code": event.get("responseStatus", {}).get("code"),
        "dry_run": "dryRun=All" in event["requestURI"] or (isinstance(body, dict) and bool(body.get("dryRun"))),
        "body": body,
    }


def read_documents(file):
    content = Path(file).read_bytes()
    if str(file).endswith(".gz"):
        content = gzip.decompress(content)
    return [document for document in yaml.load_all(content, _Loader) if document]


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
    """Reads a bare `=`, which the Prometheus Operator's CRDs have, as text."""


_Loader.add_constructor("tag:yaml.org,2002:value", _Loader.construct_yaml_str)


class Api:
    """Acts as the stand-ins' own user by default, so the audit log of the others shows only the code under test."""

    def __init__(self, lab, user=STAND_IN):
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.verify = str(ca_file(lab))
        self.session.headers["Authorization"] = f"Bearer {token(user)}"
        self._resources = {}

    def request(self, method, path, body=None, content_type="application/json", **query):
        data = None if body is None else json.dumps(body)
        headers = {"Content-Type": content_type}
        response = self.session.request(method, SERVER + path, params=query, data=data, headers=headers, timeout=60)
        if not response.ok:
            raise ApiError(response)
        return response.json()

    def _unless_missing(self, method, path, **query):
        try:
            return self.request(method, path, **query)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def get(self, path, **query):
        return self._unless_missing("GET", path, **query)

    def list(self, path, **query):
        """The items, each with its apiVersion and kind; none when the kind is not installed."""
        reply = self.get(path, **query)
        if reply is None:
            return []
        kind = {"apiVersion": reply["apiVersion"], "kind": reply["kind"].removesuffix("List")}
        return [{**kind, **item} for item in reply["items"]]

    def create(self, path, obj):
        return self.request("POST", path, obj)

    def apply(self, obj, manager=STAND_IN, subresource=None, **query):
        """Forced server-side apply."""
        path = self.path_of(obj) + (f"/{subresource}" if subresource else "")
        query = {"fieldManager": manager, "force": "true", **query}
        return self.request("PATCH", path, obj, "application/apply-patch+yaml", **query)

    def patch(self, path, body, **query):
        return self.request("PATCH", path, body, "application/merge-patch+json", **query)

    def delete(self, path, **query):
        """Delete an object or a whole collection; None when it was not there."""
        return self._unless_missing("DELETE", path, **query)

    def path_of(self, obj):
        version, kind, metadata = obj["apiVersion"], obj["kind"], obj["metadata"]
        base = f"/apis/{version}" if "/" in version else f"/api/{version}"
        resource = self._resources.get((base, kind)) or eventually(lambda: self._discover(base, kind), kind, 10)
        scope = f"/namespaces/{metadata.get('namespace', 'default')}" if resource["namespaced"] else ""
        return f"{base}{scope}/{resource['name']}/{metadata['name']}"

    def _discover(self, base, kind):
        for resource in (self.get(base) or {}).get("resources", []):
            if "/" not in resource["name"]:
                self._resources[base, resource["kind"]] = resource
        return self._resources.get((base, kind))

    def ensure_namespace(self, name):
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})

    def install_crds(self, files):
        """Apply CRDs, given as YAML files (plain or .gz) or as objects, and wait until they are established."""
        crds = [crd for file in files for crd in ([file] if isinstance(file, dict) else read_documents(file))]
        for crd in crds:
            self.apply(crd)
        for crd in crds:
            eventually(lambda crd=crd: self._established(crd), f"CRD {crd['metadata']['name']}")

    def _established(self, crd):
        conditions = self.get(self.path_of(crd)).get("status", {}).get("conditions") or []
        return any(c["type"] == "Established" and c["status"] == "True" for c in conditions)

    def on_change(self, paths, callback):
        """Call callback() now and after each change in these collections, one call at a time, for ever.

        It may return a number of seconds after which it wants another call. If it raises, the error is logged and
        it is called again. A path may carry a query, and its kind need not be installed yet.
        """
        changed = threading.Event()
        for path in paths:
            threading.Thread(target=self._watch, args=(path, changed), daemon=True).start()
        while True:
            changed.clear()
            try:
                delay = callback()
            except Exception:
                traceback.print_exc(file=sys.stderr)
                delay = 0.5
            changed.wait(delay)
            time.sleep(0.02)  # lets a burst of changes share one call

    def _watch(self, path, changed):
        """A new watch starts with the objects that exist, so nothing is lost between two of them."""
        session = requests.Session()
        session.trust_env, session.verify, session.headers = False, self.session.verify, self.session.headers
        query = {"watch": "true", "resourceVersion": "0", "timeoutSeconds": 1800}
        while True:
            try:
                with session.get(SERVER + path, params=query, stream=True, timeout=(5, 1900)) as response:
                    if response.ok:
                        changed.set()
                        for _ in response.iter_content(chunk_size=None):
                            changed.set()
                        changed.set()
                if response.status_code == 404:
                    _await_definition(session, path)
            except requests.RequestException:
                pass  # the API server is restarting
            time.sleep(0.5)


def _await_definition(session, path):
    """Returns once the collection's CRD exists, or after a while. Polling for it would keep an idle lab busy."""
    _, _, group, *_, plural = path.partition("?")[0].split("/")
    query = {"watch": "true", "fieldSelector": f"metadata.name={plural}.{group}", "timeoutSeconds": 10}
    with session.get(SERVER + CRDS, params=query, stream=True, timeout=(5, 20)) as response:
        next(response.iter_content(chunk_size=None), None)
