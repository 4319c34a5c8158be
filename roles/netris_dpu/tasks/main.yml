---
- name: Check Netris, and plan the DPUs and V-Nets
  aifabric.telemetry._netris:
    step: plan
  tags: netris_dpu

- name: Register the DPUs
  aifabric.telemetry._netris:
    step: register
  tags: netris_dpu

- name: Attach the ports, and wait for heartbeats for up to {{ lookup('aifabric.telemetry._setting', 'netris_dpu_wait_timeout') ~ ' s' }}
  aifabric.telemetry._netris:
    step: attach
  tags: netris_dpu

- name: Tell Prometheus each VF's tenant
  aifabric.telemetry._netris:
    step: publish
  tags: netris_dpu
