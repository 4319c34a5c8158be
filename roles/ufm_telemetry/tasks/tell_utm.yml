---
# Runs on a leader. A failure is noted and not raised, so that each host can answer for its own members.
- name: Call UTM
  when: _ufm_telemetry_route.utm_url != ''
  block:
    - name: "{{ _ufm_telemetry_step }}"
      ansible.builtin.include_role:
        name: aifabric.telemetry.utm
        tasks_from: members
        rolespec_validate: false  # the options that have a type are set here
      vars:
        utm_url: "{{ _ufm_telemetry_route.utm_url }}"
        utm_members: "{{ _ufm_telemetry_members | default([]) }}"
        utm_members_options: "{{ _ufm_telemetry_members_options | default({}) }}"
        utm_members_forecast: "{{ _ufm_telemetry_members is undefined }}"
  rescue:
    - name: Note the failure
      ansible.builtin.set_fact:
        _ufm_telemetry_utm_failure:
          msg: "{{ ansible_failed_result.msg }}"
          settled: "{{ ansible_failed_result.settled | default([]) }}"
