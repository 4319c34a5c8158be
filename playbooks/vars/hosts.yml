---
_telemetry_retired: "{{ ufm_telemetry_retired_hosts | default(none) | aifabric.telemetry.answer('ufm_telemetry_retired_hosts', 'hosts', []) }}"
_telemetry_runs_tis: "{{ 'ufm_telemetry' in group_names and inventory_hostname | lower not in _telemetry_retired | map('lower') }}"
_telemetry_batches: "{{ ufm_telemetry_upgrade_batch | default(none) | aifabric.telemetry.answer('ufm_telemetry_upgrade_batch', 'batches', [1]) }}"
