---
- name: Run UTM
  ansible.builtin.include_role:
    name: aifabric.telemetry.utm
  when: "'utm_hosts' in group_names"

- name: Run the telemetry instances
  ansible.builtin.include_role:
    name: aifabric.telemetry.ufm_telemetry
  when: "'ufm_telemetry' in group_names"
