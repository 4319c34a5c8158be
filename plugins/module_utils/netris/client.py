"""The Netris controller's REST API: one login, checked envelopes and whole lists."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import InvalidInput, TelemetryError, Unreachable
from ..http import HttpClient, Reply, base_url
from ..waiting import wait_for

Json = dict[str, Any]

PAGE_SIZE = 500
MAX_ROWS = 500_000
RETRY_SECONDS = 5
# The variables are those of Netris's Terraform provider, which has none for the CA.
ENVIRONMENT = {
    "url": "NETRIS_ADDRESS",
    "username": "NETRIS_LOGIN",
    "password": "NETRIS_PASSWORD",
    "ca_cert": "NETRIS_CA_CERT",
}


class Refused(TelemetryError):
    """The controller understood a request and turned it down."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Netris:
    """`options` are those of the doc fragment. Reads are repeated for a few seconds; a write is sent once."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        for name in ("url", "username", "password"):
            if not options.get(name):
                raise InvalidInput(f"Netris's {name} is not set. Give the option {name}, or set {ENVIRONMENT[name]}.")
        self._login = {"user": options["username"], "password": options["password"], "auth_scheme_id": 1}
        self._logged_in = False
        self._http = HttpClient(
            "Netris",
            base_url(options["url"], "Netris's url").removesuffix("/api"),
            timeout=options["timeout"],
            validate_certs=options["validate_certs"],
            ca_cert=options.get("ca_cert"),
            use_proxy=options["use_proxy"],
        )
        self.url, self.source = self._http.url, self._http.source

    def get(self, path: str, **params: Any) -> Any:
        """The `data` of one reply."""
        return self._read(path, params).get("data")

    def rows(self, path: str, **params: Any) -> list[Json]:
        """A whole list. Some lists come in pages and some at once, so `totalDocs` decides when it is complete."""
        found: dict[str, Json] = {}
        for page in range(1, MAX_ROWS):
            envelope = self._read(path, {**params, "page": page, "limit": PAGE_SIZE})
            rows, total = self._page(path, envelope)
            before = len(found)
            found.update((_identity(row), row) for row in rows)
            if len(found) > MAX_ROWS:
                break
            if len(found) >= total if total is not None else len(rows) != PAGE_SIZE or len(found) == before:
                return list(found.values())
            if len(found) == before:
                raise TelemetryError(
                    f"{self.source} counts {total} rows in {path} but gave {before}. "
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
        envelope = reply.json() if reply.status == 200 else _loose_json(reply)
        if reply.status != 200 or not isinstance(envelope, dict) or envelope.get("isSuccess") is not True:
            remedy = "Give the user that right." if reply.status in (401, 403) else "Correct that, and run again."
            said = self._http.without_cookies(_reason(envelope) or reply.excerpt)
            raise Refused(
                f"{self.source} refused {method} {path} (HTTP {reply.status}): {said}. {remedy}", reply.status
            )
        return envelope

    def _log_in(self) -> None:
        """The reply's text is never shown, since it may repeat the password or hold the cookie."""
        reply = self._http.request("POST", "/api/auth", body=self._login)
        if reply.location:
            raise TelemetryError(f"{self.source} redirects the login to {reply.location}. Set url to that controller.")
        if reply.status in (400, 401, 403):
            raise TelemetryError(
                f"{self.source} refused the login of {self._login['user']} (HTTP {reply.status}). "
                "Check username and password."
            )
        if reply.status != 200 or not self._http.has_cookies:
            raise TelemetryError(
                f"{self.source} gave no login (HTTP {reply.status}). Check that url is the controller's, with no path."
            )
        self._logged_in = True

    def _page(self, path: str, envelope: Json) -> tuple[list[Json], int | None]:
        rows = envelope.get("data")
        if isinstance(rows, dict):
            rows = rows.get("data", rows)
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise TelemetryError(f"{self.source} answered {path} with no list. Check that it runs Netris 4.7 or later.")
        meta = envelope.get("meta")
        total = str(meta.get("totalDocs")) if isinstance(meta, dict) else ""
        return rows, int(total) if total.isdecimal() else None


def _identity(row: Json) -> str:
    """The DPUs of one server may share its id in the health lists."""
    return repr((row.get("id"), row.get("name")) if "id" in row else row)


def _loose_json(reply: Reply) -> Any:
    try:
        return reply.json()
    except TelemetryError:
        return None


def _reason(envelope: Any) -> str:
    if not isinstance(envelope, dict):
        return ""
    errors = envelope.get("errors")
    parts = [envelope.get("message"), *(errors.values() if isinstance(errors, dict) else [errors])]
    return "; ".join(dict.fromkeys(str(part).rstrip(".") for part in parts if part))[:500]
