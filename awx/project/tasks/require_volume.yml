---
# A job's container is deleted with all that it wrote, /runner and /tmp included.
- name: Refuse a folder that ends with the job
  ansible.builtin.fail:
    msg: >-
      {{ _path }} is not on a mounted volume, so its files would be lost when the job ends.
      Mount one in the instance group's pod, or with the setting AWX_ISOLATION_SHOW_PATHS, and name a folder on it.
  vars:
    _given: "{{ _folder | default('', true) | string | trim }}"
    _path: "{{ _given | expanduser | realpath }}"
    _mounts: >-
      {%- set found = [] -%}
      {%- for depth in range(2, _path.split('/') | length + 1) -%}
      {%- set parent = _path.split('/')[:depth] | join('/') -%}
      {{- found.append(parent) or '' if parent is mount else '' -}}
      {%- endfor -%}
      {{ found | reject('match', '/(runner|dev|proc|sys)(/|$)|/(tmp|run)$') | join(' ') }}
  when: _given != '' and _mounts == ''
