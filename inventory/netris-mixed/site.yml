---
# One V-Net with the switch ports of bare-metal servers, and all VFs of a server with a one-port DPU.
# The password is in NETRIS_PASSWORD. The server, the switch and the V-Net exist in Netris.
netris_controllers:
  hosts:
    netris:
      ansible_connection: local
      netris_dpu_url: https://netris.example.com
      netris_dpu_username: automation
      netris_dpu_servers:
        - name: gpu01
          dpus:
            - serial_number: MT2400X00001
              management_address: 198.51.100.11
              vf_count: 4
              port1: eth9
              mgmt_port: eth11
              loopback_address: auto
              asn: auto
      netris_dpu_vnets:
        - name: blue
          ports:
            - swp5@leaf01
            - name: swp6@leaf01
              tagged: true
            - interfaces: "{{ 4 | aifabric.telemetry.netris_vf_names(ports=1) }}"
              servers: [gpu01]
