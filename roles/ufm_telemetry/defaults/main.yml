---
ufm_telemetry_image: ""
ufm_telemetry_bringup_package: ""
ufm_telemetry_sample_rate: ""
ufm_telemetry_settings: {}
ufm_telemetry_managed: ""
ufm_telemetry_dt_receiver: ""
ufm_telemetry_common_data_dir: ""
ufm_telemetry_ulimits: ""
ufm_telemetry_options: {}
ufm_telemetry_wait_timeout: 300
ufm_telemetry_address: ""
ufm_telemetry_group: ""
ufm_telemetry_local_host: ""
ufm_telemetry_prune: false
ufm_telemetry_adopt: false
ufm_telemetry_allow_coverage_loss: false
