"""A kubeconfig's auth-provider. Of those, kubectl has kept only oidc."""

from __future__ import annotations

import base64
import json
import time
from pathlib import Path
from urllib.parse import quote_plus, urlencode

from ..errors import InvalidInput, TelemetryError, shortened
from ..http import Reply
from .config import Json, file_or_data
from .connection import Connection, basic
from .exec_plugin import Credentials

_MARGIN = 10  # seconds
_AGAIN = "Log in again, and fetch a new kubeconfig."


def credentials(provider: Json, user_file: str | None, timeout: float) -> Credentials:
    """A renewal changes `provider`, so that Helm has the new tokens too."""
    if provider.get("name") != "oidc":
        raise InvalidInput(
            f"The kubeconfig's auth-provider {provider.get('name')!r} is unknown, or has been removed from Kubernetes. "
            "Use your cloud's exec plugin, such as gke-gcloud-auth-plugin or kubelogin."
        )
    config = provider.get("config", {})
    if lacking := [key for key in ("idp-issuer-url", "client-id") if not config.get(key)]:
        raise InvalidInput(f"The kubeconfig's oidc provider has no {' and no '.join(lacking)}. {_AGAIN}")
    if _expiry(config.get("id-token")) < time.time():
        spent = config.get("refresh-token")
        if not spent:
            raise InvalidInput(f"The kubeconfig has no valid id-token, and no refresh-token to get one. {_AGAIN}")
        config.update(_renewed(config, timeout))
        if user_file and config["refresh-token"] != spent:
            _replace(user_file, spent, config["refresh-token"])
    return Credentials(f"Bearer {config['id-token']}", expiry=_expiry(config["id-token"]))


def _expiry(token: str | None) -> float:
    if not token:
        return 0
    try:
        _, claims, _ = token.split(".")
        return float(json.loads(base64.urlsafe_b64decode(claims + "==")).get("exp", 0)) - _MARGIN
    except (AttributeError, TypeError, ValueError):
        raise InvalidInput(f"The kubeconfig's id-token is not a valid JWT. {_AGAIN}") from None


def _renewed(config: Json, timeout: float) -> Json:
    ca = base64.b64encode(file_or_data(config, "idp-certificate-authority")).decode()

    def ask(method: str, url: str, form: Json | None = None, **headers: str) -> Reply:
        connection = Connection("The identity provider", {"server": url, "certificate-authority-data": ca}, timeout)
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        return connection.send(method, "", headers, urlencode(form).encode() if form else None)

    reply = ask("GET", config["idp-issuer-url"].rstrip("/") + "/.well-known/openid-configuration")
    if endpoint := _field(reply, "token_endpoint"):
        form = {"grant_type": "refresh_token", "refresh_token": config["refresh-token"]}
        client = {"client_id": config["client-id"], "client_secret": config.get("client-secret", "")}
        reply = ask("POST", endpoint, form, Authorization=basic(*map(quote_plus, client.values())))
        if not reply.ok:  # providers differ in where they take the client's login
            reply = ask("POST", endpoint, {**form, **{key: value for key, value in client.items() if value}})
    if not _field(reply, "id_token"):
        cause = shortened(_field(reply, "error"), 80) or f"HTTP {reply.status}"
        raise InvalidInput(f"{reply.source} does not renew the kubeconfig's expired id-token ({cause}). {_AGAIN}")
    refresh_token = _field(reply, "refresh_token") or config["refresh-token"]
    return {"id-token": _field(reply, "id_token"), "refresh-token": refresh_token}


def _field(reply: Reply, name: str) -> str:
    try:
        return str(reply.json().get(name) or "")
    except (AttributeError, TelemetryError):
        return ""


def _replace(file: str, spent: str, new: str) -> None:
    """The provider has revoked the old refresh token, so the file would lock its owner out."""
    path = Path(file)
    try:
        content = path.read_bytes().replace(spent.encode(), new.encode())
        with path.open("r+b") as stream:  # in place, which keeps its owner, mode and links
            stream.write(content)
            stream.truncate()
    except OSError as error:
        raise InvalidInput(
            f"The kubeconfig {file} cannot take its new refresh-token: {error.strerror}. Make it writable. {_AGAIN}"
        ) from None
