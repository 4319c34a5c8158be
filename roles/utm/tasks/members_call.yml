---
- name: Update UTM's members
  aifabric.telemetry.utm_members:
    members: "{{ utm_members }}"
  module_defaults:
    aifabric.telemetry.utm_members: "{{ _utm_api | combine({'wait_timeout': _utm_members_wait}, utm_members_options) }}"
  check_mode: "{{ true if _utm_forecast else omit }}"
  vars:
    _utm_missing: "{{ _utm_may_be_missing and _utm_result.utm_answered is defined }}"
  register: _utm_result
  changed_when:
    - not _utm_forecast
    - _utm_result.changed | default(false) or (_utm_missing and not _utm_only_removing)
  failed_when: _utm_result.failed | default(false) and not _utm_missing

- name: Say that UTM was not there
  ansible.builtin.debug:
    msg: >-
      UTM does not answer at {{ utm_url }}.
      {{ 'If it still exists, start it and run again to take these TIs out.' if _utm_only_removing
      else 'A real run starts it and adds ' ~ utm_members | length ~ ' members.' }}
  when: _utm_result.utm_answered is defined and not _utm_forecast
