---
ufm_telemetry_image: ""
ufm_telemetry_sample_rate: 60
ufm_telemetry_settings: {}
ufm_telemetry_ulimits:
  memlock: -1
  stack: 67108864
ufm_telemetry_options: {}
ufm_telemetry_wait_timeout: 300
ufm_telemetry_address: ""
ufm_telemetry_group: ""
ufm_telemetry_local_host: ""
