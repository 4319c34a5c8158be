---
# From a block's `always`, this also runs when every host has failed.
- name: What changed, and where to look
  ansible.builtin.debug:
    msg: "{{ query('aifabric.telemetry.run_summary', unreachable=_telemetry_all_are_lost | default(false)) }}"
  run_once: true  # noqa: run-once[task]
