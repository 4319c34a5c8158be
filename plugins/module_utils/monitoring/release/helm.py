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
from pathlib import Path
from urllib.parse import urlsplit

from ...errors import InvalidInput, TimedOut
from ...kube.client import Json
from ..objects import Stack
from .helm_errors import explain

OLDEST = (3, 13)  # the first with release labels
_SCRUBBED = ("HELM_", "KUBECONFIG", "KUBERNETES_MASTER")
_REGISTRY_LOGINS = ("HELM_REGISTRY_CONFIG", "HELM_CONFIG_HOME")
_GRACE = 15  # seconds for Helm to record a failure, so that the release is not left pending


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
        self.timeout = timeout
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
        # Helm 4's server-side apply would stop at fields that the chart's own webhook Job rewrites.
        self._as_helm_3 = ["--server-side=false"] if self._check_version() >= 4 else []

    def _check_version(self) -> int:
        text = self.run("version", "--short", doing="tell its version", remedy="Check helm_binary.").strip()
        version = tuple(int(number) for number in re.findall(r"\d+", text)[:2])
        if version < OLDEST:
            raise InvalidInput(f"{self._program} is version {text!r}. Install Helm 3.13 or later.")
        return version[0]

    def render(self, chart: Path, values: Json, kube_version: str) -> str:
        return self.run(
            *("template", self._stack.release, str(chart), "--values", self._write("values", values)),
            *("--include-crds", "--skip-tests", f"--kube-version={kube_version}"),
            doing="render the chart",
            remedy="Correct the values or the chart. Nothing has been changed.",
        )

    def history(self, count: int) -> list[Json]:
        entries: list[Json] = json.loads(self._read("history", self._stack.release, f"--max={count}", "--output=json"))
        return entries

    def get(self, part: str, revision: int, *options: str) -> str:
        return self._read("get", part, self._stack.release, f"--revision={revision}", *options)

    def _read(self, *arguments: str) -> str:
        remedy = "Compare its Secrets with `helm history`, and delete one that is damaged."
        return self.run(*arguments, doing=f"read the {self._stack}", remedy=remedy)

    def deploy(self, chart: Path, values: Json, labels: dict[str, str], timeout: float) -> None:
        self._change(
            *("upgrade", "--install", self._stack.release, str(chart), "--values", self._write("values", values)),
            *("--skip-crds", *(f"--labels={key}={value}" for key, value in labels.items()), *self._as_helm_3),
            doing=f"deploy {self._stack}",
            remedy="Correct that and run again. A hook Job that never finishes usually lacks its image, or a node "
            "that fits node_selector and tolerations.",
            timeout=timeout,
        )

    def roll_back(self, revision: int, timeout: float) -> None:
        arguments = ("rollback", self._stack.release, str(revision), *self._as_helm_3)
        self._change(*arguments, doing=f"roll back {self._stack}", timeout=timeout)

    def uninstall(self, timeout: float) -> None:
        # Without --debug, Helm does not say why it could not delete an object.
        self._change("uninstall", self._stack.release, "--debug", doing=f"uninstall {self._stack}", timeout=timeout)

    def _change(self, *arguments: str, doing: str, timeout: float, remedy: str = "Correct that and run again.") -> None:
        self.run(*arguments, f"--timeout={timeout:g}s", doing=doing, remedy=remedy, timeout=timeout + self.timeout)

    def run(self, *arguments: str, doing: str, remedy: str, timeout: float | None = None) -> str:
        limit = timeout or self.timeout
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
            raise explain(errors, doing, remedy)
        return output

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
