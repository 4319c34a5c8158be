"""Reads and merges kubeconfigs by kubectl's rules. No message quotes a value, since any may be a secret."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidInput, listing
from ..libraries import LazyLibrary

yaml = LazyLibrary("yaml")

Json = dict[str, Any]

PATH_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")

# Each field's type. `bytes` is base64, `object` anything, and the key None stands for all keys.
_CLUSTER = {
    **dict.fromkeys(("server", "tls-server-name", "certificate-authority", "proxy-url"), str),
    **dict.fromkeys(("insecure-skip-tls-verify", "disable-compression"), bool),
    "certificate-authority-data": bytes,
    "extensions": [{"name": str, "extension": object}],
}
_EXEC = {
    **dict.fromkeys(("command", "apiVersion", "installHint", "interactiveMode"), str),
    "args": [str],
    "env": [{"name": str, "value": str}],
    "provideClusterInfo": bool,
}
_USER = {
    **dict.fromkeys(("client-certificate", "client-key", "token", "tokenFile", "username", "password"), str),
    **dict.fromkeys(("client-certificate-data", "client-key-data"), bytes),
    **dict.fromkeys(("as", "as-uid"), str),
    "as-groups": [str],
    "as-user-extra": {None: [str]},
    "auth-provider": {"name": str, "config": {None: str}},
    "exec": _EXEC,
}
_CONFIG = {
    **dict.fromkeys(("apiVersion", "kind", "current-context"), str),
    "clusters": [{"name": str, "cluster": _CLUSTER}],
    "users": [{"name": str, "user": _USER}],
    "contexts": [{"name": str, "context": dict.fromkeys(("cluster", "user", "namespace"), str)}],
}
_KINDS = ("cluster", "user", "context")
_TYPE_NAMES = {str: "text (in quotes, if it looks like a number or like true)", bool: "true or false", bytes: "base64"}


@dataclass(frozen=True)
class Document:
    content: Json
    path: str | None = None

    @property
    def is_empty(self) -> bool:
        return not any(self.content.get(key) for key in ("current-context", "clusters", "users", "contexts"))


def read(path: str) -> Document:
    try:
        with open(path, "rb") as stream:
            return document(next(yaml.load_all(stream, _loader()), None), path)
    except OSError as error:
        raise InvalidInput(
            f"The kubeconfig {path} cannot be read: {error.strerror}. Check its path and rights."
        ) from None
    except yaml.YAMLError as error:  # its text quotes the file
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 1}" if mark else ""
        raise InvalidInput(f"The kubeconfig {path} is not valid YAML{where}. Correct it, or fetch it again.") from None


def _loader() -> Any:
    """Go's YAML is a port of libyaml, and leaves dates, 12:30 and = as text."""

    def number(loader: Any, node: Any) -> Any:
        return node.value if ":" in node.value else yaml.SafeLoader.yaml_constructors[node.tag](loader, node)

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in ("timestamp", "value"):
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", loader.construct_yaml_str)
    for tag in ("int", "float"):
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", number)
    return loader


def document(content: Any, path: str | None = None) -> Document:
    """A fault in any entry counts, used or not."""
    label = f"The kubeconfig {path}" if path else "The given kubeconfig"
    try:
        config = _typed(content, _CONFIG, "")
    except TypeError as fault:
        raise InvalidInput(f"{label} does not have a kubeconfig's structure: {fault}. Correct it.") from None
    if (config.get("apiVersion") or "v1", config.get("kind") or "Config") != ("v1", "Config"):
        raise InvalidInput(f"{label} is not of kind Config and apiVersion v1. Correct it, or give another file.")
    for kind in _KINDS:
        names = [item.get("name", "") for item in config.get(f"{kind}s", [])]
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise InvalidInput(f"{label} has a duplicate name among its {kind}s: {listing(twice)}. Keep one.")
    return Document(config, path)


def _typed(value: Any, shape: Any, where: str) -> Any:
    """A copy without nulls and unknown fields."""
    if isinstance(shape, dict):
        if not isinstance(value, (Mapping, type(None))):
            raise TypeError(f"{where.lstrip('.') or 'it'} must be a mapping")
        known = {key: item for key, item in (value or {}).items() if item is not None and {key, None} & shape.keys()}
        return {str(key): _typed(item, shape.get(key) or shape[None], f"{where}.{key}") for key, item in known.items()}
    if isinstance(shape, list):
        if not isinstance(value, (list, tuple)):
            raise TypeError(f"{where.lstrip('.')} must be a list")
        return [_typed(item, shape[0], f"{where}[{index}]") for index, item in enumerate(value)]
    if not (_is_base64(value) if shape is bytes else isinstance(value, shape)):
        raise TypeError(f"{where.lstrip('.')} must be {_TYPE_NAMES[shape]}")
    return value


def _is_base64(value: Any) -> bool:
    try:
        base64.b64decode(re.sub("[\r\n]", "", value), validate=True)
    except (TypeError, ValueError):
        return False
    return True


def select(documents: list[Document], context_name: str | None, label: str) -> tuple[Json, Json, str | None]:
    """A context's cluster and user, and the user's file. Among the documents, the first definition wins whole."""

    def entry(kind: str, name: str | None) -> tuple[Json, str | None]:
        found = [(item, each.path) for each in documents for item in each.content.get(f"{kind}s", [])]
        for item, path in found:
            if item.get("name", "") == (name or ""):
                return anchored(item.get(kind, {}), os.path.dirname(path or "")), path
        lack = f"has no {kind} {name!r}" if name else f"selects no {kind}"
        names = listing(list(dict.fromkeys(item.get("name", "") for item, _ in found)))
        raise InvalidInput(f"{label} {lack} (it has: {names or 'none'}). Correct it, or set context.")

    if all(each.is_empty for each in documents):
        raise InvalidInput(f"{label} is empty, so it selects no context. Fetch it again, or give another.")
    current = next(filter(None, (each.content.get("current-context") for each in documents)), None)
    context, _ = entry("context", context_name or current)
    cluster, _ = entry("cluster", context.get("cluster"))
    try:
        return (cluster, *entry("user", context.get("user")))
    except InvalidInput:
        if context.get("user") and cluster.get("server", "").lower().startswith("https:"):
            raise
        return cluster, {}, None


def anchored(section: Json, folder: str) -> Json:
    """Relative paths in a kubeconfig are relative to its file."""
    paths = {key: os.path.abspath(os.path.join(folder, section[key])) for key in PATH_KEYS if section.get(key)}
    command = section.get("exec", {}).get("command", "")
    if os.sep in command:
        return {
            **section,
            **paths,
            "exec": {**section["exec"], "command": os.path.abspath(os.path.join(folder, command))},
        }
    return {**section, **paths}


def file_or_data(section: Json, key: str) -> bytes:
    """The content of a field that may name a file, or hold it as KEY-data. Empty if it does neither."""
    if not section.get(key):
        return base64.b64decode(section.get(f"{key}-data", ""))
    try:
        with open(section[key], "rb") as stream:
            return stream.read()
    except OSError as error:
        raise InvalidInput(
            f"The Kubernetes {key} file {section[key]} cannot be read: {error.strerror}. Check its path and rights."
        ) from None
