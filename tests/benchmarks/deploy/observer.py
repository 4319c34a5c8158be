"""The one judge of every way's end state. It uses none of the product's code, and knows no way's names or paths."""

import configparser
import difflib
import json

from tests.lab import observe
from tests.lab.core import LabError, eventually
from tests.lab.inventory import UTM_HOST

INIS = {"ti": "launch_ibdiagnet_config.ini", "utm": "utm_config.ini"}
FLAGS = ("NetworkMode", "UTSMode", "IpcMode", "Privileged", "Devices", "RestartPolicy", "LogConfig")
MANAGED = ("plugin_env_UFM_TELEMETRY_MANAGED_MODE", "plugin_env_CLX_EXPORT_API_SHOW_STATISTICS")


class Observer:
    def __init__(self, site):
        self._site = site
        self._first = None  # the first way that was seen, and its state

    def require_clean(self):
        used = self._site.on_each_host(lambda host: host.containers() or host.docker("images", "--quiet").strip())
        if any(used):
            raise LabError("The lab still has containers or images.")

    def require_deployed(self, way):
        """The site is as asked for, and as the first way left it. Returns each container's id and start time."""
        self._require_data_flow(way)
        hosts = self._site.hosts
        found = [
            (host, container)
            for host, containers in zip(hosts, self._site.on_each_host(lambda host: host.containers()))
            for container in containers.values()
        ]
        described = [_describe(host, container) for host, container in found]
        wanted = [f"{UTM_HOST} utm", *(f"{host} ti {port} {hca} managed" for host, port, hca in self._site.entries)]
        _require_equal(sorted(wanted), sorted(name for name, _ in described), "the hostlist", way)
        self._first = self._first or (way, dict(described))
        _require_equal(self._first[1], dict(described), self._first[0], way)
        return {(container["Id"], container["State"]["StartedAt"]) for _, container in found}

    def _require_data_flow(self, way):
        targets = sorted(f"{host}:{port}" for host, port, _ in self._site.entries)
        try:
            _require_equal(targets, sorted(observe.members()), "the hostlist", f"UTM's members after {way}")
            _require_equal(targets, list(filter(observe.serves, targets)), "the hostlist", f"samples after {way}")
        except OSError as error:
            raise LabError(f"After {way}, UTM or a TI does not answer: {error}") from None
        # A busy lab can make UTM miss one poll.
        eventually(lambda: set(observe.members().values()) == {"Running"}, f"all members to run after {way}", 10)


def _describe(host, container):
    """What the container is for, and all that decides how it behaves."""
    config, mounts = container["HostConfig"], {mount["Destination"]: mount for mount in container["Mounts"]}
    folder = host.path(mounts["/config"]["Source"]) if "/config" in mounts else None
    kind = next((kind for kind, name in INIS.items() if folder and (folder / name).exists()), None)
    if kind is None or not container["State"]["Running"]:
        return f"{host.name} stray {container['Name']}", {}
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str
    parser.read(folder / INIS[kind])
    ini = {section: dict(parser[section]) for section in parser.sections()}
    name = f"{host.name} {kind}"
    if kind == "ti":
        main = ini["ibdiagnet"]
        mode = "managed" if all(main.get(key) == "1" for key in MANAGED) else "unmanaged"
        name += f" {main['plugin_env_PROMETHEUS_ENDPOINT'].rpartition(':')[2]} {main['hca']} {mode}"
    return name, {
        "image": container["Image"],
        "command": [container["Path"], *container["Args"]],
        "mounts": {path: mount["RW"] for path, mount in mounts.items()},
        "capabilities": sorted(each.removeprefix("CAP_") for each in config["CapAdd"] or []),
        "security": sorted(config["SecurityOpt"] or []),
        "ulimits": {each["Name"]: [each["Soft"], each["Hard"]] for each in config["Ulimits"] or []},
        "ini": ini,
        **{flag: config[flag] for flag in FLAGS},
    }


def _require_equal(expected, seen, source, way):
    if expected != seen:
        sides = [json.dumps(side, indent=1, sort_keys=True).splitlines() for side in (expected, seen)]
        lines = list(difflib.unified_diff(*sides, source, way, lineterm=""))
        raise LabError("The end states differ:\n" + "\n".join(lines[:80]))
