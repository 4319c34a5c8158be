"""A stand-in for the part of AWX's API that its importer uses. It stores objects, and validates none."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

ROOT = "/api/v2/"
LAUNCH = "ask_limit_on_launch survey_enabled extra_vars"
# collection: (type, writable fields). Besides, all have a name and a description.
COLLECTIONS = {
    "organizations": ("organization", ""),
    "credential_types": ("credential_type", "kind inputs injectors"),
    "credentials": ("credential", "organization credential_type"),
    "execution_environments": ("execution_environment", "organization image pull credential"),
    "projects": (
        "project",
        "organization scm_type scm_url scm_branch credential scm_update_on_launch scm_update_cache_timeout",
    ),
    "inventories": ("inventory", "organization"),
    "inventory_sources": (
        "inventory_source",
        "inventory execution_environment source source_project source_path source_vars overwrite overwrite_vars "
        "update_on_launch update_cache_timeout",
    ),
    "job_templates": (
        "job_template",
        f"{LAUNCH} project inventory execution_environment playbook job_type forks diff_mode job_slice_count timeout "
        "become_enabled allow_simultaneous ask_job_type_on_launch ask_job_slice_count_on_launch",
    ),
    "workflow_job_templates": ("workflow_job_template", f"{LAUNCH} organization"),
    "workflow_job_template_nodes": (
        "workflow_job_template_node",
        "identifier workflow_job_template unified_job_template job_slice_count",
    ),
    "schedules": ("schedule", "unified_job_template rrule enabled"),
    **dict.fromkeys(
        ("users", "teams", "notification_templates", "applications", "system_job_templates"), ("unused", "")
    ),
}
LINKS = {
    *("organization", "credential_type", "project", "source_project", "inventory", "execution_environment"),
    *("workflow_job_template", "unified_job_template", "credential"),
}
CHILDREN = {"workflow_nodes": "workflow_job_template_nodes", "schedules": "schedules"}
ATTACHED = ("credentials", "success_nodes")
DOCUMENTS = ("survey_spec", "create_approval_template")


class Store:
    def __init__(self):
        self.objects, self.documents, self.attached = {}, {}, {}

    def of(self, collection):
        return [item for item in self.objects.values() if item["type"] == COLLECTIONS[collection][0]]

    def save(self, collection, fields, number=None):
        number = number or len(self.objects) + 1
        url = f"{ROOT}{collection}/{number}/"
        links = {name: self.objects[value]["url"] for name, value in fields.items() if name in LINKS and value}
        if collection == "job_templates":
            links["organization"] = self.objects[fields["project"]]["related"]["organization"]
        related = {**{name: f"{url}{name}/" for name in (*CHILDREN, *ATTACHED, *DOCUMENTS)}, **links}
        state = {"status": "successful", "summary_fields": {}, "event_processing_finished": True}
        identity = {"id": number, "type": COLLECTIONS[collection][0], "url": url}
        self.objects[number] = {**fields, **state, **identity, "related": related}
        return self.objects[number]

    def answer(self, method, path, query, body):
        if path == "/api/":
            return 200, {"available_versions": {"v2": ROOT}, "current_version": ROOT}
        if path == ROOT:
            return 200, {"inventory" if name == "inventories" else name: f"{ROOT}{name}/" for name in COLLECTIONS}
        collection, number, part = [*path.removeprefix(ROOT).split("/"), "", ""][:3]
        if part in DOCUMENTS:
            self.documents[int(number), part] = body
            return 200, {}
        if part in ATTACHED:
            numbers = self.attached.setdefault((int(number), part), [])
            if method == "GET":
                return 200, _page([self.objects[each] for each in numbers])
            numbers.append(body["id"])
            return 204, None
        if number and not part:
            return 200, self.save(collection, body, int(number)) if method == "PUT" else self.objects[int(number)]
        collection = CHILDREN.get(part, collection)
        if method == "OPTIONS":
            names = ["name", "description", *COLLECTIONS[collection][1].split()]
            return 200, {"actions": {"POST": {name: {"type": "id" if name in LINKS else "field"} for name in names}}}
        if method == "POST":
            return 201, self.save(collection, body)
        wanted = {name: value for name, value in query.items() if name in ("name", "kind", "identifier")}
        return 200, _page([item for item in self.of(collection) if wanted.items() <= item.items()])


def _page(results):
    return {"count": len(results), "next": None, "previous": None, "results": results}


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, reply = self.server.store.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        self.send_response(status)
        self.send_header("Allow", "GET, POST, PUT, OPTIONS")
        self.end_headers()
        self.wfile.write(b"" if reply is None else json.dumps(reply).encode())

    do_GET = do_POST = do_PUT = do_OPTIONS = _answer

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(store):
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.store = store
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
