"""All that surrounds a Helm run: the values, the checks before it, and the Secrets and claims beside the release."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ...errors import InvalidInput, listing
from ...kube.client import Forbidden, Json, Kube, Resource, dig
from ...waiting import wait_for
from ..objects import DEPLOYMENTS, SECRETS, STATEFUL_SETS, Stack
from ..values import grafana_login, receivers, remote_write
from ..values.chart_values import merge, require_global_query
from ..values.credentials import SecretPlan, plan_secret
from ..values.resolved import Site, resolve
from . import stored_data, volumes, workloads
from .stored_data import CLAIMS

NODES = Resource("v1", "nodes")
VOLUMES = Resource("v1", "persistentvolumes")
STORAGE_CLASSES = Resource("storage.k8s.io/v1", "storageclasses")


class Operations:
    """`params` are the module's, and `stored` the release's values.

    Deploy `values`, which follow the live claims and Secrets. Call `check` whenever the chart is rendered. Outside
    check mode, call `before_deploy` once the namespace exists and `after_deploy` at the end, also when Helm has
    nothing to do.
    """

    def __init__(self, kube: Kube, stack: Stack, params: Mapping[str, Any], stored: Json | None) -> None:
        self._kube = kube
        self._stack = stack
        self._params = params
        self._wait_timeout = params["wait_timeout"]
        self._password = grafana_login.PasswordRequest(
            params.get("grafana_password"), params.get("grafana_password_version")
        )
        self._nodes = self._list_if_allowed(NODES)
        self._resolved = resolve(params, stack, Site.read(kube, stack, stored, self._storage, self._nodes or []))
        self._settings, self._asked = self._resolved.settings, self._resolved.values

    @property
    def values(self) -> Json:
        return merge(self._volumes.values, grafana_login.values(self._login, self._asked) if self._login else {})

    @property
    def grafana_secret(self) -> str | None:
        return self._login.name if self._login else None

    @property
    def warnings(self) -> list[str]:
        """Those that hold whether or not the chart is rendered."""
        found = self._resolved.warnings + self._volumes.warnings
        if self._login and self._login.seen is None and self._storage.claims.get("grafana") and not self._password:
            found.append("A Grafana that has run before keeps its password. Set grafana_password_version to reset it.")
        return found

    def check(self, objects: list[Json]) -> list[str]:
        """Refuses rendered objects that could never run, and returns warnings about them."""
        for obj in objects:
            if obj.get("kind") == "Prometheus":
                require_global_query(dig(obj, "spec", "shards"), self._settings)
        nodes = self._nodes
        faults = [] if nodes is None else workloads.placement_faults(objects, nodes)
        faults += self._storage_faults(objects)
        if faults:
            raise InvalidInput(" ".join([*faults, "Nothing has been changed."]))
        unread = {"nodes": nodes, "storageclasses": self._storage.classes}
        warnings = [
            f"This identity may not list {k}, so they were not checked." for k, v in unread.items() if v is None
        ]
        return warnings + self._missing_secrets() + self._unmirrored(objects)

    def plan(self) -> list[str]:
        """The changes outside Helm."""
        growth = [f"grow {CLAIMS}/{name} to {size}" for name, size in self._volumes.grow.items()]
        return [change for secret in self._secrets for change in secret.changes()] + growth

    def before_deploy(self) -> None:
        """The claims grow first, since the values' retention counts on it."""
        namespace, grow = self._stack.namespace, self._volumes.grow
        for name, size in grow.items():
            self._kube.patch(CLAIMS, namespace, name, {"spec": {"resources": {"requests": {"storage": size}}}})

        def grown() -> None:
            for name, size in grow.items():
                volumes.require_grown(self._kube.get(CLAIMS, namespace, name), name, size)

        remedy = "Some storage grows only when its pod restarts. The next run goes on with the size that it finds."
        wait_for(grown, timeout=self._wait_timeout, what="the volumes to grow", remedy=remedy)
        for secret in self._secrets:
            secret.write(self._kube, self._stack)

    def after_deploy(self) -> None:
        login = self._login
        if login and login.surplus and grafana_login.is_rotated(login):
            wait_for(
                lambda: grafana_login.require_restarted(self._grafana_workloads(), login),
                timeout=self._wait_timeout,
                what="Grafana to restart with its new password",
                remedy=f"See its pod's log, and run again. Until then Secret {login.name} also keeps the earlier "
                f"password, as {listing(login.surplus)}.",
            )
        for secret in self._secrets:
            secret.prune(self._kube, self._stack)

    @cached_property
    def _storage(self) -> volumes.Storage:
        claims, templates = stored_data.claims_and_templates(self._kube, self._stack)
        return volumes.Storage(claims, templates, self._list_if_allowed(STORAGE_CLASSES))

    @cached_property
    def _volumes(self) -> volumes.VolumePlan:
        return volumes.plan(self._asked, self._storage)

    @cached_property
    def _secrets(self) -> list[SecretPlan]:
        def alerting(held: dict[str, str]) -> dict[str, str]:
            given = self._params.get("alert_receivers")
            return receivers.refreshed(held) if given is None else receivers.secret_texts(given)

        def logins(held: dict[str, str]) -> dict[str, str]:
            given = self._params.get("remote_write")
            return held if given is None else remote_write.secret_texts(given)

        plans = [
            plan_secret(self._kube, self._stack, stored_data.alerting_secret_name(self._stack), alerting),
            plan_secret(self._kube, self._stack, stored_data.remote_write_secret_name(self._stack), logins),
        ]
        return [self._login, *plans] if self._login else plans

    @cached_property
    def _login(self) -> SecretPlan | None:
        if not stored_data.uses_grafana_secret(self._stack, self._asked):
            if self._password:
                raise InvalidInput(
                    "The values turn Grafana off or give it a login of their own, so its password cannot be set here. "
                    "Remove that from the values, or unset grafana_password and grafana_password_version."
                )
            return None
        name = stored_data.grafana_secret_name(self._stack)
        seen = self._kube.get(SECRETS, self._stack.namespace, name)
        first = stored_data.first_login(
            self._kube, self._stack, self._asked, inherit=seen is None and not self._password
        )
        login = grafana_login.plan(name, seen, self._password, first, has_database="grafana" in self._storage.claims)
        obstacles = grafana_login.obstacles(self._asked["grafana"])
        if obstacles and (self._password or grafana_login.is_rotated(login)):
            raise InvalidInput(
                f"Grafana's password cannot be changed while the values set its {listing(obstacles)}. Remove that."
            )
        return login

    def _grafana_workloads(self) -> list[Json]:
        labels = stored_data.grafana_selector(self._stack)
        namespace = self._stack.namespace
        return self._kube.list(STATEFUL_SETS, namespace, labels) or self._kube.list(DEPLOYMENTS, namespace, labels)

    def _list_if_allowed(self, resource: Resource) -> list[Json] | None:
        try:
            return self._kube.list(resource, None)
        except Forbidden:
            return None

    def _storage_faults(self, objects: list[Json]) -> list[str]:
        classes = self._storage.classes
        if classes is None:
            return []
        bound = [c for claims in self._storage.claims.values() for c in claims if dig(c, "spec", "volumeName")]
        usable = workloads.offered_classes(classes) | {claim["spec"].get("storageClassName") for claim in bound}
        missing = {name: users for name, users in workloads.wanted_classes(objects).items() if name not in usable}
        if missing:  # volumes made by hand need no StorageClass object
            for volume in self._list_if_allowed(VOLUMES) or []:
                if dig(volume, "status", "phase") == "Available":
                    missing.pop(volume["spec"].get("storageClassName"), None)
        return [workloads.storage_fault(name, users, classes) for name, users in missing.items()]

    def _missing_secrets(self) -> list[str]:
        names = {*self._settings.image_pull_secrets, *remote_write.referenced_secrets(self._settings.remote_write)}
        return [
            f"Secret {name} is not in namespace {self._stack.namespace}. Create it, or the stack may not start."
            for name in sorted(names)
            if self._kube.get(SECRETS, self._stack.namespace, name) is None
        ]

    def _unmirrored(self, objects: list[Json]) -> list[str]:
        mirror = dig(self._asked, "global", "imageRegistry")
        others = [image for image in workloads.images(objects) if mirror and not image.startswith(f"{mirror}/")]
        return [f"These images do not come from {mirror}: {listing(others)}. Set them in the values."] if others else []
