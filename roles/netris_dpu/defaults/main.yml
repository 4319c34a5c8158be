---
# meta/argument_specs.yml describes each, and lists those that have no default.
netris_dpu_validate_certs: true
netris_dpu_use_proxy: false
netris_dpu_request_timeout: 60
netris_dpu_servers: []
netris_dpu_port_map_types: {}
netris_dpu_allow_vf_loss: false
netris_dpu_allow_server_recreation: false
netris_dpu_backup_dir: ~/.ansible/netris
netris_dpu_vnets: []
netris_dpu_move: false
netris_dpu_allow_label_pinning: false
netris_dpu_require_heartbeat: true
netris_dpu_wait_timeout: 300
netris_dpu_publish_tenants: true
