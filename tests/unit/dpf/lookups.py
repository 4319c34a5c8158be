"""Calls the lookup through Ansible's loader, without a playbook."""

from ansible.plugins.loader import lookup_loader


def dpu_targets(*terms, **options):
    return lookup_loader.get("aifabric.telemetry.dpu_targets").run(list(terms), {}, **options)
