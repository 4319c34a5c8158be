---
# Pauses or resumes the telemetry instances of this run's hosts: -e telemetry_maintenance=pause, or resume.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_playbook: maintenance

- name: Pause or resume telemetry instances
  hosts: ufm_telemetry
  gather_facts: false
  vars:
    _telemetry_playbook: maintenance
  tasks:
    - name: Pause or resume
      block:
        - name: Tell UTM
          ansible.builtin.import_role:
            name: aifabric.telemetry.ufm_telemetry
            tasks_from: maintenance
            rolespec_validate: false
      always:
        - name: What changed, and where to look
          aifabric.telemetry._playbook:
            step: close
          run_once: true  # noqa: run-once[task]
          tags: always
