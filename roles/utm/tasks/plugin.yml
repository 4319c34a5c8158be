---
# A failover must find the image of the tag in use.
- name: Give every UFM host the image first
  ansible.builtin.include_tasks: plugin_stage.yml
  when: utm_ufm_standby_hosts is truthy and utm_image is truthy

- name: Bring the plugin into service
  aifabric.telemetry.ufm_plugin:
    state: "{{ 'present' if utm_image else 'verified' }}"
  module_defaults:
    aifabric.telemetry.ufm_plugin: "{{ _utm_plugin }}"
  delegate_to: "{{ _utm_machine }}"

- name: Turn on statistics for UFM's own instances
  aifabric.telemetry.ufm_statistics:
    docker_host: "{{ _utm_plugin.docker_host }}"
    data_root: "{{ _utm_plugin.data_root }}"
    wait_timeout: "{{ _utm_plugin.wait_timeout }}"
    files_dir: "{{ _utm_plugin.files_dir | default(omit) }}"
    container: "{{ _utm_plugin.container | default(omit) }}"
  delegate_to: "{{ _utm_machine }}"
  when: utm_ufm_statistics | bool
