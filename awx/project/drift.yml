---
# Check mode exits 0 whatever it would change. callback_plugins/planned_changes.py notes each change for the last play.
- name: Plan fabric telemetry
  ansible.builtin.import_playbook: check.yml

- name: Judge the plan
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  run_once: true  # noqa: run-once[play]
  vars:
    _notes: "{{ lookup('ansible.builtin.env', 'AIFABRIC_PLANNED_CHANGES') }}"
    _changes: "{{ lookup('ansible.builtin.file', _notes).splitlines() | unique | sort }}"
  tasks:
    - name: Refuse to judge without the notes
      ansible.builtin.fail:
        msg: Drift is unknown, because no change was noted. Keep the folder callback_plugins beside this playbook.
      when: _notes == ''

    - name: Hand the drift to AWX
      ansible.builtin.set_stats:
        data:
          telemetry_drift:
            count: "{{ _changes | length }}"
            changes: "{{ _changes[:100] }}"
        aggregate: false

    - name: Fail on drift
      ansible.builtin.fail:
        msg: >-
          The fabric differs from the inventory: {{ (_changes[:10] + (['and more'] if _changes[10:] else [])) | join('; ') }}.
          The diffs are above. Launch Fabric rollout, or correct the inventory.
      when: _changes | length > 0
