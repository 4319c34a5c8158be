---
_health_waits: "{{ health_wait | aifabric.telemetry.answer('health_wait', 'bool', false) }}"
_health_report_dir: "{{ telemetry_report_dir | default(none) | aifabric.telemetry.answer('telemetry_report_dir') }}"
