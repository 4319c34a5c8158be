---
- name: Ask UTM
  ansible.builtin.include_role:
    name: aifabric.telemetry.utm
    tasks_from: verify_evidence
  vars:
    utm_url: "{{ _ufm_telemetry_routed.route.utm_url }}"
    _utm_hand_over: "{{ _health_timeout if _health_waits else [_health_timeout | float, 60] | min }}"
  when: inventory_hostname in _health_askers.utm

- name: Choose what to ask Prometheus about
  aifabric.telemetry.health_plan:
    whole_play: "{{ _health_whole_play is defined }}"
    questions: true
  run_once: true  # noqa: run-once[task]
  register: _health_plan

- name: Ask Prometheus
  ansible.builtin.include_role:
    name: aifabric.telemetry.monitoring
    tasks_from: verify_evidence
  vars:
    _monitoring_question: "{{ _health_plan.questions[inventory_hostname] }}"
    _monitoring_plots: "{{ _monitoring_question.plots if _health_report_dir else {} }}"
    _monitoring_patience: "{{ _monitoring_verify_timeout if _health_waits else 0 }}"
  when: inventory_hostname in _health_askers.prometheus
