---
# A failover must find the image of the tag in use.
- name: Give every UFM host the image first
  ansible.builtin.include_tasks: plugin_stage.yml
  when: _utm_ufm_standby_hosts is truthy and _utm_image is truthy

- name: Bring the plugin into service, and wait for UFM to run it for up to {{ _utm_wait_timeout ~ ' s ' ~ _utm_load_limit }}
  aifabric.telemetry.ufm_plugin:
    state: "{{ 'present' if _utm_image or _utm_settings or _utm_switch_telemetry_image else 'verified' }}"
  module_defaults:
    aifabric.telemetry.ufm_plugin: "{{ _utm_plugin }}"
  delegate_to: "{{ _utm_machine }}"
  register: _utm_plugin_ran

- name: Turn on statistics for UFM's own instances, and wait for them for up to {{ _utm_wait_timeout ~ ' s' }}
  aifabric.telemetry.ufm_statistics:
    docker_host: "{{ _utm_plugin.docker_host }}"
    data_root: "{{ _utm_plugin.data_root }}"
    wait_timeout: "{{ _utm_plugin.wait_timeout }}"
    files_dir: "{{ _utm_plugin.files_dir | default(omit) }}"
    container: "{{ _utm_plugin.container | default(omit) }}"
  delegate_to: "{{ _utm_machine }}"
  when: _utm_ufm_statistics
  register: _utm_statistics
