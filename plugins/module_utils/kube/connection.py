"""Requests to the server of a kubeconfig's cluster, with the TLS and proxy rules of kubectl."""

from __future__ import annotations

import base64
import os
import re
import ssl
import tempfile
from collections.abc import Mapping
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from ..errors import InvalidInput, TelemetryError, Unreachable, root_cause
from ..http import CHUNK, Reply, read_body
from ..libraries import LazyLibrary
from ..secrets import shown_address
from ..waiting import within
from .config import Json, file_or_data

urllib3, socks, socks_pools = LazyLibrary("urllib3"), LazyLibrary("socks"), LazyLibrary("urllib3.contrib.socks")

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")
_PARTIAL_CHAIN = 0x80000  # any given certificate is an anchor, not only a root. Python 3.9 has no name for it.


class Connection:
    """`key_pair` is a client certificate and its key, in PEM."""

    def __init__(
        self,
        name: str,
        cluster: Json,
        timeout: float,
        key_pair: bytes = b"",
        proxy_headers: Mapping[str, str] | None = None,
    ) -> None:
        self.source = f"{name} at {shown_address(cluster['server'])}"
        self.key_pair = key_pair
        self._timeout, self._proxy = timeout, cluster.get("proxy-url")
        server = urlsplit(cluster["server"])
        self._url, self._login = _without_login(server), _login_of(server)
        self._pool = _pool(cluster, key_pair, proxy_headers or {})

    def send(self, method: str, path: str, headers: Any, body: bytes | None) -> Reply:
        if self._login:
            headers["Authorization"] = basic(*self._login)

        def exchange() -> Reply:
            response = self._pool.urlopen(
                method,
                self._url + path,
                body=body,
                headers=headers,
                timeout=self._timeout,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            return Reply(self.source, response.status, read_body(response.stream(CHUNK), self.source))

        try:
            return within(self._timeout, exchange, late=f"{self.source} did not answer within {self._timeout:g} s.")
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise self._failure(error) from None
        except ValueError:  # its text quotes the header
            raise InvalidInput(
                "The Kubernetes credentials hold characters that HTTP cannot carry. Check them."
            ) from None

    def _failure(self, error: Exception) -> TelemetryError:
        cause = root_cause(error)
        route = f" through the proxy {shown_address(self._proxy)}" if self._proxy else ""
        if re.search("WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE", cause):
            return TelemetryError(f"{self.source}{route} answers in plain HTTP, and not in TLS. Check scheme and port.")
        if ("[SSL" in cause or isinstance(error, urllib3.exceptions.SSLError)) and "EOF" not in cause:
            if re.search("local issuer|self.signed", cause):
                cause = f"its certificate is signed by an unknown authority ({cause})"
            suspect = "client certificate" if "ALERT" in cause else "CA and tls-server-name, or ca_cert"
            return TelemetryError(f"{self.source} failed TLS{route}: {cause}. Check the kubeconfig's {suspect}.")
        unused = not self._proxy and (os.environ.get("HTTPS_PROXY") or os.environ.get("https_proxy"))
        hint = (
            " HTTPS_PROXY is not used for it: if it needs a proxy, set proxy-url in the kubeconfig." if unused else ""
        )
        return Unreachable(f"{self.source} cannot be reached{route}: {cause}.{hint}")


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def _login_of(url: SplitResult) -> tuple[str, str] | None:
    return None if url.username is None else (unquote(url.username), unquote(url.password or ""))


def _without_login(url: SplitResult) -> str:
    return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()


def _pool(cluster: Json, key_pair: bytes, proxy_headers: Mapping[str, str]) -> Any:
    settings: Json = {"maxsize": 4}
    if cluster["server"].startswith("https:"):
        context = _context(cluster, key_pair)
        if not hasattr(urllib3, "BaseHTTPResponse"):  # version 1 checks names itself, and keeps them from OpenSSL
            context.check_hostname = False
        settings.update(ssl_context=context, cert_reqs=context.verify_mode)
        if cluster.get("tls-server-name"):
            settings["server_hostname"] = cluster["tls-server-name"]
    if not cluster.get("proxy-url"):
        return urllib3.PoolManager(**settings)
    proxy = urlsplit(cluster["proxy-url"])
    login = _login_of(proxy)
    if proxy.scheme == "socks5":
        socks.SOCKS5  # noqa: B018 (urllib3 only warns that PySocks is missing)
        # The proxy resolves the server's name, which may be known only behind it.
        address = _without_login(proxy._replace(scheme="socks5h"))
        return socks_pools.SOCKSProxyManager(address, *(login or ()), **settings)
    if proxy.scheme == "https":
        settings["proxy_ssl_context"] = _context(cluster, key_pair)
    headers = {**proxy_headers, **({"Proxy-Authorization": basic(*login)} if login else {})}
    return urllib3.ProxyManager(_without_login(proxy), proxy_headers=headers, **settings)


def _context(cluster: Json, key_pair: bytes) -> ssl.SSLContext:
    """Not Python's default one, which from 3.13 refuses many clusters' certificates for lacking key identifiers."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.hostname_checks_common_name = False
    context.verify_flags |= _PARTIAL_CHAIN
    if cluster.get("insecure-skip-tls-verify"):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    elif authorities := file_or_data(cluster, "certificate-authority"):
        try:
            context.load_verify_locations(cadata=b"\n".join(_CERTIFICATE.findall(authorities)).decode())
        except (ssl.SSLError, ValueError):
            raise InvalidInput("The Kubernetes certificate-authority is no PEM certificate. Fetch it again.") from None
    else:
        context.load_default_certs()
    if key_pair:
        _load_key_pair(context, key_pair)
    return context


def _load_key_pair(context: ssl.SSLContext, key_pair: bytes) -> None:
    """OpenSSL takes it only from a file, and would prompt for an encrypted key's password."""
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(key_pair)
        try:
            context.load_cert_chain(file.name, password=b"")
        except ssl.SSLError as error:
            cause = "are not both PEM, or the key is encrypted"
            if error.reason:
                cause = "do not match" if "MISMATCH" in error.reason else f"are refused by OpenSSL ({error.reason})"
            raise InvalidInput(f"The Kubernetes client certificate and its key {cause}. Fetch them again.") from None
