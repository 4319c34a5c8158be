---
- name: Log in
  ansible.builtin.raw: "true"
  delegate_to: >-
    {{ (ufm_telemetry_local_host | default(none) | aifabric.telemetry.answer('ufm_telemetry_local_host')
    if inventory_hostname in ['localhost', '127.0.0.1'] else '') or inventory_hostname }}
  become: false
  check_mode: false
  changed_when: false
  failed_when: false
  register: _telemetry_contact
