---
- name: List the DPUs, and check their SRV records
  aifabric.telemetry._dts:
    step: list_dpus
  delegate_to: "{{ lookup('aifabric.telemetry._setting', 'dts_dns_host') or omit }}"
  tags: dts

- name: Keep the list as dts_targets
  ansible.builtin.set_fact:
    dts_targets: "{{ query('aifabric.telemetry._run', 'dts_targets') }}"
  tags: dts
