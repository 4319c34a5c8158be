---
# Nothing before the last task fails a host.
- name: Follow each chain through UTM and Prometheus
  aifabric.telemetry._health:
    step: ask
    service: "{{ _health_service }}"
  loop: "{{ query('aifabric.telemetry._run', 'health_services') }}"
  loop_control:
    loop_var: _health_service
    label: "{{ _health_service.name }}"
  delegate_to: "{{ _health_service.caller or omit }}"
  run_once: true  # noqa: run-once[task]
  tags: verify

- name: Is it the fabric, or the monitoring?
  aifabric.telemetry._health:
    step: say
  run_once: true  # noqa: run-once[task]
  tags: verify

- name: Fail where the monitoring is not healthy
  aifabric.telemetry._health:
    step: fail
  run_once: "{{ lookup('aifabric.telemetry._run', 'once_unless_unhealthy') }}"  # noqa: run-once[task]
  tags: verify
