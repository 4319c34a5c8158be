"""From requests and the V-Nets as they are, to writes in an order that never has a moving port in two V-Nets."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Callable, NamedTuple

from ..errors import InvalidInput, listing
from .client import Json
from .names import parse_vf
from .vnet_request import Membership, Request
from .vnets import Attachment, attachments, is_set, labels_of, owner, repeated_members, vlan_of

Selector = Callable[[str], Iterable[str]]  # the ports that carry a label


class Contents(NamedTuple):
    """The part of a V-Net that a task may change. A label's value says whether it is tagged."""

    ports: dict[str, Attachment]
    labels: dict[str, bool]

    @classmethod
    def of(cls, vnet: Json, without_nodes: Collection[str] = ()) -> Contents:
        ports = {port: way for port, way in attachments(vnet).items() if port.partition("@")[2] not in without_nodes}
        return cls(ports, labels_of(vnet))


class Step(NamedTuple):
    """One write. `vnet` is the object as it was planned from."""

    vnet: Json
    before: Contents
    after: Contents


class Move(NamedTuple):
    port: str
    source: str
    target: str


class VnetChange:
    """One V-Net, and what is to become of it. The ports of `recreated` servers will have left it by then."""

    def __init__(self, vnet: Json, selected: Selector, recreated: Collection[str] = ()) -> None:
        self.vnet, self.name, self._selected = vnet, str(vnet["name"]), selected
        self.before, self.after = Contents.of(vnet, recreated), Contents.of(vnet, recreated)
        self.request = Request(self.name, {}, {}, False, False)

    def __str__(self) -> str:
        tenant = owner(self.vnet)
        return f"V-Net {self.name} of tenant {tenant}" if tenant else f"V-Net {self.name}"

    def ask(self, request: Request, faults: list[str]) -> None:
        self.request = request
        ports, labels = self.after
        for label, membership in request.labels.items():
            if membership.present:
                labels[label] = labels.get(label, False) if membership.tagged is None else membership.tagged
                if membership.tagged and not vlan_of(self.vnet):
                    faults.append(f"Label {label} cannot be tagged, as V-Net {self.name} has no VLAN. Give it one.")
            else:
                labels.pop(label, None)
        if request.prune_labels:
            for label in labels.keys() - request.labels.keys():
                del labels[label]
        labelled = self.labelled(self.after)
        for port, membership in request.ports.items():
            if membership.present:
                try:
                    ports[port] = self._attachment(port, membership)
                except InvalidInput as error:
                    faults.append(str(error))
            elif port in labelled:
                faults.append(
                    f"{port} cannot leave V-Net {self.name} while label {labelled[port]} selects it. "
                    "Remove the label from the V-Net or from the server."
                )
            else:
                ports.pop(port, None)
        if request.prune_ports:
            for port in ports.keys() - request.ports.keys() - labelled.keys():
                del ports[port]

    def labelled(self, contents: Contents) -> dict[str, str]:
        return {port: label for label in contents.labels for port in self._selected(label)}

    def claims(self, contents: Contents) -> dict[str, Attachment]:
        """Every port in the V-Net, directly or through a label."""
        vlan = vlan_of(self.vnet)
        by_label = {port: Attachment(vlan, contents.labels[label]) for port, label in self.labelled(contents).items()}
        return {**by_label, **contents.ports}

    def gains(self) -> dict[str, Attachment]:
        """The ports that join, or are attached in a new way."""
        had = self.claims(self.before)
        return {port: way for port, way in self.claims(self.after).items() if had.get(port) != way}

    def _attachment(self, port: str, membership: Membership) -> Attachment:
        own = vlan_of(self.vnet)
        current = self.before.ports.get(port, Attachment(own, False))
        if membership.vlan is None and membership.tagged in (None, current.tagged):
            return current
        where = f"{port} in V-Net {self.name}"
        if own and membership.vlan not in (None, own):
            raise InvalidInput(
                f"{where} cannot have VLAN {membership.vlan}: all its members take {own}. Leave vlan out."
            )
        if not own and membership.tagged != bool(membership.vlan):
            raise InvalidInput(f"{where} needs both vlan and tagged, or neither, since that V-Net has no VLAN itself.")
        return Attachment(own or membership.vlan, bool(membership.tagged))


def resolve_clashes(changes: Mapping[str, VnetChange], move: bool, faults: list[str]) -> None:
    """Take each joining port out of the V-Nets that stand in its way, or say why not. `changes` has every V-Net."""
    holders: dict[str, list[tuple[VnetChange, Attachment]]] = {}
    labelled = {name: change.labelled(change.after) for name, change in changes.items()}
    for change in changes.values():
        for port, way in change.claims(change.after).items():
            holders.setdefault(port, []).append((change, way))
    for taker in changes.values():
        for port, way in taker.gains().items():
            for holder, held in holders[port]:
                clash = holder is not taker and _clash(port, taker, way, holder, held)
                if not clash:
                    continue
                fault = f"{port} would be {clash} V-Nets {' and '.join(sorted((holder.name, taker.name)))}."
                if holder.request.lists(port):
                    faults.append(f"{fault} List it in one, or tag it with different VLANs.")
                elif port in labelled[holder.name]:
                    faults.append(f"{fault} Label {labelled[holder.name][port]} puts it in {holder}: remove that.")
                elif move:
                    holder.after.ports.pop(port, None)
                else:
                    faults.append(f"{fault} If {holder} is meant to lose it, list it there as absent, or set move.")


def _clash(port: str, taker: VnetChange, way: Attachment, holder: VnetChange, held: Attachment) -> str | None:
    if not way.tagged and not held.tagged:
        return "untagged in both"
    if way.vlan == held.vlan:
        return f"on VLAN {way.vlan} in both"
    # A switch port often carries many tenants. A VF is one workload's, so sharing it has to be meant.
    meant = holder.request.lists(port) or (way.tagged and owner(taker.vnet) == owner(holder.vnet))
    if parse_vf(port.partition("@")[0]) and port not in taker.before.ports and not meant:
        return "in both"
    return None


def schedule(changes: Mapping[str, VnetChange]) -> tuple[list[Step], list[Move]]:
    """A V-Net is written after those whose ports it takes. In a swap, one gives up its ports in an extra write."""
    pending = {name: change for name, change in changes.items() if change.before != change.after}
    givers: dict[str, list[tuple[str, bool]]] = {}
    for name, change in pending.items():
        kept = change.claims(change.after)
        for port, way in change.claims(change.before).items():
            if kept.get(port) != way:
                givers.setdefault(port, []).append((name, port not in kept))
    waits: dict[str, set[str]] = {name: set() for name in pending}
    awaited: dict[str, set[str]] = {name: set() for name in pending}
    moves = []
    for name, change in pending.items():
        for port in change.gains():
            for giver, leaves in givers.get(port, []):
                if giver != name:
                    waits[name].add(giver)
                    awaited[giver].add(port)
                    if leaves:
                        moves.append(Move(port, giver, name))

    steps = []
    reached = {name: change.before for name, change in pending.items()}
    while waits:
        ready = [name for name, blockers in waits.items() if not blockers]
        released = ready or [_on_a_cycle(waits)]
        for name in released:
            change = pending[name]
            target = change.after if ready else _after_giving_up(change, awaited[name])
            if target != reached[name]:
                steps.append(Step(change.vnet, reached[name], target))
            reached[name] = target
        done = set(released)
        waits = {name: blockers - done for name, blockers in waits.items() if blockers}
    return steps, sorted(moves)


def _on_a_cycle(waits: Mapping[str, set[str]]) -> str:
    seen: set[str] = set()
    name = min(waits)
    while name not in seen:
        seen.add(name)
        name = min(waits[name])
    return name


def _after_giving_up(change: VnetChange, awaited: set[str]) -> Contents:
    before, after = change.before, change.after
    return Contents(
        {port: way for port, way in before.ports.items() if port not in awaited},
        {label: tagged for label, tagged in before.labels.items() if after.labels.get(label) == tagged},
    )


def why_not_writable(vnet: Json, step: Step, allow_label_pinning: bool) -> list[str]:
    faults = [
        f"V-Net {vnet['name']} is {kind}, and the form of such members is not public. Edit it in Netris."
        for flag, kind in (("l3vpn", "an L3VPN"), ("vlanAware", "VLAN-aware"))
        if is_set(vnet.get(flag))
    ]
    if repeated := repeated_members(vnet):
        faults.append(
            f"V-Net {vnet['name']} has {listing(repeated)} more than once, and a write would keep only one entry. "
            "Edit it in Netris."
        )
    if step.before.labels and step.after.ports and not allow_label_pinning:
        faults.append(
            f"V-Net {vnet['name']} selects ports by label ({', '.join(step.before.labels)}). Writing it may make "
            "those direct members, which outlive the label. Set allow_label_pinning to accept that."
        )
    return faults
