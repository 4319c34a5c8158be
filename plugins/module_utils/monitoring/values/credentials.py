"""Our Secrets beside the release, which keep credentials out of Helm's values."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass, field
from typing import Callable
from urllib.parse import urlsplit

from ...errors import InvalidInput
from ...kube.client import Json, Kube, dig
from ..objects import SECRETS, Stack
from ..release.helm_errors import ReleaseBusy


def encode(texts: dict[str, str]) -> dict[str, str]:
    return {key: base64.b64encode(text.encode(errors="surrogateescape")).decode() for key, text in texts.items()}


def texts_of(secret: Json | None) -> dict[str, str]:
    return {key: base64.b64decode(data).decode(errors="surrogateescape") for key, data in data_of(secret).items()}


def data_of(secret: Json | None) -> dict[str, str]:
    return dig(secret, "data") or {}


def annotations_of(secret: Json | None) -> dict[str, str]:
    return dig(secret, "metadata", "annotations") or {}


def is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and not re.search(r"[\x00-\x20\x7f{}\"\\]|%(?![0-9a-fA-F]{2})", text)
        )
    except ValueError:
        return False


def require_plain_url(option: str, text: str) -> None:
    """For an address that goes into Helm's values."""
    if not is_url(text) or "@" in urlsplit(text).netloc:
        raise InvalidInput(f"{option} is not an http or https URL without a login in it. Correct it.")


@dataclass(frozen=True)
class SecretPlan:
    """New keys are written before Helm runs. Old ones go only afterwards, since a rollback still needs them."""

    name: str
    seen: Json | None = field(repr=False)
    data: dict[str, str] = field(repr=False)
    interim: dict[str, str] = field(default_factory=dict, repr=False)
    annotations: dict[str, str] = field(default_factory=dict)

    @property
    def writes(self) -> bool:
        return not (
            self.data.items() <= data_of(self.seen).items()
            and self.annotations.items() <= annotations_of(self.seen).items()
        )

    @property
    def surplus(self) -> list[str]:
        return sorted({*data_of(self.seen), *self.interim} - set(self.data))

    def changes(self) -> list[str]:
        if not self.writes and not self.surplus:
            return []
        verb = "create" if self.seen is None else "update" if self.data else "delete"
        return [f"{verb} {SECRETS}/{self.name}"]

    def write(self, kube: Kube, stack: Stack) -> None:
        if not self.writes:
            return
        data = {**self.interim, **self.data}
        metadata = {"name": self.name, "labels": stack.labels, "annotations": self.annotations}

        def attempt() -> None:
            live = kube.get(SECRETS, stack.namespace, self.name)
            if data.items() <= data_of(live).items() and self.annotations.items() <= annotations_of(live).items():
                return  # the write arrived, and its reply was lost
            if data_of(live) != data_of(self.seen):
                raise ReleaseBusy(f"Another run has changed Secret {self.name} meanwhile.")
            if live is None:
                body = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}
                kube.create(SECRETS, stack.namespace, body)
            else:
                version = {"resourceVersion": live["metadata"]["resourceVersion"]}
                kube.patch(SECRETS, stack.namespace, self.name, {"metadata": {**metadata, **version}, "data": data})

        kube.retry_conflicts(attempt, f"Secret {self.name}")

    def prune(self, kube: Kube, stack: Stack) -> None:
        if self.surplus and self.data:
            kube.patch(SECRETS, stack.namespace, self.name, {"data": dict.fromkeys(self.surplus)})
        elif self.surplus:
            kube.delete(SECRETS, stack.namespace, self.name)


def plan_secret(kube: Kube, stack: Stack, name: str, renew: Callable[[dict[str, str]], dict[str, str]]) -> SecretPlan:
    """`renew` turns the present texts into the wanted ones. With none, our Secret of that name is to go."""
    seen = kube.get(SECRETS, stack.namespace, name)
    texts = renew(texts_of(seen) if seen and stack.owns(seen) else {})
    if seen and not stack.owns(seen):
        if texts:
            raise InvalidInput(
                f"Secret {name} in namespace {stack.namespace} was not made by this collection, so it is left alone. "
                "Rename or delete it."
            )
        seen = None
    return SecretPlan(name, seen, encode(texts))
