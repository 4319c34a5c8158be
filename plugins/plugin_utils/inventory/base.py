"""What our inventory plugins share: a source gives all of its hosts or none, and a failure leaves a mark."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Mapping
from typing import Any, Callable

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable

from ...module_utils.errors import InvalidInput, TelemetryError
from ..options import validated

FAILED = "_telemetry_inventory_failed"
Found = dict[str, Any]


class WholeInventory(BaseInventoryPlugin, Constructable):
    FILE_ENDING: str  # of the names of the plugin's files, before .yml or .yaml
    CONNECTION: Mapping[str, Mapping[str, Any]] = {}  # the options that it shares with modules
    FILE_OPTIONS: tuple[str, ...] = ()  # those of them that are paths

    def populate(self, path: str, settings: Mapping[str, Any], use_cache: bool) -> None:
        """Calls add_host for each host. `settings` is the content of the file at `path`."""
        raise NotImplementedError

    def verify_file(self, path: str) -> bool:
        return super().verify_file(path) and path.endswith((f"{self.FILE_ENDING}.yml", f"{self.FILE_ENDING}.yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        known = set(inventory.hosts)
        try:
            self.populate(path, self._read_config_data(path), cache)
        except (TelemetryError, AnsibleError) as error:
            for name in set(inventory.hosts) - known:
                inventory.remove_host(inventory.hosts[name])
            # Ansible only warns of a source that fails, and runs on the rest. Our playbooks stop at this mark.
            inventory.set_variable("all", FAILED, True)
            raise AnsibleParserError(str(error)) from None

    def set_options(self, task_keys: Any = None, var_options: Any = None, direct: Any = None) -> None:
        """Ansible's own check would quote a secret that YAML read as a list or a mapping."""
        others = {key: value for key, value in (direct or {}).items() if key not in self.CONNECTION}
        super().set_options(task_keys, var_options, others)

    def connection(self, path: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Not by get_option, which ignores a misspelt key, and so would list the environment's cluster instead."""
        given = {key: value for key, value in settings.items() if key in self.CONNECTION or not self.has_option(key)}
        for key, option in self.CONNECTION.items():
            if option.get("no_log") and option["type"] == "str" and isinstance(given.get(key), (bool, list, Mapping)):
                raise InvalidInput(f"{key} is not text. Put it in quotes.")
        for key in self.FILE_OPTIONS:
            if given.get(key) and isinstance(given[key], str):
                given[key] = os.path.join(os.path.dirname(path), os.path.expanduser(given[key]))
        return validated(self.CONNECTION, given, self.FILE_ENDING, "inventory")

    def add_host(self, host: str, groups: Iterable[str], variables: Mapping[str, Any]) -> None:
        """Also applies the options compose, groups and keyed_groups."""
        for group in groups:
            self.inventory.add_host(host, group=self.inventory.add_group(group))
        # The inventory's own set_variable makes a tagged copy of every value, which is dear for a large fleet.
        # Without tags a value is data, never a template.
        added = self.inventory.get_host(host)
        for name, value in variables.items():
            added.set_variable(name, value)
        strict = self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), {**variables, "inventory_hostname": host}, host, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), variables, host, strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, host, strict)


class CachedInventory(WholeInventory, Cacheable):
    def cached(self, path: str, view: Callable[[], str], read: Callable[[], Found], use_cache: bool) -> Found:
        """The result of `read`. `view` tells apart the sources at which the environment can point one file."""
        if not self.get_option("cache"):
            return read()
        key = f"{self.get_cache_key(path)}_{hashlib.sha256(view().encode()).hexdigest()[:16]}"
        found = self.cache.get(key) if use_cache else None
        if found is None:
            found = self.cache[key] = read()
        return found
