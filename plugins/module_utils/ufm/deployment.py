"""Brings a host's services of one kind to the wanted state: read, validate, plan, apply, prove."""

from __future__ import annotations

import contextlib
import errno
import socket
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, TypeVar

from ..errors import InvalidInput, TelemetryError
from . import containers, folders
from .containers import Container
from .engine import SDK_PACKAGE, Engine, SdkMissing
from .images import Image, ImageSource
from .launch import INIT_ROLE, Launch, init_name
from .services import Kind, Observed, Service, Step, plan, plan_unwanted

T = TypeVar("T")
R = TypeVar("R")
MAX_THREADS = 32


def concurrently(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(MAX_THREADS) as pool:
        return list(pool.map(work, items))


class Faults:
    """Gathers a host's faults, so that one run reports them all."""

    def __init__(self) -> None:
        self._messages: list[str] = []
        self._result: dict[str, Any] = {}

    def add(self, *messages: str) -> None:
        self._messages += [message for message in messages if message not in self._messages]

    @contextlib.contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except TelemetryError as error:
            self.add(str(error))
            self._result.update(error.result)

    def raise_any(self) -> None:
        if self._messages:
            raise InvalidInput("\n".join(self._messages), faults=self._messages, **self._result)


@dataclass
class Survey:
    """One reading of the host, and the plan that follows from it."""

    found: Mapping[str, Container] = field(default_factory=dict)
    seen: dict[str, Observed] = field(default_factory=dict)
    image: Image | None = None
    steps: list[Step] = field(default_factory=list)
    leftovers: list[Container] = field(default_factory=list)  # init containers of a run that was killed

    @property
    def changes(self) -> bool:
        image_changes = self.image is not None and self.image.action != "none"
        return image_changes or bool(self.leftovers) or any(step.changes for step in self.steps)

    @property
    def has_work(self) -> bool:
        return self.changes or any(step.prove for step in self.steps)


class Deployment:
    """`faults` holds what the caller found wrong while it built the wanted services."""

    def __init__(self, kind: Kind, options: Mapping[str, Any], *, check_mode: bool) -> None:
        self.root = folders.checked_root(options["data_root"])
        self.faults = Faults()
        self._kind = kind
        self._options = options
        self._check_mode = check_mode
        self._wanted: dict[str, Service] = {}
        self._remove: Collection[int] | None = ()
        self._source: ImageSource | None = None
        self._warnings: list[str] = []

    def converge(self, wanted: Sequence[Service], *, remove: Collection[int] | None) -> dict[str, Any]:
        """`remove` holds the ports of the services to remove. None means all of ours that are not wanted."""
        self._wanted = {service.name: service for service in wanted}
        self._remove = remove
        if wanted:
            with self.faults.caught():
                self._source = ImageSource(self._options)
            with self.faults.caught():
                folders.check_writable(self.root)
        engine = self._connect()
        if engine is None:
            return self._without_sdk()

        survey = self._survey(engine)
        if self._check_mode and survey.image and survey.image.action == "pull":
            self._warnings.append(f"{survey.image.name} is not on the host. Check mode does not try to pull it.")
        if self._check_mode or not survey.has_work:
            return self._result(survey, ready=not survey.has_work)
        if survey.image and survey.image.action == "load" and self._source and not self._source.path:
            return {"archive_needed": True}  # the action plugin copies it, and calls again
        with folders.locked(self.root, self._options["timeout"] + self._options["wait_timeout"]):
            return self._apply(engine)

    def _connect(self) -> Engine | None:
        """None when the SDK is missing and is all that stands in the way, and the action plugin may install it."""
        with self.faults.caught():
            try:
                return Engine(self._options["docker_host"], self._options["timeout"])
            except SdkMissing:
                if not self._options["install_packages"]:
                    raise
        self.faults.raise_any()
        return None

    def _without_sdk(self) -> dict[str, Any]:
        if not self._check_mode:
            raise TelemetryError(
                f"The Docker SDK cannot be imported. Install {SDK_PACKAGE}, and check that "
                "ansible_python_interpreter is the distribution's Python.",
                sdk_needed=True,
            )
        image = Image(self._options["image"], None)
        survey = Survey(steps=[plan(service, Observed(), image) for service in self._wanted.values()])
        self._warnings.append(f"{SDK_PACKAGE} would be installed. Until then the plan assumes an empty engine.")
        return {**self._result(survey, ready=False), "changed": True, "packages": [SDK_PACKAGE]}

    def _survey(self, engine: Engine) -> Survey:
        survey = Survey(found=containers.find(engine))
        if self._source:
            with self.faults.caught():
                survey.image = self._source.find(engine)

        def read(service: Service) -> None:
            with self.faults.caught():
                survey.seen[service.name] = seen = self._observe(service, survey.found.get(service.name))
                survey.steps.append(plan(service, seen, survey.image or Image("", None)))

        concurrently(read, self._wanted.values())
        for port in self._other_ports(survey.found):
            with self.faults.caught():
                survey.steps.append(self._plan_other(port, survey.found))
        self.faults.raise_any()
        survey.steps.sort(key=lambda step: step.port)
        names = [init_name(step.name) for step in survey.steps if step.action != "keep"]
        candidates = [survey.found[name] for name in names if name in survey.found]
        survey.leftovers = [container for container in candidates if container.belongs_to(INIT_ROLE, self.root)]
        return survey

    def _observe(self, service: Service, container: Container | None) -> Observed:
        if container and not container.belongs_to(self._kind.role, self.root):
            if root := container.labels.get("data-root"):
                raise InvalidInput(
                    f"{service.name} keeps its data under {root}. Use that data_root, or remove it first."
                )
            raise InvalidInput(f"The container {service.name} is not one of ours. Rename or remove it.")
        answer = service.ask() if container and container.state == "running" else None
        is_up = container is not None and container.state not in ("created", "exited", "dead")
        same_port = container is not None and container.labels.get("port") == str(service.port)
        if not (is_up and same_port) and (answer is None or answer.problem):
            with self.faults.caught():
                _check_port(service)
        return Observed(container, service.folder.read_ini(), service.folder.read_record(), answer)

    def _other_ports(self, found: Mapping[str, Container]) -> list[int]:
        """The ports of the services that are not wanted, and are either named or have left a trace."""
        if not self._kind.per_port:
            return [] if self._wanted else list(self._remove or ())
        ports = set(self._remove or ())
        for container in found.values():
            port = container.labels.get("port", "")
            if port.isdecimal() and container.belongs_to(self._kind.role, self.root):
                ports.add(int(port))
        if self._remove is None:
            stored = folders.numbered_folders(Path(self.root, self._kind.role))
            ports |= {port for port in stored if self._is_purged(port) or init_name(self._kind.name(port)) in found}
        return [port for port in sorted(ports) if self._kind.name(port) not in self._wanted]

    def _is_purged(self, port: int) -> bool:
        return bool(self._options["purge_data"]) and self._kind.folder(self.root, port).is_ours

    def _plan_other(self, port: int, found: Mapping[str, Container]) -> Step:
        name = self._kind.name(port)
        container = found.get(name)
        if container and not container.belongs_to(self._kind.role, self.root):
            warning = f"The container {name} was not deployed under {self.root}, and was left alone."
            return Step(name, port, None, "none", warning=warning)
        remove = self._remove is None or port in self._remove
        purge = remove and self._is_purged(port)
        if purge:
            self._kind.folder(self.root, port).check_purge()
        return plan_unwanted(name, port, container, remove=remove, purge=purge)

    def _apply(self, engine: Engine) -> dict[str, Any]:
        # Another run may have held the lock, and a new image's id is known only once it is there.
        image = self._source.find(engine) if self._source else None
        if self._source and image:
            self._source.provide(engine, image)
        survey = self._survey(engine)
        survey.image = image
        for container in survey.leftovers:
            containers.remove(engine, container.name, container.id)

        failures = _failures(lambda step: self._launch(engine, step, survey), [s for s in survey.steps if s.prove])
        if failures:  # what is to be pruned may be all that still collects
            survey.steps = [_kept(step) if step.action == "remove" else step for step in survey.steps]
        removals = [step for step in survey.steps if step.action == "remove"]
        failures += _failures(lambda step: self._take_away(engine, step, survey), removals)
        result = self._result(survey, ready=not failures)
        if failures:
            raise TelemetryError("\n".join(failures), faults=failures, **result)
        return result

    def _launch(self, engine: Engine, step: Step, survey: Survey) -> None:
        image = survey.image.name if survey.image else self._options["image"]
        limits = {name: self._options[name] for name in ("timeout", "wait_timeout")}
        Launch(engine, self._wanted[step.name], image, **limits).apply(step, survey.seen[step.name])

    def _take_away(self, engine: Engine, step: Step, survey: Survey) -> None:
        if container := survey.found.get(step.name):
            containers.remove(engine, step.name, container.id)
            if step.name in containers.find(engine):
                raise TelemetryError(f"{step.name} is still there after its removal. Check the engine's log.")
        if step.purge:
            self._kind.folder(self.root, step.port).purge()

    def _result(self, survey: Survey, *, ready: bool) -> dict[str, Any]:
        changing = [step for step in survey.steps if step.changes]
        return {
            "changed": survey.changes,
            "ready": ready,
            **self._kind.report(survey.steps),
            "image": survey.image and {"name": survey.image.name, "action": survey.image.action},
            "diff": {
                "before": {step.name: dict(step.before) for step in changing},
                "after": {step.name: dict(step.after) for step in changing},
            },
            "warnings": self._warnings + [step.warning for step in survey.steps if step.warning],
        }


def _failures(work: Callable[[Step], None], steps: Sequence[Step]) -> list[str]:
    """Does all steps at once. One that fails does not stop the others."""

    def attempt(step: Step) -> str | None:
        try:
            work(step)
        except TelemetryError as error:
            return str(error)
        return None

    return [failure for failure in concurrently(attempt, steps) if failure]


def _kept(step: Step) -> Step:
    return Step(step.name, step.port, step.hca, "keep", ["it is pruned only when all listed ones work"])


def _check_port(service: Service) -> None:
    try:
        with socket.socket(socket.AF_INET6 if ":" in service.address else socket.AF_INET) as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((service.address, service.port))
    except PermissionError:  # a low port, which the container's root may use
        return
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InvalidInput(
                f"Port {service.port} is taken by another program. "
                f"Find it with `ss -ltnp sport = :{service.port}` and stop it, or choose another port."
            ) from None
        raise InvalidInput(
            f"Nothing can listen on {service.address}: {error.strerror}. Give an address of this host."
        ) from None
