"""The real Alertmanager, run on the configuration that its object names."""

import base64
import ipaddress
from urllib.parse import urlsplit

import yaml

from tests.lab.core import DPU_NETWORK
from tests.lab.monitoring.objects import NAMESPACES, key
from tests.lab.monitoring.server import folder

BINARY = "prometheus-alertmanager"
PORT = 9093
ADDRESSES = [f"198.18.254.{n}" for n in range(1, 255)]


def _is_in_lab(url):
    try:
        return ipaddress.ip_address(urlsplit(url).hostname) in ipaddress.ip_network(DPU_NETWORK)
    except ValueError:
        return False


def _is_wanted(config):
    """Tests also name Slack and PagerDuty, which nothing may call."""
    receivers = yaml.safe_load(config).get("receivers", [])
    kinds = {field for receiver in receivers for field in receiver} - {"name"}
    urls = [hook.get("url", "") for receiver in receivers for hook in receiver.get("webhook_configs", [])]
    return kinds == {"webhook_configs"} and all(map(_is_in_lab, urls))


class Alertmanagers:
    """Runs those whose receivers are all webhooks inside the lab. The others only become ready."""

    def __init__(self, lab, api):
        self.lab, self.api = lab, api
        self.running = {}  # by the key of the object: (address, configuration)

    def reconcile(self, objects):
        configs = {key(obj): self._config(obj) for obj in objects}
        for name, (_, config) in list(self.running.items()):
            if configs.get(name) != config:
                self.lab.stop(_process(name))
                del self.running[name]
        for name, config in configs.items():
            if name not in self.running and config and _is_wanted(config):
                self._start(name, config)

    def targets(self, prometheus):
        """Those that a Prometheus sends to. It names their Services, which the chart names like the objects."""
        services = prometheus["spec"].get("alerting", {}).get("alertmanagers", [])
        names = [(service.get("namespace", key(prometheus)[0]), service["name"]) for service in services]
        return [f"{self.running[name][0]}:{PORT}" for name in names if name in self.running]

    def _config(self, obj):
        namespace, name = key(obj)
        secret_name = obj["spec"].get("configSecret") or f"alertmanager-{name}"
        secret = self.api.get(f"{NAMESPACES}/{namespace}/secrets/{secret_name}") or {}
        return base64.b64decode(secret.get("data", {}).get("alertmanager.yaml", ""))

    def _start(self, name, config):
        taken = {address for address, _ in self.running.values()}
        address = next(address for address in ADDRESSES if address not in taken)
        home = folder(self.lab) / _process(name)
        home.mkdir(parents=True, exist_ok=True)
        (home / "alertmanager.yaml").write_bytes(config)
        flags = [
            f"--config.file={home / 'alertmanager.yaml'}",
            f"--storage.path={home / 'data'}",
            f"--web.listen-address={address}:{PORT}",
            "--cluster.listen-address=",
        ]
        self.lab.spawn(_process(name), [BINARY, *flags])
        self.running[name] = (address, config)


def _process(name):
    return "alertmanager.{}.{}".format(*name)
