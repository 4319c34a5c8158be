"""What the monitoring stack needs: Helm, the chart, and the images that the chart names with our values."""

from __future__ import annotations

import hashlib
import re
import shutil
from pathlib import Path

import requests
import yaml

from plugins.module_utils.kube.client import Json
from plugins.module_utils.monitoring.objects import Stack
from plugins.module_utils.monitoring.release import chart, manifests, workloads
from plugins.module_utils.monitoring.release.helm import helm_session
from plugins.module_utils.monitoring.values import grafana_login
from plugins.module_utils.monitoring.values.chart_values import chart_values
from plugins.module_utils.monitoring.values.settings import Settings
from programs import ROOT, SECONDS, PackagingError

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
HELM_PINS = dict(re.findall(r"ARG (HELM_\w+)=(\S+)", (ROOT / "execution-environment.yml").read_text("utf-8")))
KUBERNETES = "1.31.0"  # for rendering: the chart refuses versions that are too old
_STACK = Stack("kube-prometheus-stack", "kube-prometheus-stack")
_NO_CLUSTER = {"clusters": [{"name": "none", "cluster": {"server": ""}}]}


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def fetch_helm(source: str, machine: str, checksum: str | None, folder: Path) -> None:
    """`source` is an archive, or the URL of a folder with Helm's releases."""
    architecture = ARCHITECTURES[machine]
    if "://" in source:
        archive = folder / f"helm-{HELM_PINS['HELM_VERSION']}-linux-{architecture}.tar.gz"
        try:
            reply = requests.get(f"{source.rstrip('/')}/{archive.name}", timeout=60)
            reply.raise_for_status()
        except requests.RequestException as error:
            raise PackagingError(f"Helm cannot be downloaded: {error}. Give its archive with --helm.") from None
        archive.write_bytes(reply.content)
    elif re.fullmatch(rf"helm-.+-linux-{architecture}\.tar\.gz", Path(source).name):
        archive = Path(shutil.copy(Path(source).expanduser(), folder))
    else:
        raise PackagingError(f"{source} is not named helm-VERSION-linux-{architecture}.tar.gz. Give that release.")
    expected = (checksum or HELM_PINS[f"HELM_SHA256_{architecture.upper()}"]).strip().lower()
    if (found := sha256(archive)) != expected:
        raise PackagingError(
            f"{archive.name} has the SHA-256 {found}, not {expected}. Download it again. For another Helm than "
            f"{HELM_PINS['HELM_VERSION']}, give its published checksum with --helm-sha256."
        )


def read_values(path: Path | None) -> Json:
    try:
        values = yaml.safe_load(path.read_bytes()) if path else None
    except yaml.YAMLError as error:
        raise PackagingError(f"{path} is not YAML: {error}") from None
    if not isinstance(values, (dict, type(None))):
        raise PackagingError(f"{path} is not a mapping. Give the chart's values, as in monitoring_values.")
    if any(str(name).startswith("monitoring_") for name in values or {}):
        raise PackagingError(f"{path} holds Ansible variables. Give only what is under monitoring_values.")
    return values or {}


def fetch_chart(source: chart.Source, values: Json, folder: Path) -> tuple[chart.Chart, Path, list[str]]:
    """With both optional exporters and the shell of a password rotation, so that none needs a second trip."""
    settings = Settings(node_exporter=True, kube_state_metrics=True)
    with helm_session("helm", _NO_CLUSTER, _STACK, SECONDS / 10) as helm:
        fetched = source.fetch(helm)
        if fetched.is_dir():
            raise PackagingError(f"{fetched} is a folder. Give an archive from `helm pull` or `helm package`.")
        found = chart.describe(helm, fetched)
        objects = manifests.parse(helm.render(fetched, chart_values(settings, values, _STACK), KUBERNETES))
        if not manifests.of_kind(objects, "Prometheus"):
            raise PackagingError(f"The chart {found.name} renders no Prometheus. Give kube-prometheus-stack.")
        folder.mkdir()
        archive = folder / f"{found.name}-{found.version}.tgz"
        shutil.copy(fetched, archive)
    return found, archive, sorted({*workloads.images(objects), grafana_login.shell_image(values)})
