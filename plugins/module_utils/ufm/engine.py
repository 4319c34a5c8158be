"""The connection to the host's Docker engine, with its failures as our errors."""

from __future__ import annotations

import contextlib
import os
import shutil
import socket
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ..addresses import is_loopback
from ..errors import InvalidInput, TelemetryError, require_library, root_cause

IMPORT_ERROR: ImportError | None = None
try:
    import docker
    import docker.transport
    import requests
    import urllib3
except ImportError as error:
    IMPORT_ERROR = error

DEFAULT_HOST = "unix:///var/run/docker.sock"
PODMAN_HOST = "unix:///run/podman/podman.sock"
SDK_PACKAGE = "python3-docker"


class SdkMissing(TelemetryError):
    """The engine is there, and the library to talk to it is not."""


class Gone(TelemetryError):
    """The engine has no such image or container."""


class Engine:
    def __init__(self, docker_host: str | None, timeout: float) -> None:
        self.address = _checked_address(docker_host or DEFAULT_HOST)
        if self.address.startswith("unix://"):
            _check_socket(self.address.removeprefix("unix://"), timeout)
        _check_sdk()
        _support_new_requests()
        self.api = self.client(timeout)
        with self.trying("report its version"):
            version = self.api.version()
        self.architecture: str = version["Arch"]
        self.is_podman = any("Podman" in component["Name"] for component in version.get("Components") or [])

    def store_folder(self) -> str:
        with self.trying("report its settings"):
            return str(self.api.info()["DockerRootDir"])

    def client(self, timeout: float) -> Any:
        try:
            # The SDK keeps a pool for each URL, and closes the oldest even while another thread uses it.
            api = docker.APIClient(self.address, version="auto", timeout=timeout, num_pools=1000)  # type: ignore[arg-type]
        except docker.errors.DockerException as error:
            if "http+docker" in str(error) or "chunked" in str(error):
                raise TelemetryError(
                    f"The Docker SDK {docker.__version__} does not work with requests {requests.__version__} and "
                    f"urllib3 {urllib3.__version__}. Upgrade the SDK to 7.1, or use the distribution's packages of all."
                ) from None
            raise TelemetryError(
                f"The Docker engine at {self.address} does not answer: {root_cause(error)}. "
                "Check it with `docker info`, and check docker_host.",
                engine_silent=True,
            ) from None
        api.trust_env = False
        return api

    @contextlib.contextmanager
    def trying(self, action: str, remedy: str = "Correct that and run again.") -> Iterator[None]:
        try:
            yield
        except docker.errors.APIError as error:
            kind = Gone if error.status_code == 404 else TelemetryError
            raise kind(f"Docker could not {action}: {str(error.explanation).rstrip('.')}. {remedy}") from None
        except (docker.errors.DockerException, urllib3.exceptions.HTTPError, OSError) as error:
            raise TelemetryError(
                f"Docker at {self.address} did not answer when asked to {action}: {root_cause(error)}. "
                "Check the engine with `docker info` and run again. If it is only slow, raise timeout.",
                engine_silent=True,
            ) from None


def _checked_address(address: str) -> str:
    """Folders, ports and HCAs are read on this host, so the engine must be this host's too."""
    if address.startswith(("/", "unix://")):
        return "unix:///" + address.removeprefix("unix://").lstrip("/")
    with contextlib.suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in ("tcp", "http") and parts.port and is_loopback(parts.hostname or ""):
            return address
    raise InvalidInput(
        f"docker_host is not an engine of this host. Give a socket such as {DEFAULT_HOST}, or tcp://127.0.0.1:PORT."
    )


def _check_socket(path: str, timeout: float) -> None:
    """Needs no SDK, so that none is installed on a host that has no engine."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(timeout)
            connection.connect(path)
    except PermissionError:
        raise TelemetryError(f"This user may not use the Docker socket {path}. Run with become: true.") from None
    except OSError as error:
        on_podman = "podman" in path
        if not os.path.exists(path) and not _engine_installed("podman" if on_podman else "dockerd"):
            raise TelemetryError(
                f"The host has no Docker engine: none is installed, and there is no socket {path}. "
                f"Install Docker 20.10 or later, or give the engine's socket as docker_host, such as {PODMAN_HOST}.",
                engine_missing=True,
            ) from None
        unit = "podman.socket" if on_podman else "docker"
        raise TelemetryError(
            f"The Docker engine is not running at {path} ({root_cause(error)}). "
            f"Start it with `systemctl enable --now {unit}`, or correct docker_host.",
            engine_missing=False,
        ) from None


def _engine_installed(program: str) -> bool:
    places = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/bin", "/usr/local/bin"])
    return bool(shutil.which(program, path=places)) or os.path.exists("/snap/bin/docker")


def _check_sdk() -> None:
    remedy = f"Install the distribution's package {SDK_PACKAGE}, or let a deployment do so with install_packages."
    try:
        require_library("docker", IMPORT_ERROR, remedy)
    except TelemetryError as error:
        raise SdkMissing(str(error), sdk_missing=True) from None


def _support_new_requests() -> None:
    """requests 2.32 finds connections through a method that the SDK's socket adapter has only from 7.1."""
    adapter: Any = docker.transport.UnixHTTPAdapter
    method = "get_connection_with_tls_context"
    if getattr(adapter, method, None) is getattr(requests.adapters.HTTPAdapter, method, None):

        def connection(self: Any, request: Any, verify: Any, proxies: Any = None, cert: Any = None) -> Any:
            return self.get_connection(request.url, proxies)

        setattr(adapter, method, connection)
