"""The helm program, versions 3 and 4, run with the task's identity and nothing of the environment's."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..errors import InvalidInput, TelemetryError, TimedOut
from ..kube import MANAGED_BY, Json
from .objects import Stack

OLDEST = (3, 13)  # the first with `get metadata` and release labels
_OUR_LABEL = ",".join(f"{key}={value}" for key, value in MANAGED_BY.items())
_SCRUBBED = ("HELM_", "KUBECONFIG", "KUBERNETES_MASTER")
_REGISTRY_LOGINS = ("HELM_REGISTRY_CONFIG", "HELM_CONFIG_HOME")
_GRACE = 15  # seconds for Helm to record a failure, so that the release is not left pending


class HelmFailed(TelemetryError):
    pass


@dataclass(frozen=True)
class Release:
    chart: str
    version: str
    revision: int
    status: str
    values: Json
    ours: bool


@contextlib.contextmanager
def helm_session(binary: str, kubeconfig: Json, stack: Stack, timeout: float) -> Iterator[Helm]:
    """The kubeconfig, the values and all that Helm caches live in a private folder that ends with the block."""
    program = shutil.which(binary)
    if program is None:
        raise InvalidInput(f"The program {binary} was not found. Install Helm 3 or 4 here, or set helm_binary.")
    with tempfile.TemporaryDirectory(prefix="aifabric-helm-") as folder:
        yield Helm(program, Path(folder), kubeconfig, stack, timeout)


class Helm:
    def __init__(self, program: str, folder: Path, kubeconfig: Json, stack: Stack, timeout: float) -> None:
        self.folder = folder
        self._program = program
        self._stack = stack
        self._timeout = timeout
        self._environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(_SCRUBBED) or k in _REGISTRY_LOGINS},
            "KUBECONFIG": self._write("kubeconfig", kubeconfig),
            "KUBECACHEDIR": str(folder / "kube-cache"),
            "HELM_NAMESPACE": stack.namespace,
            "HELM_CACHE_HOME": str(folder / "cache"),
            "HELM_PLUGINS": str(folder / "plugins"),
            "HELM_REPOSITORY_CONFIG": str(folder / "repositories.yaml"),
        }
        # The environment's proxy is for the chart's repository. Only the kubeconfig's applies to the API server.
        api_server = urlsplit(kubeconfig["clusters"][0]["cluster"]["server"]).hostname
        direct = os.environ.get("NO_PROXY") or os.environ.get("no_proxy")
        self._environment["NO_PROXY"] = ",".join(filter(None, (direct, api_server)))
        self._major = self._check_version()

    def _check_version(self) -> int:
        text = self.run("version", "--short", doing="tell its version", remedy="Check helm_binary.").strip()
        version = tuple(int(number) for number in re.findall(r"\d+", text)[:2])
        if version < OLDEST:
            raise InvalidInput(f"{self._program} is version {text!r}. Install Helm 3.13 or later.")
        return version[0]

    def release(self) -> Release | None:
        name = self._stack.release
        pattern = ("--filter", f"^{name}$", "--deployed", "--failed", "--pending", "--uninstalling", "--superseded")
        if not self._read("list", *pattern):
            return None
        ours = bool(self._read("list", *pattern, "--selector", _OUR_LABEL))
        found = self._read("get", "metadata", name)
        values = self._read("get", "values", name) or {}
        return Release(found["chart"], found["version"], found["revision"], found["status"], values, ours)

    def render(self, chart: Path, values: Json, kube_version: str) -> str:
        return self.run(
            *("template", self._stack.release, str(chart), "--values", self._write("values", values)),
            *("--include-crds", "--skip-tests", f"--kube-version={kube_version}"),
            doing="render the chart",
            remedy="Correct the values or the chart. Nothing has been changed.",
        )

    def deploy(self, chart: Path, values: Json, timeout: float) -> None:
        # Helm 4's server-side apply would stop at fields that the chart's own webhook Job rewrites.
        as_helm_3 = ["--server-side=false"] if self._major >= 4 else []
        self.run(
            *("upgrade", "--install", self._stack.release, str(chart), "--values", self._write("values", values)),
            *("--skip-crds", "--labels", _OUR_LABEL, f"--timeout={timeout:g}s", *as_helm_3),
            doing=f"deploy {self._stack}",
            remedy="Correct that and run again, which upgrades a failed release. A hook Job that never finishes "
            "usually lacks its image, or a node that fits node_selector and tolerations.",
            timeout=timeout + self._timeout,
        )

    def uninstall(self, timeout: float) -> None:
        self.run(
            *("uninstall", self._stack.release, f"--timeout={timeout:g}s"),
            doing=f"uninstall {self._stack}",
            remedy="Correct that and run again.",
            timeout=timeout + self._timeout,
        )

    def run(self, *arguments: str, doing: str, remedy: str, timeout: float | None = None) -> str:
        limit = timeout or self._timeout
        try:
            process = subprocess.Popen(
                [self._program, *arguments],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise InvalidInput(f"{self._program} cannot be run: {error.strerror}. Check helm_binary.") from None
        try:
            output, errors = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            raise TimedOut(f"Helm did not {doing} within {limit:g} s. {remedy}") from None
        finally:
            _stop(process)
        if process.returncode:
            cause = errors[max(errors.find("Error: "), 0) :].strip()  # unedited, so that Ansible finds secrets in it
            raise HelmFailed(f"Helm could not {doing}. {cause.rstrip('.')}. {remedy}")
        return output

    def _read(self, *arguments: str) -> Any:
        remedy = "Check the credentials, and that they may get and list Secrets, where Helm keeps its releases."
        return json.loads(self.run(*arguments, "--output=json", doing=f"read {self._stack}", remedy=remedy))

    def _write(self, name: str, content: Json) -> str:
        path = self.folder / name
        path.touch(mode=0o600)
        path.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")  # YAML has no surrogate pairs
        return str(path)


def _stop(process: subprocess.Popen[str]) -> None:
    if process.poll() is None:
        process.terminate()
        try:
            process.communicate(timeout=_GRACE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
