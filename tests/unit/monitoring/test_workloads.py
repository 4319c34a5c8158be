import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release import workloads

TAINT = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}


def affinity(key, operator, *values):
    terms = [{"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}]
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
    return {"affinity": {"nodeAffinity": required}}


@pytest.mark.parametrize(
    ("pod", "node", "cause"),
    [
        ({"nodeSelector": {"rack": "4"}}, {}, None),
        ({"nodeSelector": {"rack": "5"}}, {}, "label rack is '4', not '5' (a)"),
        ({"nodeSelector": {"role": ""}}, {}, "no label role="),
        ({}, {"unschedulable": True}, "cordoned"),
        ({"tolerations": [{"operator": "Exists"}]}, {"unschedulable": True, "taints": [TAINT]}, None),
        ({"tolerations": [{"key": "gpu", "value": "yes"}]}, {"taints": [TAINT]}, None),
        ({"tolerations": [{"key": "gpu"}]}, {"taints": [TAINT]}, "taint gpu=yes:NoSchedule"),
        ({"tolerations": [{**TAINT, "effect": "NoExecute"}]}, {"taints": [TAINT]}, "taint gpu"),
        ({}, {"taints": [{**TAINT, "effect": "PreferNoSchedule"}]}, None),
        (affinity("rack", "Gt", "3"), {}, None),
        (affinity("zone", "NotIn", "x"), {}, None),
        (affinity("rack", "DoesNotExist"), {}, "node affinity"),
    ],
)
def test_placement(pod, node, cause):
    job = {"kind": "Job", "metadata": {"name": "hook"}, "spec": {"template": {"spec": pod}}}
    faults = workloads.placement_faults([job], [{"metadata": {"name": "a", "labels": {"rack": "4"}}, "spec": node}])
    assert [cause in fault for fault in faults] == ([True] if cause else [])


@pytest.mark.parametrize(("thanos", "more"), [(None, []), ({}, ["thanos:1"]), ({"image": "x:1"}, ["x:1"])])
def test_images_include_those_that_the_operator_adds(thanos, more):
    arguments = ["--prometheus-config-reloader=reloader:1", "--thanos-default-base-image=thanos:1"]
    pod = {"containers": [{"image": "operator:1", "args": arguments}], "initContainers": [{"image": "init:1"}]}
    objects = [
        {"kind": "Deployment", "spec": {"template": {"spec": pod}}},
        {"kind": "Prometheus", "spec": {"image": "prometheus:1", "thanos": thanos}},
    ]
    assert workloads.images(objects) == ["init:1", "operator:1", "prometheus:1", "reloader:1", *more]
