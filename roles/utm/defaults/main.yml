---
# The server.
utm_mode: ""
utm_image: ""
utm_settings: {}
utm_switch_telemetry_image: ""
utm_adopt: false
utm_keep_with_members: false
utm_server_options: {}

# As a plugin of UFM.
utm_ufm_url: ""
utm_ufm_statistics: false
utm_ufm_standby_hosts: []
utm_plugin_options: {}

# Its members.
utm_members_options: {}
utm_members_forecast: false

# Reaching it. Where one of these or utm_mode is unset, that of the host in utm_hosts counts.
utm_api_host: ""
utm_status_query: ""
utm_username: ""
utm_password: ""
utm_token: ""
utm_validate_certs: ""
utm_ca_cert: ""
utm_use_proxy: ""
utm_timeout: ""
utm_wait_timeout: ""
