"""Supplies the bring-up package, and what it needs from the distribution, to hosts that lack them."""

from __future__ import annotations

from dataclasses import asdict

from ansible import constants

from ..module_utils.ufm.bringup.package import read_package
from ..plugin_utils.images.action import STATES_WITHOUT_IMAGE, ImageAction, Json
from ..plugin_utils.images.cache import read_once


class ActionModule(ImageAction):
    module_name = "aifabric.telemetry.ufm_telemetry_bringup"

    def _converge(self, arguments: Json) -> Json:
        if arguments.get("state") in STATES_WITHOUT_IMAGE or not arguments.get("package"):
            return self._call(self.module_name, arguments)
        given = arguments["package"]
        if not isinstance(given, str):  # only the host can say which one it needs
            result = self._call(self.module_name, {**arguments, "package_content": {}})
            if "package_for_host" not in result:
                return result
            given = result["package_for_host"]

        path = self._find_archive(given.strip(), "package")
        arguments["package_content"] = read_once(path, constants.DEFAULT_LOCAL_TMP, "package", _describe)
        if self._is_local:
            arguments["package_path"] = path
        result = self._call(self.module_name, arguments)
        if needed := result.get("packages_needed"):
            # Where dnf installs, venv is a part of python3.
            self._install(needed, "What the bring-up package needs", dnf_names={"python3-venv": "python3"})
            result = self._call(self.module_name, arguments)
        if result.get("package_needed"):
            result = self._call(self.module_name, {**arguments, "package_path": self._copy(path, "package")})
        return result


def _describe(path: str) -> Json:
    return asdict(read_package(path))
