"""V-Nets and their members."""

import copy
import itertools

from tests.lab.netris.records import MODIFIED, Catalogue, by_id, require

DEFAULT_VPC = "Default"
# What a PUT carries, and what each becomes when it is left out.
WRITTEN = {
    "state": "active",
    "sites": [],
    "guestTenants": [],
    "gateways": [],
    "portTags": [],
    "tags": [],
    "vlan": 0,
    "vlans": "",
    "nativeVlan": 0,
    "vxlanID": 0,
    "ipFamily": "",
    "provisioning": False,
    "dhcpRelay": None,
    "dhcpv6Relay": None,
    "ipv6ND": None,
}


class Vnets:
    def __init__(self, hardware, health):
        self._hardware, self._health = hardware, health
        self._ids = itertools.count(51)
        self.vpcs = Catalogue(31, DEFAULT_VPC)
        self.stored, self.named = {}, {}

    def add(self, name, tenant="Admin", vlan=None, ports=(), labels=(), guests=None, vpc=DEFAULT_VPC, **fields):
        number, tenants = next(self._ids), self._hardware.tenants
        guests = {"Admin"} - {tenant} if guests is None else guests
        dhcp = {"optionSet": {"id": 1, "name": "Default"}, "start": "192.0.2.10", "end": "192.0.2.99"}
        vnet = {
            **copy.deepcopy(WRITTEN),
            "id": number,
            "name": name,
            "tenant": tenants.add(tenant),
            "guestTenants": [tenants.add(guest) for guest in guests],
            "vpc": self.vpcs.add(vpc),
            "sites": [self._hardware.sites.add(fields.pop("site", "dc1"))],
            "vlan": vlan or 0,
            "vxlanID": 10_000 + number,
            "ipFamily": "ipv4",
            "provisioning": True,
            "gateways": [
                {"prefix": "192.0.2.1/24", "vlan": "", "dhcpEnabled": True, "dhcpLeaseCount": 2, "dhcp": dhcp}
            ],
            "dhcpRelay": {"enabled": False, "primaryAddr": "198.51.100.53", "secondaryAddr": None},
            "tags": ["synthetic"],
            "portTags": [{"name": each, "accessMode": True} if isinstance(each, str) else each for each in labels],
            "modifiedDate": MODIFIED,
            "l3vpn": False,
            "vlanAware": False,
            "customAnycastMac": "",
            "status": {"label": "Active", "value": "success"},
            **fields,
        }
        given = [{"name": port} if isinstance(port, str) else port for port in ports]
        vnet["ports"] = [self._member(vnet, {"accessMode": not port.get("tagged"), **port}) for port in given]
        self.stored[number] = self.named[name] = vnet
        return vnet

    def rows(self, vpc=None):
        wanted = int(vpc or self.vpcs.add(DEFAULT_VPC)["id"])
        return [
            {**{key: value for key, value in vnet.items() if key not in ("ports", "portTags")}, "portsCount": 0}
            for vnet in self.stored.values()
            if vnet["vpc"]["id"] == wanted
        ]

    def read(self, number):
        vnet = by_id(self.stored, number)
        return {**vnet, "ports": self._members(vnet)}

    def update(self, number, body):
        old = by_id(self.stored, number)
        require(body.get("name") == old["name"], "The stand-in does not rename")
        new = {**old, **{key: body.get(key, copy.copy(default)) for key, default in WRITTEN.items()}}
        require(new["state"] in ("active", "disabled") and new["sites"], "state and sites are required")
        new["ports"] = [self._member(new, port) for port in body.get("ports") or []]
        self._check_members(old, new)
        old.update(new, modifiedDate=old["modifiedDate"] + 1)
        return {"id": old["id"]}

    def drop_port(self, number):
        for vnet in self.stored.values():
            vnet["ports"] = [member for member in vnet["ports"] if member["id"] != number]

    def _members(self, vnet):
        members = {member["id"]: member for member in vnet["ports"]}
        selectors = {tag["name"]: tag for tag in vnet["portTags"] or []}
        for node in self._hardware.nodes.values() if selectors else ():
            for tag in node["tags"] or []:
                key, _, value = tag.partition("=")
                port = self._hardware.ports_of[node["id"]].get(key.removeprefix("iface."))
                if port and value in selectors and port["id"] not in members:
                    written = {"id": port["id"], "accessMode": selectors[value].get("accessMode", False)}
                    members[port["id"]] = self._member(vnet, written)
        return list(members.values())

    def _member(self, vnet, written):
        hardware = self._hardware
        port = by_id(hardware.ports, written["id"]) if written.get("id") else hardware.port(written["name"])
        state = written.get("state", "active")
        require(state in ("active", "disabled"), "A port's state must be the string active or disabled")
        shared = int(vnet["vlan"] or 0)
        vlan = str(shared or written.get("vlan") or 1)
        require(1 <= int(vlan) <= 4094, f"VLAN {vlan} is out of range")
        untagged = bool(written.get("accessMode", True)) if shared else vlan == "1"
        return {
            **{key: port[key] for key in ("id", "port", "name", "switchName", "switch", "site", "tenant")},
            "vlan": vlan,
            "untagged": untagged,
            "accessMode": untagged,
            "lacp": written.get("lacp") or "off",
            "state": {"id": 1 if state == "active" else 2, "label": state.title(), "value": state},
        }

    def _check_members(self, old, new):
        require(len({member["id"] for member in new["ports"]}) == len(new["ports"]), "A port is listed twice")
        before = {member["id"]: _encapsulation(member) for member in self._members(old)}
        taken = {
            (member["id"], _encapsulation(member)): vnet["name"]
            for vnet in self.stored.values()
            if vnet is not old
            for member in self._members(vnet)
        }
        tenants = {tenant["name"] for tenant in (new["tenant"], *(new["guestTenants"] or []))}
        for member in self._members(new):
            name, use = f"{member['port']}@{member['switchName']}", (member["id"], _encapsulation(member))
            if before.get(member["id"]) != use[1]:
                require(use not in taken, f"{name} is already {use[1]} in {taken.get(use)}")
            if member["id"] not in before:
                require(member["tenant"]["name"] in tenants, f"{name} belongs to neither the owner nor a guest")
                dpu = name.partition("-")[2] if "-dpu" in member["port"] else None
                require(not dpu or self._health.heartbeats.get(dpu) == "ok", f"{name} is not available")


def _encapsulation(member):
    return "untagged" if member["untagged"] else f"in VLAN {member['vlan']}"
