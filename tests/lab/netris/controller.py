"""The API's routes, login and envelopes, with no socket."""

import copy
import json
import re
import secrets
from typing import Any, NamedTuple

from tests.lab.netris.hardware import Hardware
from tests.lab.netris.health import Health
from tests.lab.netris.records import Refusal, by_id, require
from tests.lab.netris.vnets import Vnets

USERNAME, PASSWORD = "netris", "synthetic-MARKER-password"
COOKIE = "connect.sid"
DASHBOARD = "<!doctype html><html><head><title>Netris</title></head><body></body></html>"
VERSION = "4.15.0-standin"
DEFAULT_PAGE = 50


class Request(NamedTuple):
    method: str
    path: str
    params: dict
    body: Any


class Response(NamedTuple):
    status: int
    body: bytes
    cookie: str = ""
    location: str = ""


class Listing(NamedTuple):
    rows: list
    meta: dict


class Controller:
    def __init__(self):
        self.requests, self.logins = [], set()
        self.agents_report, self.max_page, self.intercept = False, 1000, None
        self.hardware = Hardware(self._dpu_added, self._dpu_removed, self._port_removed)
        self.health = Health(self.hardware)
        self.vnets = Vnets(self.hardware, self.health)
        self.add_vnet = self.vnets.add
        self.set_heartbeat, self.set_checks = self.health.set_heartbeat, self.health.set_checks
        self.add_site, self.add_tenant = self.hardware.sites.add, self.hardware.tenants.add
        self.add_profile = self.hardware.profiles.add
        self._routes = self._route_table()

    def add_server(self, name, dpus=(), tags=(), site="dc1", tenant="Admin", port_count=16, **fields):
        given = [{}] * dpus if isinstance(dpus, int) else dpus
        body = {
            "description": "synthetic",
            "uuid": f"uuid-of-{name}",
            "customData": '{"ufm": "synthetic"}',
            "tags": list(tags),
            "dpus": [self.hardware.describe_dpu(name, position, dpu) for position, dpu in enumerate(given, 1)],
        }
        server = self._add_node("server", name, site, tenant, port_count, body)
        for dpu in server["dpus"] or []:
            self.health.start_agent(f"dpu{dpu['index']}@{name}")
        server.update(fields)
        return server

    def add_switch(self, name, site="dc1", tenant="Admin", port_count=8):
        self.health.start_agent(name)
        return self._add_node("switch", name, site, tenant, port_count, {})

    def add_link(self, local, remote):
        ends = {"local": self.hardware.port(local), "remote": self.hardware.port(remote)}
        for port in ends.values():
            port["inUse"] = True
        link = {end: {"id": port["id"], "name": port["shortName"]} for end, port in ends.items()}
        self.hardware.named[ends["local"]["switchName"]]["links"].append(link)

    def expire_logins(self):
        self.logins.clear()

    def server(self, name):
        return copy.deepcopy(self.hardware.named[name])

    def vnet(self, name):
        return copy.deepcopy(self.vnets.read(self.vnets.named[name]["id"]))

    def members(self, vnet):
        return {
            f"{member['port']}@{member['switchName']}": {"vlan": member["vlan"], "tagged": not member["untagged"]}
            for member in self.vnet(vnet)["ports"]
        }

    def writes(self):
        return [request for request in self.requests if request.method != "GET" and request.path != "/api/auth"]

    def handle(self, method, path, params=None, body=None, cookie=""):
        """`body` is the request's bytes, and `cookie` its Cookie header."""
        request = Request(method, path, params or {}, json.loads(body) if body else None)
        self.requests.append(request)
        if not path.startswith("/api/"):
            return Response(200, DASHBOARD.encode())
        try:
            if (method, path) == ("POST", "/api/auth"):
                return self._log_in(request.body)
            require(cookie in self.logins, "Not authenticated", 401)
            if self.intercept and (reply := self.intercept(request)):
                status, content = reply
                return Response(status, (content if isinstance(content, str) else json.dumps(content)).encode())
            return _envelope(200, self._route(request, json.loads(body) if body else None))
        except Refusal as refusal:
            return _envelope(refusal.status, error=str(refusal))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            return _envelope(500, error=f"Malformed request: {error!r}")

    def _log_in(self, body):
        expected = {"user": USERNAME, "password": PASSWORD, "auth_scheme_id": 1}
        require(body == expected, f"Authentication failed for {body}", 401)
        cookie = f"{COOKIE}=s%3Asynthetic-MARKER-cookie.{secrets.token_hex(8)}"
        self.logins.add(cookie)
        return _envelope(200, {"name": USERNAME})._replace(cookie=cookie)

    def _route(self, request, body):
        for route, answer in self._routes.items():
            if match := re.fullmatch(route, f"{request.method} {request.path}"):
                return answer(*match.groups(), request.params if request.method == "GET" else body)
        raise Refusal("Not found", 404)

    def _route_table(self):
        """Each answer takes the id in the path, if any, and then the query or the body."""
        hardware, vnets = self.hardware, self.vnets
        return {
            "GET /api/auth": lambda _: {"name": USERNAME},
            "GET /api/users/permissions": lambda _: {"buildVersion": VERSION},
            "GET /api/tenants": lambda _: hardware.tenants.rows(),
            "GET /api/v2/sites": lambda _: hardware.sites.rows(),
            "GET /api/v2/vpc": lambda _: vnets.vpcs.rows(),
            "GET /api/v2/hw": lambda query: _counted(hardware.rows(query.get("type"))),
            "GET /api/v2/hw/profiles": lambda _: hardware.profiles.rows(),
            "GET /api/v2/hw/switch": lambda _: {},
            r"GET /api/v2/hw/(\d+)": lambda number, _: by_id(hardware.nodes, number),
            "POST /api/v2/hw/server": hardware.create,
            r"PUT /api/v2/hw/server/(\d+)": hardware.update,
            r"DELETE /api/v2/hw/server/(\d+)": lambda number, _: hardware.delete(number),
            "GET /api/v2/ports": self._ports,
            r"GET /api/v2/ports/(\d+)": lambda number, _: by_id(hardware.ports, number),
            "GET /api/v2/vnet": lambda query: vnets.rows(query.get("filterByVpc")),
            "GET /api/v2/vnet/([^/]+)": lambda number, _: vnets.read(number),
            "PUT /api/v2/vnet/([^/]+)": vnets.update,
            "GET /api/v2/dashboard/agent-heartbeats": lambda query: self._page(self.health.heartbeat_rows(), query),
            "GET /api/v2/dashboard/hardware-health": lambda query: self._page(self.health.check_rows(), query),
        }

    def _ports(self, query):
        ports = self.hardware.ports_of.get(int(query["switchID"]), {}) if "switchID" in query else self.hardware.ports
        return _counted(list(ports.values()))

    def _page(self, rows, query):
        page, limit = int(query.get("page", 1)), min(int(query.get("limit", DEFAULT_PAGE)), self.max_page)
        return Listing(rows[(page - 1) * limit : page * limit], {"page": page, "limit": limit, "totalDocs": len(rows)})

    def _add_node(self, kind, name, site, tenant, port_count, body):
        place = {"site": self.add_site(site), "tenant": self.add_tenant(tenant)}
        self.hardware.create({"name": name, "portCount": port_count, **place, **body}, kind)
        return self.hardware.named[name]

    def _dpu_added(self, name):
        if self.agents_report:
            self.health.start_agent(name)

    def _dpu_removed(self, name):
        self.health.forget(name)

    def _port_removed(self, number):
        self.vnets.drop_port(number)


def _counted(rows):
    return Listing(rows, {"totalDocs": len(rows)})


def _envelope(status, data=None, error=None):
    data, meta = data if isinstance(data, Listing) else (data, {})
    envelope = {
        "isSuccess": not error,
        "message": error or "",
        "errors": error and {"name": "StandInError", "error": error},
        "data": data,
        "meta": {"apiVersion": "v2", "statusCode": status, **meta},
    }
    return Response(status, json.dumps(envelope).encode())
