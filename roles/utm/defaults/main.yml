---
# The server.
utm_mode: "{{ hostvars[_utm_source].utm_mode | default('standalone') }}"
utm_image: ""
utm_settings: {}
utm_switch_telemetry_image: ""
utm_adopt: false
utm_server_options: {}

# As a plugin of UFM.
utm_ufm_url: ""
utm_ufm_statistics: false
utm_ufm_standby_hosts: []
utm_plugin_options: {}

# Its members.
utm_members_options: {}
utm_members_forecast: false

# Reaching it.
utm_api_host: "{{ hostvars[_utm_source].utm_api_host | default('') }}"
utm_status_query: "{{ hostvars[_utm_source].utm_status_query | default('') }}"
utm_username: "{{ hostvars[_utm_source].utm_username | default('') }}"
utm_password: ""
utm_token: ""
utm_validate_certs: "{{ hostvars[_utm_source].utm_validate_certs | default(true) }}"
utm_ca_cert: "{{ hostvars[_utm_source].utm_ca_cert | default('') }}"
utm_use_proxy: "{{ hostvars[_utm_source].utm_use_proxy | default(false) }}"
utm_timeout: "{{ hostvars[_utm_source].utm_timeout | default(30) }}"
utm_wait_timeout: "{{ hostvars[_utm_source].utm_wait_timeout | default(300) }}"
