---
_common_hostlist_file: "{{ telemetry_hostlist_file | default(none) | aifabric.telemetry.answer('telemetry_hostlist_file') }}"
# Not trimmed, so that a fault's line number is the one that was typed.
_common_hostlist_text: "{{ [telemetry_hostlist_text | default('', true)] | flatten | join('\n') | regex_replace('^\\s+$', '') }}"
_common_has_hostlist: "{{ _common_hostlist_file != '' or _common_hostlist_text != '' }}"
_common_utm_host: "{{ utm_host | default(none) | aifabric.telemetry.answer('utm_host') }}"
_common_utm_image: "{{ utm_image | default(none) | aifabric.telemetry.answer('utm_image', 'raw') }}"
