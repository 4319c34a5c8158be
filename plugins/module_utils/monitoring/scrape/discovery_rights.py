"""Lets a Prometheus discover targets in a namespace where its ServiceAccount may not."""

from __future__ import annotations

from ...kube.client import SERVICES, Forbidden, Resource, name_of
from ..objects import ROLE_BINDINGS, ROLES, namespace_of
from ..selection import Selection
from ..sync import Key, Live, WantedObject

_PODS = Resource("v1", "pods")
_REVIEWS = Resource("authorization.k8s.io/v1", "localsubjectaccessreviews")
_VERBS = ["get", "list", "watch"]


class Grant:
    """`source` is Endpoints or EndpointSlices. Discovery by either also watches Services and Pods."""

    def __init__(self, selection: Selection, name: str, namespace: str, source: Resource) -> None:
        self._selection = selection
        self._role = Key(ROLES, namespace, name)
        self._resources = [source, SERVICES, _PODS]
        self._home = namespace_of(selection.prometheus)
        self._account = selection.setting("serviceAccountName") or "default"
        self._needed = not self._allowed()

    def wanted(self, live: Live) -> list[WantedObject]:
        """A Role of ours stays, since it may be why the review passes."""
        if not self._needed and self._role not in live:
            return []
        labels, role = self._selection.stack.labels, self._role
        rules = [{"apiGroups": [_group(r)], "resources": [r.plural], "verbs": _VERBS} for r in self._resources]
        binding = {
            "roleRef": {"apiGroup": _group(ROLES), "kind": "Role", "name": role.name},
            "subjects": [{"kind": "ServiceAccount", "name": self._account, "namespace": self._home}],
        }
        by_hand = f"Prometheus needs it to discover targets. An administrator can instead run: {self._commands()}"
        return [
            WantedObject(role, labels, {"rules": rules}, if_forbidden=by_hand),
            WantedObject(Key(ROLE_BINDINGS, role.namespace, role.name), labels, binding, if_forbidden=by_hand),
        ]

    def _allowed(self) -> bool:
        try:
            return all(self._review(resource, verb) for resource in self._resources for verb in ("list", "watch"))
        except Forbidden as error:
            if not self._selection.stack.made(self._selection.prometheus):  # the chart grants it
                self._selection.warnings.append(
                    f"Cannot tell whether Prometheus {name_of(self._selection.prometheus)} may discover targets. "
                    f"{error} If it finds none, run: {self._commands()}"
                )
            return True

    def _review(self, resource: Resource, verb: str) -> bool:
        namespace = self._role.namespace
        action = {"namespace": namespace, "verb": verb, "group": _group(resource), "resource": resource.plural}
        spec = {
            "user": f"system:serviceaccount:{self._home}:{self._account}",
            "groups": ["system:serviceaccounts", f"system:serviceaccounts:{self._home}", "system:authenticated"],
            "resourceAttributes": action,
        }
        review = {"apiVersion": _REVIEWS.api_version, "kind": "LocalSubjectAccessReview", "spec": spec}
        return self._selection.kube.create(_REVIEWS, namespace, review, dry_run=True)["status"]["allowed"]

    def _commands(self) -> str:
        create, name = f"kubectl --namespace {self._role.namespace} create", self._role.name
        return (
            f"`{create} role {name} --verb={','.join(_VERBS)} --resource={','.join(map(str, self._resources))}` and "
            f"`{create} rolebinding {name} --role={name} --serviceaccount={self._home}:{self._account}`."
        )


def _group(resource: Resource) -> str:
    return resource.api_version.rpartition("/")[0]
