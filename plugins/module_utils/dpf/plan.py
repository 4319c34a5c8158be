"""The next write to a configuration or a standalone DPUService. No I/O.

DPF reads applyNodeEffect when it notices a change, not when the change is written. So a change of ports takes two
writes: one that also turns the node effect off and saves the user's value, and one that puts that value back once DPF
has acted. The saved value is on the object, so any later run can make the second write.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..kube.client import Json, dig, name_of
from . import ports
from .finding import Workload
from .objects import (
    ADDED,
    PORT_NAME,
    SAVED_POLICY,
    STALE_VERSIONS,
    VERSION,
    annotation,
    config_ports,
    dts_port,
    gitops_tool,
    is_configuration,
    named_port,
    settings,
    title,
)
from .ports import PortRefused, Ports

_SAVED_VALUES = {"true": True, "false": False, "unset": None}
_NO_EFFECT = "No host is drained."


@dataclass(frozen=True)
class Exposure:
    present: bool = True
    port: int | None = None
    allow_node_effect: bool = False

    def ports_of(self, owner: Json, users: list[Workload]) -> Ports:
        return ports.exposed(owner, users, self.port) if self.present else ports.withdrawn(owner)


@dataclass(frozen=True)
class OwnerPatch:
    owner: Json
    patch: Json
    effect: str = _NO_EFFECT
    node_effect: bool = False

    @property
    def after(self) -> Json:
        return merged(self.owner, self.patch)

    @property
    def moves_ports(self) -> bool:
        return config_ports(self.after) != config_ports(self.owner)


def merged(document: Any, patch: Any) -> Any:
    """What a JSON merge patch (RFC 7386) makes of a document."""
    if not isinstance(patch, dict):
        return patch
    result = dict(document) if isinstance(document, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def policy(owner: Json) -> bool | None:
    return dig(owner, "spec", "upgradePolicy", "applyNodeEffect")


def applies_node_effect(owner: Json) -> bool:
    return is_configuration(owner) and policy(owner) is not False


def is_held(owner: Json) -> bool:
    """Whether the user's applyNodeEffect has yet to be put back."""
    return annotation(owner, SAVED_POLICY) is not None


def why_not_applied(owner: Json, users: list[Workload]) -> str | None:
    """None once every DPUService that DPF generates from the owner shows the owner's DTS port, or its absence."""
    stale = (annotation(owner, STALE_VERSIONS) or "").split(",")
    for workload in users:
        if not workload.current:
            return f"DPF has not generated a DPUService for {workload}."
        for service in workload.current:
            if dts_port(service) != dts_port(owner) or annotation(service, VERSION) in stale:
                return f"DPF has not yet applied {title(owner)} to {title(service)}."
    return None


def plan(owner: Json, users: list[Workload], wanted: Exposure) -> OwnerPatch | None:
    target = wanted.ports_of(owner, users)
    if target.value != config_ports(owner):
        return _move_ports(owner, users, target, wanted)
    change = None
    if is_held(owner) and why_not_applied(owner, users) is None:
        change = release(owner)
    elif is_held(owner) and applies_node_effect(owner) and not wanted.allow_node_effect:
        change = OwnerPatch(owner, _hold(owner))  # someone turned it back on too soon
    if target.added != annotation(owner, ADDED):  # someone else has removed our port
        patch = change.patch if change else {}
        change = OwnerPatch(owner, _joined(patch, _annotations({ADDED: target.added})))
    return change


def release(owner: Json) -> OwnerPatch:
    """Puts the user's applyNodeEffect back. That alone starts no rollout."""
    ours = (SAVED_POLICY, STALE_VERSIONS)
    patch = _annotations({key: None for key in ours if annotation(owner, key) is not None})
    saved = annotation(owner, SAVED_POLICY)
    if saved not in _SAVED_VALUES:
        raise PortRefused(
            f"The annotation {SAVED_POLICY} of {title(owner)} is {saved!r}. "
            "Set it to the applyNodeEffect that you want back: true or false."
        )
    if policy(owner) is False:
        patch["spec"] = {"upgradePolicy": {"applyNodeEffect": _SAVED_VALUES[saved]}}
    return OwnerPatch(owner, patch)


def _move_ports(owner: Json, users: list[Workload], target: Ports, wanted: Exposure) -> OwnerPatch:
    patch = {"spec": _ports_patch(owner, target)}
    if target.added != annotation(owner, ADDED):
        patch = _joined(patch, _annotations({ADDED: target.added}))
    revived = _revived(users, target)
    if revived and not wanted.allow_node_effect:
        raise PortRefused(
            f"DPF is still rolling out DTS, and this change could take it back to the older {title(revived)}, which "
            "applies the node effect whatever applyNodeEffect says. Run again once DPF has removed that revision, "
            "or set allow_node_effect."
        )
    if wanted.allow_node_effect and (applies_node_effect(owner) or revived):
        effects = {f"DPUDeployment {workload.deployment}: {_effect_name(workload)}" for workload in users}
        effect = f"DPF makes a new revision and applies the node effect to every host ({'; '.join(sorted(effects))})."
        return OwnerPatch(owner, patch, effect, node_effect=any(_effect_name(user) != "noEffect" for user in users))
    if applies_node_effect(owner):
        if wanted.present and (tool := gitops_tool(owner)):
            raise PortRefused(
                f"{tool} manages {title(owner)}, and taking our change back would make DPF drain the hosts. Nothing "
                "was written. In that object's source, set upgradePolicy.applyNodeEffect to false, which starts no "
                f"rollout, and add the port {PORT_NAME} to configPorts with serviceType None. Then run again."
            )
        patch = _joined(patch, _hold(owner))
        # A port that was put on a generated DPUService by hand would look like DPF's answer.
        stale = _versions_with(users, named_port(target.value))
        if stale and wanted.present and not is_held(owner):
            patch = _joined(patch, _annotations({STALE_VERSIONS: ",".join(stale)}))
    if annotation(owner, STALE_VERSIONS) is not None and not wanted.present:  # those versions are right again
        patch = _joined(patch, _annotations({STALE_VERSIONS: None}))
    deployments = sorted({workload.deployment for workload in users if workload.deployment})
    shared = f" in the DPUDeployments {', '.join(deployments)}" if len(deployments) > 1 else ""
    return OwnerPatch(owner, patch, f"DTS is updated in place{shared}, and its pods may restart. {_NO_EFFECT}")


def _ports_patch(owner: Json, target: Ports) -> Json:
    if not is_configuration(owner):
        return {"configPorts": target.value}
    all_ours = annotation(owner, ADDED) == "serviceConfiguration" and list(settings(owner)) == ["configPorts"]
    return {"serviceConfiguration": None if all_ours and target.value is None else {"configPorts": target.value}}


def _hold(owner: Json) -> Json:
    saved = "true" if policy(owner) else "unset"
    return {**_annotations({SAVED_POLICY: saved}), "spec": {"upgradePolicy": {"applyNodeEffect": False}}}


def _revived(users: list[Workload], target: Ports) -> Json | None:
    """An older revision that the changed configuration may match. DPF would make it current again."""
    for workload in users:
        charts = [dig(service, "spec", "helmChart", "source") for service in workload.current]
        for old in workload.revisions:
            alike = config_ports(old) == target.value and dig(old, "spec", "helmChart", "source") in charts
            if alike and name_of(old) not in map(name_of, workload.current):
                return old
    return None


def _versions_with(users: list[Workload], port: Json | None) -> list[str]:
    services = [service for workload in users for service in workload.current if dts_port(service) == port]
    return sorted(set(filter(None, (annotation(service, VERSION) for service in services))))


def _effect_name(workload: Workload) -> str:
    kinds = ("noEffect", "taint", "hold", "customLabel", "customAction")
    return next((kind for kind in kinds if dig(workload.node_effect, kind)), "drain")


def _annotations(values: dict[str, str | None]) -> Json:
    return {"metadata": {"annotations": values}}


def _joined(first: Json, second: Json) -> Json:
    """Two patches as one. Unlike `merged`, it keeps the nulls."""
    shared = {key: _joined(first[key], second[key]) for key in first if isinstance(second.get(key), dict)}
    return {**first, **second, **shared}
