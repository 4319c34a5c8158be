"""A stand-in for the Netris controller, over HTTPS. Where Netris's behaviour is not public, it takes the harsher side.

Unit tests have the fixture `netris`. Elsewhere, `with serving(folder) as netris` or `with running(lab) as netris`:

    run("netris_dpu_info", **netris.login)      url, username, password, ca_cert; netris.environment has NETRIS_*
    netris.requests, netris.writes()            Request(method, path, params, body); writes leave the logins out
    netris.requests.clear()
    with netris.down(): ...                     nothing listens
    controller = netris.controller              or Controller(), and client(controller) for a Netris with no socket

Arranging sends no request. Each add_* returns the stored object in its by-id shape, which a test may edit:

    controller.add_server("gpu01", dpus=2)      or dpus=[{"serial_number": "mt1", "vf_count": 8, "port2": None}]
        tags=["iface.eth3=storage"], site="dc1", tenant="Admin", port_count=16, customData="{}"
        A DPU's keys: index, serial_number, vf_count (4), port1, port2, mgmt_port (eth9 to eth11, then eth12 to eth14),
        management_address, loopback_address, asn, profile. Its agent reports "ok", with one check that is "ok".
    controller.add_switch("leaf01")             swp1 to swp8
    controller.add_link("eth1@gpu01", "swp1@leaf01")
    controller.add_vnet("blue", tenant="Admin", vlan=100, ports=["pf0vf0-dpu1@gpu01"], labels=["storage"], l3vpn=True)
        A port may be {"name": ..., "vlan": 200, "tagged": True}. guests=[...] are by default the ports' tenant, Admin.
        It has a gateway with DHCP, a relay and a tag. vpc="other" hides it from a list without filterByVpc.
    controller.add_tenant(name), add_site(name), add_profile(name)      also made on first use; profile "dpu" exists
    controller.set_heartbeat("dpu1@gpu01", "critical")                  None is null, and ABSENT is no row
    controller.set_checks("dpu1@gpu01", ["ok", "warning"])              or ok=2, critical=1; or rows; ABSENT is no row
    controller.agents_report = True             else a DPU saved through the API is silent, and its VFs are refused
    controller.expire_logins()
    controller.intercept = lambda request: None or (status, JSON or text)       sees each call after the login

Looking:

    controller.server("gpu01"), controller.vnet("blue")     copies, as read by id
    controller.members("blue")                              {"port@node": {"vlan": "100", "tagged": False}}

The traps: list rows are incomplete. A PUT resets what it leaves out, DPUs too, and refuses the shape that was read.
Port mappings, VF counts and portCount are fixed. Deleting a server or DPU takes its links and memberships along.
Members by label are listed in `ports`, and are pinned if written back. Health lists come 50 rows at a time unless
`limit` says otherwise (`controller.max_page` caps it), and other lists ignore paging. Outside /api is HTML with 200.
A PUT moves `modifiedDate`.
The values of `portmap[].type` and MGMT's number are invented: UPLINK_TYPE, MGMT_TYPE and MGMT_NUMBER.
"""

from tests.lab.netris.controller import PASSWORD, USERNAME, Controller
from tests.lab.netris.hardware import MGMT_NUMBER, MGMT_TYPE, UPLINK_TYPE
from tests.lab.netris.health import ABSENT
from tests.lab.netris.server import client, running, serving

__all__ = [
    "ABSENT",
    "MGMT_NUMBER",
    "MGMT_TYPE",
    "PASSWORD",
    "UPLINK_TYPE",
    "USERNAME",
    "Controller",
    "client",
    "running",
    "serving",
]
