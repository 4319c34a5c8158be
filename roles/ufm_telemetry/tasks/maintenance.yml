---
# Contacts no host, so it also works for one that is already down.
- name: Require a choice
  ansible.builtin.fail:
    msg: telemetry_maintenance is blank. Choose from pause, resume.
  when: _ufm_telemetry_maintenance == ''
  run_once: true  # noqa: run-once[task]

- name: Work out how UTM knows the instances
  aifabric.telemetry.ufm_telemetry_route:
    instances: "{{ ufm_telemetry_instances }}"
  register: _ufm_telemetry_found

- name: Require a UTM
  ansible.builtin.fail:
    msg: Only UTM can pause an instance, and none is described. Put its host in utm_hosts, or set utm_url.
  when: _ufm_telemetry_route.utm_url == ''

- name: Choose leaders
  ansible.builtin.import_tasks: leaders.yml

- name: Pause or resume the instances
  ansible.builtin.include_tasks: tell_utm.yml
  vars:
    _ufm_telemetry_step: Tell UTM
    _ufm_telemetry_members: >-
      {{ _ufm_telemetry_peers | map(attribute='members') | flatten
      | map('combine', {'state': 'paused' if _ufm_telemetry_maintenance == 'pause' else 'running'}) | list }}
  when: _ufm_telemetry_leads

- name: Require this host's members
  ansible.builtin.import_tasks: require_utm.yml
