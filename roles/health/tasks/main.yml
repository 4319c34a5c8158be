---
# Nothing before the last task fails a host, so a dead one can still ask for the others, from the controller.
- name: Choose the hosts that ask UTM and Prometheus
  aifabric.telemetry.health_plan:
    whole_play: "{{ _health_whole_play is defined }}"
  run_once: true  # noqa: run-once[task]
  register: _health_askers

- name: Ask the services
  ansible.builtin.include_tasks: services.yml
  when: inventory_hostname in _health_askers.utm + _health_askers.prometheus

- name: Follow each chain to its end
  aifabric.telemetry.health_report:
    whole_play: "{{ _health_whole_play is defined }}"
    required: "{{ _health_required is defined }}"
    max_age: "{{ _health_max_age }}"
    dest: "{{ _health_report_dir }}"
  run_once: true  # noqa: run-once[task]
  register: _health_report

- name: Hand the result to AWX
  ansible.builtin.set_stats:
    data: "{{ _health_report.stats }}"
    aggregate: false
  run_once: true  # noqa: run-once[task]

- name: Is it the fabric, or the monitoring?
  ansible.builtin.debug:
    msg: "{{ _health_report.summary }}"
  run_once: true  # noqa: run-once[task]

- name: Fail where the monitoring is not healthy
  ansible.builtin.fail:
    msg: "{{ _health_report.failures[inventory_hostname] }}"
  when: inventory_hostname in _health_report.failures
