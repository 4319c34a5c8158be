---
- name: Put the plugin's image on UFM's active host {{ _utm_load_limit }}
  aifabric.telemetry.ufm_plugin:
    state: staged
  module_defaults:
    aifabric.telemetry.ufm_plugin: "{{ _utm_plugin }}"
  delegate_to: "{{ _utm_machine }}"
  register: _utm_staged_on_active

- name: Put the plugin's image on UFM's standby hosts {{ _utm_load_limit }}
  aifabric.telemetry.ufm_plugin:
    state: staged
    url: ""
  module_defaults:
    aifabric.telemetry.ufm_plugin: "{{ _utm_plugin }}"
  delegate_to: "{{ item }}"
  loop: "{{ _utm_ufm_standby_hosts }}"
  register: _utm_staged_on_standby
