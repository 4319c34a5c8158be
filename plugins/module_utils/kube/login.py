"""What a kubeconfig's user presents to the API server."""

from __future__ import annotations

import time
from urllib.parse import quote

from ..errors import InvalidInput
from . import exec_plugin as kube_exec
from . import oidc as kube_oidc
from .config import Json, file_or_data
from .connection import basic
from .exec_plugin import Credentials
from .identity import Identity

_REREAD = 60  # seconds, after which a token's file may hold a new one


def credentials(identity: Identity, timeout: float) -> Credentials:
    """As for kubectl, what the user has written out comes before a plugin."""
    user = identity.user
    certificate = file_or_data(user, "client-certificate")
    key_pair = certificate and certificate + b"\n" + file_or_data(user, "client-key")
    if "exec" in user:
        kube_exec.check(user["exec"])
    if user.get("username"):
        return Credentials(basic(user["username"], user.get("password", "")), key_pair)
    if user.get("token") or user.get("tokenFile"):
        return Credentials(f"Bearer {_token(user)}", key_pair, time.time() + _REREAD)
    if "auth-provider" in user:
        return kube_oidc.credentials(user["auth-provider"], identity.user_file, timeout)._replace(key_pair=key_pair)
    if "exec" in user and not key_pair:
        return kube_exec.run(user["exec"], identity.cluster, timeout)
    return Credentials(key_pair=key_pair)


def _token(user: Json) -> str:
    try:
        token = file_or_data(user, "tokenFile").decode(errors="replace").strip() or user.get("token")
    except InvalidInput:
        if not user.get("token"):
            raise
        return user["token"]
    if not token:
        raise InvalidInput(f"The Kubernetes tokenFile {user['tokenFile']} is empty. Put the token in it.")
    return token


def impersonation(user: Json) -> list[tuple[str, str]]:
    """The headers, some of which repeat. Names go out as UTF-8, and http.client encodes as Latin-1."""
    headers = [(f"Impersonate-{name}", user[key]) for name, key in (("User", "as"), ("Uid", "as-uid")) if user.get(key)]
    headers += [("Impersonate-Group", group) for group in user.get("as-groups", [])]
    for key, values in user.get("as-user-extra", {}).items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    return [(name, value.encode().decode("latin-1")) for name, value in headers]
