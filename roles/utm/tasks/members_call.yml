---
- name: >-
    {{ "Read UTM's members" if _utm_forecast else "Update UTM's members, and wait for their states for up to %s s" % _utm_members_wait }}
  aifabric.telemetry.utm_members:
    members: "{{ utm_members }}"
  module_defaults:
    aifabric.telemetry.utm_members: "{{ _utm_api | combine({'wait_timeout': _utm_members_wait}, _utm_members_options) }}"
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

# A run may call UTM several times, from several hosts. A restart ends a pause, so a call that changes nothing counts.
- name: Note the members for the closing summary
  ansible.builtin.set_fact:
    _utm_members_seen:
      changed: "{{ _utm_result is changed or _utm_members_seen.changed | default(false) }}"
      url: "{{ utm_url }}"
      removed: "{{ _utm_members_seen.removed | default([]) + _utm_result.removed | default([]) }}"
      statuses: "{{ _utm_result.members | default([]) | map(attribute='status') | list }}"
      at: "{{ now().timestamp() }}"
  when: not _utm_forecast
