"""What our inventory plugins share: a source gives all of its hosts or none, and a failure leaves a mark."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Constructable

from ..module_utils.errors import TelemetryError


class WholeInventory(BaseInventoryPlugin, Constructable):
    FILE_ENDING: str  # of the names of the plugin's files, before .yml or .yaml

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
            inventory.set_variable("all", "_telemetry_inventory_failed", True)
            raise AnsibleParserError(str(error)) from None

    def add_host(self, host: str, groups: Iterable[str], variables: Mapping[str, Any]) -> None:
        """Also applies the options compose, groups and keyed_groups."""
        for group in groups:
            self.inventory.add_host(host, group=self.inventory.add_group(group))
        for name, value in variables.items():
            self.inventory.set_variable(host, name, value)
        strict = self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), {**variables, "inventory_hostname": host}, host, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), variables, host, strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, host, strict)
