"""The connection to the host's Docker engine, with its failures as our errors."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import shutil
import socket
from collections.abc import Iterable, Iterator
from typing import Any, Callable
from urllib.parse import urlsplit

from ..addresses import is_loopback
from ..errors import InvalidInput, TelemetryError, require_library, root_cause
from ..waiting import each_within
from . import engine_socket

DEFAULT_HOST = "unix:///var/run/docker.sock"
PODMAN_HOST = "unix:///run/podman/podman.sock"
SDK_PACKAGE = "python3-docker"


class SdkMissing(TelemetryError):
    """The engine is there, and the library to talk to it is not."""


class Gone(TelemetryError):
    """The engine has no such image or container."""


class Refused(TelemetryError):
    """The engine answered, with another error than `Gone`."""


class Engine:
    """`reader` has the calls of `SocketReader`, and `api` is the SDK's client, for all others. Use both in `trying`."""

    def __init__(self, docker_host: str | None, timeout: float) -> None:
        self.address = _checked_address(docker_host or DEFAULT_HOST)
        self._timeout = timeout
        self._api: Any = None
        self._api_version = "auto"
        self._store_folder = ""
        self._refusals: tuple[Any, ...] = (engine_socket.Refusal,)
        self._failures: tuple[type[Exception], ...] = engine_socket.FAILURES
        path = self.address.removeprefix("unix://") if self.address.startswith("unix://") else None
        if path:
            _check_socket(path, timeout)
        _check_sdk_installed()
        self.reader: engine_socket.SocketReader = engine_socket.SocketReader(path, timeout) if path else self.api
        with self._first_contact():
            version = self.reader.version()
        self._api_version = version["ApiVersion"]  # the engine starts several programs for each such answer
        self.architecture: str = version["Arch"]
        self.is_podman = any("Podman" in component["Name"] for component in version.get("Components") or [])

    @property
    def api(self) -> Any:
        return self.load_sdk()

    def load_sdk(self) -> Any:
        """Fails where the SDK is installed and does not work, so call it before anything is changed."""
        if self._api is None:
            self._api = self.client(self._timeout)
        return self._api

    def store_folder(self) -> str:
        if not self._store_folder:
            with self.trying("report its settings"):
                self._store_folder = str(self.reader.info()["DockerRootDir"])
        return self._store_folder

    def client(self, timeout: float) -> Any:
        from . import engine_sdk

        _require_sdk(engine_sdk.IMPORT_ERROR)
        self._refusals = (engine_socket.Refusal, *engine_sdk.REFUSALS)
        self._failures = (*engine_socket.FAILURES, *engine_sdk.FAILURES)
        with self._first_contact():
            return engine_sdk.connect(self.address, self._api_version, timeout)

    def copy_out(self, action: str, start: Callable[[Any], Iterable[bytes]], load_timeout: float) -> Iterator[bytes]:
        """The pieces of `start(client)`, for which the SDK has no time limit. The consumer's errors stay its own."""

        def pieces() -> Iterator[bytes]:
            with contextlib.closing(self.client(load_timeout)) as api, self.trying(action):
                yield from start(api)

        late = f"Docker did not {action} within {load_timeout:g} s. Raise load_timeout."
        return each_within(load_timeout, pieces(), late=late)

    @contextlib.contextmanager
    def _first_contact(self) -> Iterator[None]:
        try:
            yield
        except self._refusals + self._failures as error:
            raise TelemetryError(
                f"The Docker engine at {self.address} does not answer: {root_cause(error)}. "
                "Check it with `docker info`, and check docker_host.",
                engine_silent=True,
            ) from None

    @contextlib.contextmanager
    def trying(self, action: str, remedy: str = "Correct that and run again.") -> Iterator[None]:
        try:
            yield
        except self._refusals as error:
            kind = Gone if error.status_code == 404 else Refused
            raise kind(f"Docker could not {action}: {str(error.explanation).rstrip('.')}. {remedy}") from None
        except self._failures as error:
            if file := getattr(error, "filename", None):  # a socket's error names none
                raise TelemetryError(f"{file} cannot be used to {action}: {root_cause(error)}. {remedy}") from None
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


def _check_sdk_installed() -> None:
    """Without importing it. A mere folder of that name has no origin."""
    for name in ("docker", "requests", "urllib3"):
        found = importlib.util.find_spec(name)
        if not (found and found.origin):
            _require_sdk(ImportError(f"No module named {name!r}"))


def _require_sdk(import_error: ImportError | None) -> None:
    remedy = f"Install the distribution's package {SDK_PACKAGE}, or let a deployment do so with install_packages."
    try:
        require_library("docker", import_error, remedy)
    except TelemetryError as error:
        raise SdkMissing(str(error), sdk_missing=True) from None
