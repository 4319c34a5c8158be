---
- name: Check the host and plan its instances
  aifabric.telemetry.ufm_telemetry_survey:
    prune: "{{ _ufm_telemetry_prune }}"
  module_defaults:
    aifabric.telemetry.ufm_telemetry_survey:
      arguments: "{{ _ufm_telemetry_usual }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  register: _ufm_telemetry_found
  # The playbooks import this role for all their hosts, which costs less than to include it for some.
  when: _telemetry_runs_tis | default(true)

- name: Gather the findings of all hosts
  ansible.builtin.set_fact:
    _ufm_telemetry_findings: "{{ _ufm_telemetry_routes | aifabric.telemetry.ti_preflight }}"
  run_once: true  # noqa: run-once[task]
