"""Servers, their DPUs, switches and ports."""

import ipaddress
import itertools

from tests.lab.netris.records import MODIFIED, Catalogue, by_id, reference, require

UPLINK_TYPE, MGMT_TYPE, MGMT_NUMBER = "standin-uplink", "standin-mgmt", 3
LOOPBACKS, MANAGEMENT = ipaddress.ip_address("198.19.0.0"), ipaddress.ip_address("198.19.128.0")
FIRST_ASN = 4_200_000_000
PLAIN_FIELDS = {"description": "", "srvRole": "generic", "uuid": "", "customData": "", "tags": [], "links": []}


class Hardware:
    """`added` and `removed` are called with a DPU's name, and `port_removed` with a port's id."""

    def __init__(self, added, removed, port_removed):
        self._added, self._removed, self._port_removed = added, removed, port_removed
        self._ids = itertools.count(101)
        self._serials = {}
        self.sites, self.tenants = Catalogue(1, "dc1"), Catalogue(11, "Admin")
        self.profiles = Catalogue(21, "dpu")
        self.nodes, self.named = {}, {}
        self.ports, self.ports_of = {}, {}  # by id, and by their node's id and their own name

    def rows(self, kind=None):
        return [
            {**{key: value for key, value in node.items() if key not in ("customData", "uuid")}, "links": []}
            for node in self.nodes.values()
            if kind in (None, node["type"])
        ]

    def port(self, name):
        port, _, node = name.partition("@")
        require(node in self.named and port in self.ports_of[self.named[node]["id"]], f"There is no port {name}")
        return self.ports_of[self.named[node]["id"]][port]

    def create(self, body, kind="server"):
        require(body.get("name") and body["name"] not in self.named, "The name is missing or taken")
        require(0 <= int(body.get("portCount", 0)) <= 60, "portCount must be 0 to 60")
        node = {"id": next(self._ids), "type": kind, "portCount": int(body.get("portCount", 0)), "dpus": None}
        fields = self._checked(node, body)
        node.update(fields, status="ok", health=[], modifiedDate=MODIFIED)
        self.nodes[node["id"]] = self.named[node["name"]] = node
        self.ports_of[node["id"]] = {}
        for number in range(1, node["portCount"] + 1):
            self._add_port(node, f"{'eth' if kind == 'server' else 'swp'}{number}")
        self._save_dpus(node, body.get("dpus") or [])
        return {"id": node["id"]}

    def update(self, number, body):
        node = by_id(self.nodes, number)
        require(body.get("name") == node["name"], "The stand-in does not rename")
        require(int(body.get("portCount", 0)) == node["portCount"], "portCount cannot be changed")
        node.update(self._checked(node, body), modifiedDate=node["modifiedDate"] + 1)
        self._save_dpus(node, body.get("dpus") or [])
        return {"id": node["id"]}

    def delete(self, number):
        node = by_id(self.nodes, number)
        self._save_dpus(node, [])
        for port in list(self.ports_of[node["id"]]):
            self._remove_port(node, port)
        del self.nodes[node["id"]], self.named[node["name"]], self.ports_of[node["id"]]
        return {"id": node["id"]}

    def describe_dpu(self, server, position, given):
        """The written shape of a DPU that a test gives in short."""
        index = given.get("index", position)
        first = 6 + 3 * index
        mappings = [
            (1, UPLINK_TYPE, given.get("port1", f"eth{first}")),
            (2, UPLINK_TYPE, given.get("port2", f"eth{first + 1}")),
            (MGMT_NUMBER, MGMT_TYPE, given.get("mgmt_port", f"eth{first + 2}")),
        ]
        profile = given.get("profile", "dpu")
        return {
            "index": index,
            "vfCount": given.get("vf_count", 4),
            "serialNumber": given.get("serial_number", f"mt-{server}-{index}"),
            "asnNumber": {"asn": str(given.get("asn", "auto"))},
            "mainAddress": given.get("loopback_address", "auto"),
            "mgmtAddress": given.get("management_address", "auto"),
            "profile": profile and self.profiles.add(profile),
            "portmap": [{"dpuPortNumber": n, "type": kind, "srvPort": port} for n, kind, port in mappings if port],
        }

    def _checked(self, node, body):
        """Refuses before anything is stored."""
        self._check_dpus(node, body.get("dpus") or [])
        site, tenant = self.sites.resolve(body.get("site")), self.tenants.resolve(body.get("tenant"))
        require(site and tenant, "site and tenant are required")
        require(isinstance(body.get("customData") or "", str), "customData must be a string")
        return {
            **{key: body.get(key) or type(default)(default) for key, default in PLAIN_FIELDS.items()},
            "name": body["name"],
            "site": site,
            "tenant": tenant,
            "profile": self.profiles.resolve(body.get("profile")),
            "asn": _assigned(body.get("asn") or 0, FIRST_ASN + node["id"]),
            **_addresses(body, node["id"]),
        }

    def _check_dpus(self, node, dpus):
        saved = {dpu["id"]: dpu for dpu in node["dpus"] or []}
        mapped = [entry["srvPort"] for dpu in dpus for entry in dpu["portmap"]]
        require(all(isinstance(port, str) for port in mapped), "srvPort must be a string")
        require(set(mapped) <= {f"eth{n + 1}" for n in range(node["portCount"])}, "The server has no such port")
        serials = [dpu["serialNumber"].lower() for dpu in dpus]
        for values in (mapped, serials, [int(dpu["index"]) for dpu in dpus]):
            require(len(set(values)) == len(values), "A port, serial number or index is used twice")
        require(all(self._serials.get(each, node["id"]) == node["id"] for each in serials), "Serial number in use")
        for dpu in dpus:
            require(dpu["serialNumber"] and _uplinks(dpu), "A DPU needs a serial number and a port")
            require(all(entry["type"] for entry in dpu["portmap"]), "A port mapping needs a type")
            self.profiles.resolve(dpu.get("profile"))
            if dpu.get("id"):
                require(int(dpu["id"]) in saved, f"The server has no DPU {dpu['id']}")
                require(_fixed(dpu) == _fixed(saved[int(dpu["id"])]), "Port mappings and VF count cannot be changed")

    def _save_dpus(self, node, dpus):
        """A DPU that comes without its id is a new one, so the old one goes, with its VFs."""
        kept = {int(dpu["id"]) for dpu in dpus if dpu.get("id")}
        for dpu in node["dpus"] or []:
            self._serials.pop(dpu["serialNumber"].lower(), None)
            if dpu["id"] not in kept:
                for port in _vfs(dpu):
                    self._remove_port(node, port)
                self._removed(f"dpu{dpu['index']}@{node['name']}")
        node["dpus"] = [self._save_dpu(node, dpu) for dpu in dpus] or None

    def _save_dpu(self, node, dpu):
        number = int(dpu.get("id") or next(self._ids))
        if not dpu.get("id"):
            for port in _vfs(dpu):
                self._add_port(node, port)
            self._added(f"dpu{dpu['index']}@{node['name']}")
        self._serials[dpu["serialNumber"].lower()] = node["id"]
        ports = self.ports_of[node["id"]]
        asn = _assigned((dpu.get("asnNumber") or {}).get("asn") or "", FIRST_ASN + number)
        return {
            "id": number,
            "index": int(dpu["index"]),
            "vfCount": int(dpu["vfCount"]),
            "serialNumber": dpu["serialNumber"],
            "asnNumber": {"id": number, "asn": str(asn)},
            "profile": self.profiles.resolve(dpu.get("profile")),
            **_addresses(dpu, number),
            "portmap": [
                {**entry, "srvPort": {"id": ports[entry["srvPort"]]["id"], "port": entry["srvPort"]}}
                for entry in dpu["portmap"]
            ],
        }

    def _add_port(self, node, port):
        interface = f"{port.partition('-')[0]}_if" if "-dpu" in port else port
        row = {
            "id": next(self._ids),
            "port": port,
            "name": f"{port}({interface})@{node['name']} ({node['tenant']['name']})",
            "shortName": f"{port}@{node['name']}",
            "ifName": interface,
            "switchName": node["name"],
            "switch": {**reference(node), "type": node["type"]},
            "site": node["site"],
            "tenant": node["tenant"],
            "status": {"label": "Unknown", "value": "unknown"},
            "inUse": False,
        }
        self.ports[row["id"]] = self.ports_of[node["id"]][port] = row

    def _remove_port(self, node, port):
        number = self.ports_of[node["id"]].pop(port)["id"]
        del self.ports[number]
        self._port_removed(number)


def _assigned(value, automatic):
    return automatic if value == "auto" else value


def _addresses(body, number):
    pools = {"mainAddress": LOOPBACKS, "mgmtAddress": MANAGEMENT}
    return {key: _assigned(body.get(key) or "", str(pool + number)) for key, pool in pools.items()}


def _uplinks(dpu):
    return sum(int(entry["dpuPortNumber"]) in (1, 2) for entry in dpu["portmap"])


def _vfs(dpu):
    uplinks = _uplinks(dpu)
    return [f"pf{pf}vf{n}-dpu{dpu['index']}" for pf in range(uplinks) for n in range(int(dpu["vfCount"]) // uplinks)]


def _fixed(dpu):
    def name(port):
        return port if isinstance(port, str) else port["port"]

    mappings = {(int(entry["dpuPortNumber"]), entry["type"], name(entry["srvPort"])) for entry in dpu["portmap"]}
    return int(dpu["index"]), int(dpu["vfCount"]), mappings
