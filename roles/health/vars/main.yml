---
_health_waits: "{{ health_wait | aifabric.telemetry.answer('health_wait', 'bool', false) }}"
_health_report_dir: "{{ telemetry_report_dir | default(none) | aifabric.telemetry.answer('telemetry_report_dir') }}"
_health_max_age: "{{ monitoring_max_age | default(none) | aifabric.telemetry.answer('monitoring_max_age', 'int', 300) }}"
_health_timeout: "{{ monitoring_verify_timeout | default(none) | aifabric.telemetry.answer('monitoring_verify_timeout', 'number', 300) }}"
