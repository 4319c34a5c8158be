import yaml

from ansible_collections.aifabric.telemetry.plugins.module_utils.kube.rights import role_for
from tests.lab.core import ROOT

OBJECTS = [item for path in (ROOT / "rbac").glob("*.yml") for item in yaml.safe_load_all(path.read_text())]
GRANTS = {
    item["metadata"]["name"]: {
        (verb, f"{resource}.{group}".rstrip("."))
        for rule in item["rules"]
        for verb in rule["verbs"]
        for resource in rule["resources"]
        for group in rule["apiGroups"]
    }
    for item in OBJECTS
    if item["kind"] == "ClusterRole"
}
BOUND = {(item["roleRef"]["name"], item["metadata"].get("namespace")) for item in OBJECTS if "roleRef" in item}


def test_a_403_names_a_role_that_grants_the_right():
    for role, namespace in BOUND | {("aifabric-telemetry-monitors", "any")}:
        for verb, resource in GRANTS[role]:
            wildcard = (verb, "*." + resource.partition(".")[2])
            named = role_for(verb, resource, namespace).split(" or ")
            assert any({(verb, resource), wildcard} & GRANTS[name] for name in named), (verb, resource, named)


def test_only_the_installer_reads_secrets():
    readers = {role for role, grants in GRANTS.items() if any(resource == "secrets" for _, resource in grants)}
    bindings = [item for item in OBJECTS if item.get("roleRef", {}).get("name") in readers]
    assert {subject["name"] for item in bindings for subject in item["subjects"]} == {"install"}
