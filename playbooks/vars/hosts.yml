---
# Lists arrive as text from -e NAME=a,b and from surveys.
_telemetry_word: '[^][,\s\x22\x27]+'
_telemetry_retired: "{{ ufm_telemetry_retired_hosts | default([], true) | string | regex_findall(_telemetry_word) }}"
_telemetry_runs_tis: "{{ 'ufm_telemetry' in group_names and inventory_hostname | lower not in _telemetry_retired | map('lower') }}"
