---
- name: Put the plugin's image on UFM's active host
  aifabric.telemetry._utm:
    step: stage
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  tags: utm

- name: Put the plugin's image on UFM's standby hosts
  aifabric.telemetry._utm:
    step: stage_on_standby
  loop: "{{ query('aifabric.telemetry._run', 'standby_hosts') }}"
  loop_control:
    loop_var: _utm_standby
  delegate_to: "{{ _utm_standby }}"
  tags: utm
