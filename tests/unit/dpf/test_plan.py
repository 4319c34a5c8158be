"""Finding DTS and planning its patch, on synthetic objects."""

import copy
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf import objects
from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.finding import NoDts, Workload, relate
from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.plan import Exposure, merged, plan, policy
from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.ports import PortRefused
from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.targets import ServicePort, as_result
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput

PRESENT, ABSENT = Exposure(), Exposure(present=False)


def make(kind, name, spec, **metadata):
    return {"kind": kind, "metadata": {"name": name, "namespace": "dpf", "annotations": {}, **metadata}, "spec": spec}


def port(name, number, protocol="TCP"):
    return {"name": name, "port": number, "protocol": protocol}


def headless(*ports):
    return {"serviceType": "None", "ports": list(ports)}


def configuration(inner=None, effect=True, name="dts"):
    spec = {"upgradePolicy": {} if effect is None else {"applyNodeEffect": effect}}
    return make("DPUServiceConfiguration", name, spec if inner is None else {**spec, "serviceConfiguration": inner})


def generated(owner, name="dts-bcdfg", deployment="a", **spec):
    """The DPUService that DPF makes of a configuration."""
    parents = [{"kind": "DPUDeployment", "name": deployment}]
    version = {objects.VERSION: str(hash(repr(objects.settings(owner))))}
    return make("DPUService", name, {**objects.settings(owner), **spec}, ownerReferences=parents, annotations=version)


def users(owner, *services, template=None):
    return [Workload("a", "dts", owner, template, revisions=list(services) or [generated(owner)])]


other_ports = st.lists(st.integers(1, 9000), unique=True, max_size=3).map(lambda ns: [port(f"p{n}", n) for n in ns])
inner_parts = st.none() | st.fixed_dictionaries(
    {},
    optional={
        "helmChart": st.just({"values": {"theirs": 1}}),
        "configPorts": st.tuples(other_ports, st.sampled_from([[], [port("httpserverport", 9189)]])).map(
            lambda lists: headless(*lists[0], *lists[1])
        ),
    },
)


@given(inner_parts, st.sampled_from([True, False, None]), st.lists(st.sampled_from([PRESENT, ABSENT, 0, 1])))
def test_no_order_of_runs_drains_and_absent_restores_the_object(inner, effect, events):
    """A number is the controller of that deployment looking at the shared configuration."""
    owner = original = configuration(inner, effect)
    services = [generated(owner), generated(owner)]
    for event in [*events, ABSENT, 0, 1, ABSENT]:
        if isinstance(event, int):
            if objects.settings(owner) != services[event]["spec"]:
                assert policy(owner) is False, "DPF would drain"
            services[event] = generated(owner)
        else:
            untouched = copy.deepcopy(owner)
            change = plan(owner, users(owner, services[0]) + users(owner, services[1]), event)
            assert owner == untouched
            owner = change.after if change else owner
            assert objects.dts_port(owner) or not event.present
    assert owner == original


@pytest.mark.parametrize(
    ("values", "number"),
    [
        ({}, 9100),
        ({"prometheus": {"port": 9189}}, 9189),
        ({"general": {"prometheus": "http://0.0.0.0:9189"}}, 9189),
        ({"general": {"prometheus": "http://[::]"}}, 9100),
        ({"prometheus": {"port": 99999}}, 9100),
    ],
)
def test_the_default_number_is_the_charts(values, number):
    owner = configuration({"helmChart": {"values": {"configMapData": values}}})
    assert objects.dts_port(plan(owner, users(owner), PRESENT).after)["port"] == number


def test_only_our_own_port_is_renumbered():
    theirs = configuration({"configPorts": headless(port("httpserverport", 9189))})
    assert plan(theirs, users(theirs), Exposure(port=9200)) is None
    ours = plan(configuration(), users(configuration()), PRESENT).after
    assert objects.dts_port(plan(ours, users(ours), Exposure(port=9200)).after)["port"] == 9200


@pytest.mark.parametrize(
    ("inner", "words"),
    [
        ({"configPorts": {"serviceType": "NodePort", "ports": [port("x", 1)]}}, "serviceType NodePort"),
        ({"configPorts": headless(port("x", 9100))}, "already uses port 9100"),
        ({"configPorts": headless(port("httpserverport", 9100, "UDP"))}, "over UDP"),
        ({"deployInCluster": True}, "deployInCluster"),
        ({"paused": True}, "paused"),
    ],
)
def test_refusals(inner, words):
    with pytest.raises(PortRefused, match=words):
        plan(configuration(inner), users(configuration(inner)), PRESENT)


def test_the_configurations_value_beats_the_templates():
    def switch(value):
        return {"helmChart": {"values": {"exposedPorts": {"ports": {"httpserverport": value}}}}}

    template = make("DPUServiceTemplate", "t", switch(False))
    with pytest.raises(PortRefused, match="DPUServiceTemplate dpf/t"):
        plan(configuration(), users(configuration(), template=template), PRESENT)
    owner = configuration(switch(True))
    assert plan(owner, users(owner, template=template), PRESENT)


def test_a_port_put_on_the_generated_service_by_hand_is_not_dpfs_answer():
    owner = configuration()
    by_hand = generated(owner, configPorts=headless(port("httpserverport", 9100)))
    owner = plan(owner, users(owner, by_hand), PRESENT).after
    assert plan(owner, users(owner, by_hand), PRESENT) is None
    finished = plan(owner, users(owner), PRESENT).after
    assert policy(finished) is True and list(finished["metadata"]["annotations"]) == [objects.ADDED]


def test_a_node_effect_that_was_turned_on_too_soon_is_turned_off_again():
    old = generated(configuration())
    owner = plan(configuration(), users(configuration()), PRESENT).after
    owner = merged(owner, {"spec": {"upgradePolicy": {"applyNodeEffect": True}}})
    assert policy(plan(owner, users(owner, old), PRESENT).after) is False


def test_absent_keeps_ports_that_others_added_later():
    owner = plan(configuration(), users(configuration()), PRESENT).after
    objects.config_ports(owner)["ports"].append(port("later", 1))
    assert objects.config_ports(plan(owner, users(owner), ABSENT).after) == headless(port("later", 1))


def cluster(*deployments, services=()):
    """Each deployment is (name, key, configuration)."""
    template = make("DPUServiceTemplate", "t", {"helmChart": {"source": {"chart": "doca-telemetry"}}})
    return relate(
        "dpf",
        list(services),
        [
            make("DPUDeployment", name, {"services": {key: {"serviceConfiguration": own, "serviceTemplate": "t"}}})
            for name, key, own in deployments
        ],
        [configuration(name=own) for own in {own for _, _, own in deployments}],
        [template],
    )


@pytest.mark.parametrize(
    ("name", "found"), [(None, "abc"), ("dts", "ab"), ("b-conf", "b"), ("tele-bcdfg", "c"), ("tele", "c")]
)
def test_names(name, found):
    deployments = ("a", "dts", "dts"), ("b", "dts", "b-conf"), ("c", "tele", "c-conf")
    services = [generated(configuration(), "tele-bcdfg", "c")]
    assert "".join(workload.deployment for workload in cluster(*deployments, services=services).find(name)) == found


def test_an_unknown_or_ambiguous_name_lists_the_candidates():
    crossed = cluster(("a", "dts", "one"), ("b", "tele", "dts"))
    with pytest.raises(InvalidInput, match=r"DPUDeployment b.*DPUDeployment a"):
        crossed.find("dts")
    with pytest.raises(NoDts, match=r"'typo'.*service dts of DPUDeployment a"):
        crossed.find("typo")


def test_the_pattern_covers_old_and_future_names_and_no_other_service():
    (workload,) = cluster(("a.b", "dts", "dts"), services=[generated(configuration(), "a.b-dts", "a.b")]).find(None)
    names = ["a.b-dts", "dts-mk55x", "axb-dts", "dts", "dts-x-mk55x", "hbn-mk55x"]
    assert [name for name in names if re.fullmatch(workload.name_pattern, name)] == names[:2]


@given(st.lists(st.ip_addresses().map(str), max_size=20))
def test_endpoints_without_host_names_are_dashed_sorted_and_unique_across_slices(addresses):
    one = {"ports": [port("httpserverport", 30342)], "endpoints": [{"addresses": [item]} for item in addresses]}
    other_port = {"ports": [port("x", 1)], "endpoints": [{"addresses": ["192.0.2.1"], "hostname": "x"}]}
    targets = as_result(ServicePort("dts").targets([one, other_port, one]))
    names = [target["dpu_instance"] for target in targets]
    assert names == sorted(names) and sorted(target["address"] for target in targets) == sorted(set(addresses))
    assert all(re.fullmatch("[0-9a-f-]+", name) for name in names)


@pytest.mark.parametrize(
    ("tool", "metadata"),
    [
        ("Argo CD", {"annotations": {"argocd.argoproj.io/tracking-id": "dpf:svc.dpu.nvidia.com/x:dpf/dts"}}),
        ("Argo CD", {"managedFields": [{"manager": "argocd-controller"}]}),
        ("Flux", {"labels": {"kustomize.toolkit.fluxcd.io/name": "dpf"}}),
    ],
)
def test_a_write_whose_revert_by_gitops_would_drain_is_refused(tool, metadata):
    draining, harmless = configuration(), configuration(effect=False)
    for owner in (draining, harmless):
        owner["metadata"].update(metadata)
    with pytest.raises(PortRefused, match=f"{tool} manages .* drain the hosts"):
        plan(draining, users(draining), PRESENT)
    assert plan(harmless, users(harmless), PRESENT).moves_ports
    assert plan(draining, users(draining), Exposure(allow_node_effect=True)).node_effect
