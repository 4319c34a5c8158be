---
# From a block's `always`, this also runs when every host has failed.
- name: What changed, and where to look
  ansible.builtin.debug:
    msg: "{{ query('aifabric.telemetry.run_summary') }}"
  run_once: true  # noqa: run-once[task]
