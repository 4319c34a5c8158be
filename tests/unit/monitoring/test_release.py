from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import Unreachable
from ansible_collections.aifabric.telemetry.plugins.module_utils.kube.client import MANAGED_BY, Forbidden
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release import crds, driver, history
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release import installer as release
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release.chart import Chart
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release.helm_errors import (
    HelmFailed,
    ReleaseBusy,
    explain,
)

DEPLOYED = history.Revision("c", "1.0.0", 3, "deployed", {"a": 1.0}, MANAGED_BY)
VERSIONS = st.tuples(st.integers(0, 1), st.integers(0, 110), st.integers(0, 2))


@pytest.mark.parametrize(
    ("change", "reasons"),
    [
        ({}, []),
        ({"version": "0.9.0"}, ["chart differs"]),
        ({"labels": {**MANAGED_BY, history.CHART_DIGEST: "same"}}, []),
        ({"labels": {**MANAGED_BY, history.CHART_DIGEST: "other"}}, ["chart differs"]),
        ({"status": "failed"}, ["status is failed"]),
        ({"values": {"a": 1, "b": 2}}, ["values differ"]),
    ],
)
def test_reasons_to_deploy(change, reasons):
    seen = replace(DEPLOYED, **change)
    assert release.reasons_to_deploy(seen, Chart("c", "1.0.0", "same"), {"a": 1}, has_prometheus=True) == reasons


@pytest.mark.parametrize(
    ("statuses", "description", "target"),
    [
        (["pending-install"], "", None),
        (["failed", "failed"], "", None),
        (["superseded", "deployed"], "Rollback to 1", None),
        (["superseded", "deployed", "failed", "pending-upgrade"], "", 2),
        (["superseded", "deployed", "pending-rollback"], "Rollback to 1", 1),
    ],
)
def test_the_revision_to_go_back_to(statuses, description, target):
    revisions = [replace(DEPLOYED, number=n, status=status) for n, status in enumerate(statuses, 1)]
    revisions[-1] = replace(revisions[-1], description=description)
    assert history.fallback(revisions) == target


def test_a_helm_with_a_longer_time_limit_is_given_it():
    assert driver.longest_run(replace(DEPLOYED, labels={history.HELM_TIMEOUT: "3600"}), 10) == 3 * 3600 + 300
    assert driver.longest_run(DEPLOYED, 600) == 35 * 60


def crd(version):
    text = ".".join(map(str, version)) if isinstance(version, tuple) else version
    return {"metadata": {"name": "c", "annotations": text and {"operator.prometheus.io/version": text}}}


@given(VERSIONS, VERSIONS, st.booleans())
def test_crds_only_move_forward_and_only_with_their_operator(live, wanted, own_operator):
    plan = crds.plan([crd(wanted)], {"c": crd(live)}, own_operator=own_operator)
    assert bool(plan.outdated) == bool(plan.changes) == (live < wanted and own_operator)
    assert bool(plan.warnings) == (live < wanted and not own_operator)


@pytest.mark.parametrize(("live", "wanted"), [(None, "0.81.0"), ("0.70.0-rhobs1", "0.81.0"), ("0.70.0", None)])
def test_a_crd_of_unknown_version_is_left_with_a_warning(live, wanted):
    plan = crds.plan([crd(wanted)], {"c": crd(live)}, own_operator=True)
    assert (plan.changes, len(plan.warnings)) == ([], 1)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('Kubernetes cluster unreachable: Get "https://a/version": dial tcp: connect: connection refused', Unreachable),
        ('Patch "https://a/b": http2: server sent GOAWAY and closed the connection', Unreachable),
        ("the server has received too many requests and has asked us to try again later", Unreachable),
        ('failed calling webhook "w": dial tcp: connect: connection refused', HelmFailed),
        ("pre-upgrade hooks failed: timed out waiting for the condition", HelmFailed),
        ("another operation (install/upgrade/rollback) is in progress", ReleaseBusy),
        ('x is forbidden: User "u" cannot get resource "clusterroles" in API group "g" at the cluster', Forbidden),
    ],
)
def test_what_a_failure_means(text, kind):
    assert type(explain(f"Error: {text}\n", "work", "Mend it.")) is kind
