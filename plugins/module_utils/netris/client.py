"""The Netris controller's REST API: one login, checked envelopes and whole lists."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from .. import secrets
from ..errors import InvalidInput, TelemetryError, Unreachable
from ..http import HttpClient, Reply, base_url
from ..waiting import wait_for

Json = dict[str, Any]

PAGE_SIZE = 500
MAX_ROWS = 500_000
RETRY_SECONDS = 5
MAX_REASON = 500
# The variables are those of Netris's Terraform provider, which has none for the CA.
ENVIRONMENT = {
    "url": "NETRIS_ADDRESS",
    "username": "NETRIS_LOGIN",
    "password": "NETRIS_PASSWORD",
    "ca_cert": "NETRIS_CA_CERT",
}


class NetrisRefused(TelemetryError):
    """The controller understood a request and turned it down."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Page(NamedTuple):
    rows: list[Json]
    total: int | None
    size: int  # of a full page


class Netris:
    """`options` are those of the doc fragment. Reads are repeated for a few seconds; a write is sent once."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        # Ansible's own fallback passes over an option that is given as blank or null, as AWX passes an empty field.
        given = {name: options.get(name) or os.environ.get(variable, "") for name, variable in ENVIRONMENT.items()}
        missing = [name for name in ("url", "username", "password") if not given[name]]
        if missing:
            raise InvalidInput(
                " ".join(
                    f"Netris's {name} is not set. Give the option {name}, or set {ENVIRONMENT[name]}."
                    for name in missing
                )
            )
        self.username, self._password = given["username"], given["password"]
        self._logged_in = False
        self._http = HttpClient(
            "Netris",
            base_url(given["url"], "Netris's url").removesuffix("/api"),
            timeout=options["timeout"],
            validate_certs=options["validate_certs"],
            ca_cert=os.path.expanduser(given["ca_cert"]),
            use_proxy=options["use_proxy"],
        )
        self.url, self.source = self._http.url, self._http.source

    def get(self, path: str, **params: Any) -> Any:
        """The `data` of one reply."""
        return self._read(path, params).get("data")

    def rows(self, path: str, **params: Any) -> list[Json]:
        """A whole list. Some lists come in pages and some at once, so `totalDocs` decides when it is complete."""
        found: dict[tuple[str, int], Json] = {}
        totals = set()
        for number in range(1, MAX_ROWS):
            page = self._page(path, self._read(path, {**params, "page": number, "limit": PAGE_SIZE}))
            totals.add(page.total)
            if len(totals) > 1:  # The rows have shifted, so one may have slipped between two pages.
                raise TelemetryError(f"{self.source} changed the list {path} while it was being read. Run again.")
            before = len(found)
            found.update(_by_identity(page.rows))
            if len(found) > MAX_ROWS:
                break
            stalled = len(found) == before
            complete = stalled or len(page.rows) != page.size if page.total is None else len(found) >= page.total
            if complete:
                return list(found.values())
            if stalled:
                raise TelemetryError(
                    f"{self.source} counts {page.total} rows in {path} but gave {before}. "
                    "The list may have changed meanwhile: run again."
                )
        raise TelemetryError(f"{self.source} lists more than {MAX_ROWS} rows in {path}. Check the controller's health.")

    def write(self, method: str, path: str, body: Json | None = None) -> Any:
        try:
            return self._call(method, path, None, body).get("data")
        except Unreachable as error:
            raise TelemetryError(
                f"{error} {method} {path} may or may not have been applied. Run again: it reads before it writes."
            ) from None

    def version(self) -> str | None:
        data = self.get("/api/users/permissions")
        return str(data.get("buildVersion") or "") or None if isinstance(data, dict) else None

    def _read(self, path: str, params: Mapping[str, Any]) -> Json:
        return wait_for(
            lambda: self._call("GET", path, params, None),
            timeout=min(RETRY_SECONDS, self._http.timeout),
            what="Netris",
            remedy="Check url, and that the controller runs.",
        )

    def _call(self, method: str, path: str, params: Mapping[str, Any] | None, body: Json | None) -> Json:
        if not self._logged_in:
            self._log_in()
        reply = self._http.request(method, path, params, body=body)
        if reply.status == 401:  # The login has expired, so the request did nothing.
            self._log_in()
            reply = self._http.request(method, path, params, body=body)
        envelope = _envelope(reply)
        if reply.status != 200 or envelope.get("isSuccess") is not True:
            raise self._failure(f"{method} {path}", reply)
        return envelope

    def _failure(self, call: str, reply: Reply) -> TelemetryError:
        """Secrets are masked before the text is cut, or a part of one could stay."""
        envelope = _envelope(reply)
        excerpt = replace(reply, body=self._masked(reply.body.decode(errors="replace")).encode()).excerpt
        if reply.location:
            return self._redirected(call, reply)
        if reply.status == 200 and "isSuccess" not in envelope:
            return TelemetryError(
                f"{self.source} answered {call} with something other than JSON in its API's form: {excerpt}. "
                "Check that url is the controller's, and not a login page's or a proxy's."
            )
        said = self._masked(_reason(envelope))[:MAX_REASON].rstrip(".") or excerpt
        return NetrisRefused(
            f"{self.source} refused {call} (HTTP {reply.status}): {said}. {_remedy(reply.status)}", reply.status
        )

    def _redirected(self, call: str, reply: Reply) -> TelemetryError:
        target = self._masked(reply.location.partition("?")[0])
        return TelemetryError(f"{self.source} redirects {call} to {target}. Set url to the controller's own address.")

    def _masked(self, text: str) -> str:
        """An inventory plugin has no no_log, and Ansible never knows the cookie."""
        return secrets.without({self._password, *self._http.cookies}, text)

    def _log_in(self) -> None:
        """The reply's text is never shown, since it may repeat the password or hold the cookie."""
        login = {"user": self.username, "password": self._password, "auth_scheme_id": 1}
        reply = self._http.request("POST", "/api/auth", body=login)
        if reply.location:
            raise self._redirected("the login", reply)
        if reply.status in (400, 401, 403) or (reply.status == 200 and _envelope(reply).get("isSuccess") is False):
            raise TelemetryError(
                f"{self.source} refused the login of {self.username} (HTTP {reply.status}). "
                "Check username and password."
            )
        if reply.status != 200 or not self._http.cookies:
            raise TelemetryError(
                f"{self.source} gave no login (HTTP {reply.status}). Check that url is the controller's, with no path."
            )
        self._logged_in = True

    def _page(self, path: str, envelope: Json) -> _Page:
        rows = envelope.get("data")
        if isinstance(rows, dict):
            rows = rows.get("data", rows)
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise TelemetryError(f"{self.source} answered {path} with no list. Check that it runs Netris 4.7 or later.")
        meta = envelope.get("meta")
        return _Page(rows, _count(meta, "totalDocs"), _count(meta, "limit") or PAGE_SIZE)


def _count(meta: Any, key: str) -> int | None:
    text = str(meta.get(key)) if isinstance(meta, dict) else ""
    return int(text) if text.isdecimal() else None


def _by_identity(rows: list[Json]) -> dict[tuple[str, int], Json]:
    """Tells a repeated page from a new one. In the health lists an id is not unique, and a name may not be."""
    seen: Counter[str] = Counter()
    keyed = {}
    for row in rows:
        identity = repr((row["id"], row.get("name")) if "id" in row else row)
        seen[identity] += 1
        keyed[identity, seen[identity]] = row
    return keyed


def _envelope(reply: Reply) -> Json:
    try:
        content = reply.json()
    except TelemetryError:
        return {}
    return content if isinstance(content, dict) else {}


def _reason(envelope: Json) -> str:
    errors = envelope.get("errors")
    parts = [envelope.get("message"), *(errors.values() if isinstance(errors, dict) else [errors])]
    texts = (part if isinstance(part, str) else json.dumps(part) for part in parts if part)
    return "; ".join(dict.fromkeys(texts))


def _remedy(status: int) -> str:
    if status in (401, 403):
        return "Give the user that right."
    return "Check the controller's health and log, and run again." if status >= 500 else "Correct that, and run again."
