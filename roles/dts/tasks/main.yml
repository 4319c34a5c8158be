---
- name: Expose DTS, and wait for DPF for up to {{ lookup('aifabric.telemetry._setting', 'dts_wait_timeout') ~ ' s' }}
  aifabric.telemetry._dts:
    step: expose
  tags: dts

- name: List its DPUs
  ansible.builtin.import_tasks: info.yml
