"""Writes the plan of one server, and proves it by a second read."""

from __future__ import annotations

from ..errors import TelemetryError, listing
from .client import Json, Netris, NetrisRefused
from .dpu_plan import Plan, settings_of
from .server_backups import Backups
from .server_body import Lookups, creation_body, differences, update_body
from .servers import HARDWARE, read_server, read_servers

SERVER = f"{HARDWARE}/server"


def write_server(netris: Netris, plan: Plan, lookups: Lookups, backups: Backups) -> Json:
    """The server afterwards. An error carries `changed` unless the server is known to be untouched."""
    if not plan.deleted:
        plan = _refreshed(netris, plan)
    if plan.action == "recreate":
        return _recreate(netris, plan, lookups, backups)
    try:
        netris.write("PUT", f"{SERVER}/{plan.server['id']}", update_body(plan, lookups))
    except TelemetryError as error:
        raise TelemetryError(str(error), changed=not _declined(error)) from None
    return _proven(netris, plan, plan.server["id"])


def _declined(error: TelemetryError) -> bool:
    """After a server error or a lost reply, the request may have been carried out."""
    return isinstance(error, NetrisRefused) and error.status < 500


def _refreshed(netris: Netris, plan: Plan) -> Plan:
    """Netris has no locking, and a fleet takes minutes, so the write is built on a read just before it."""
    server = read_server(netris, plan.server["id"])
    if server["name"] != plan.name or settings_of(server) != plan.before:
        raise TelemetryError(f"Someone changed the name or DPUs of {plan.name} during this run. Run again.")
    return plan._replace(server=server)


def _proven(netris: Netris, plan: Plan, server_id: int | str | None) -> Json:
    try:
        server = read_server(netris, server_id) if server_id else read_servers(netris, [plan.name])[0]
        found = differences(plan, server)
    except TelemetryError as error:
        raise TelemetryError(f"It was written, but could not be read again. {error}", changed=True) from None
    if found:
        raise TelemetryError(
            f"{netris.source} accepted the write, but {listing(found)}. Check the server in its web interface.",
            changed=True,
        )
    return server


def _recreate(netris: Netris, plan: Plan, lookups: Lookups, backups: Backups) -> Json:
    body = creation_body(plan, lookups)
    if not plan.deleted:
        backups.save(plan.server)
        try:
            netris.write("DELETE", f"{SERVER}/{plan.server['id']}")
        except TelemetryError as error:
            if not _declined(error):
                raise _stranded(str(error), plan, backups) from None
            backups.discard(plan.name)
            raise
    try:
        server_id = _create(netris, body)
    except TelemetryError as error:
        if not _declined(error):
            raise _stranded(str(error), plan, backups) from None
        raise _restore(netris, plan, lookups, backups, str(error)) from None
    try:
        return _proven(netris, plan, server_id)
    except TelemetryError as error:
        raise TelemetryError(f"{error} The old server is in {backups.path(plan.name)}.", changed=True) from None


def _create(netris: Netris, body: Json) -> int | str | None:
    data = netris.write("POST", SERVER, body)
    return data.get("id") if isinstance(data, dict) else None


def _restore(netris: Netris, plan: Plan, lookups: Lookups, backups: Backups, cause: str) -> TelemetryError:
    """Creates the old server again, and gives the error that says how that went."""
    old = plan._replace(after=plan.before, deleted=True)
    try:
        _proven(netris, old, _create(netris, creation_body(old, lookups)))
    except TelemetryError as error:
        return _stranded(f"{cause} Creating it as it was failed too: {error}", plan, backups)
    backups.discard(plan.name)
    return TelemetryError(
        f"{cause} {plan.name} was created again as it was, but its ports have left their V-Nets: attach them again.",
        changed=True,
    )


def _stranded(cause: str, plan: Plan, backups: Backups) -> TelemetryError:
    return TelemetryError(
        f"{cause} {plan.name} may now be missing from Netris. Run again with allow_server_recreation, which creates "
        f"it from {backups.path(plan.name)}. The result's deleted_server holds all but its custom data.",
        changed=True,
        deleted_server={key: value for key, value in plan.server.items() if key != "customData"},  # may hold secrets
    )
