---
- name: Update UTM's members
  aifabric.telemetry.utm_members:
    members: "{{ utm_members }}"
    wait_timeout: "{{ [utm_wait_timeout | float, 10] | min if _utm_may_be_missing else utm_wait_timeout }}"
  module_defaults:
    group/aifabric.telemetry.utm: "{{ _utm_api }}"
  vars:
    _utm_missing: "{{ _utm_may_be_missing and _utm_result.utm_answered is defined }}"
  register: _utm_result
  changed_when: _utm_result.changed | default(false) or (_utm_missing and not _utm_only_removing)
  failed_when: _utm_result.failed | default(false) and not _utm_missing

- name: Say that UTM was not there
  ansible.builtin.debug:
    msg: >-
      UTM does not answer at {{ utm_url }}.
      {{ 'If it still exists, start it and run again to take these TIs out.' if _utm_only_removing
      else 'A real run starts it and adds ' ~ utm_members | length ~ ' members.' }}
  when: _utm_result.utm_answered is defined
