---
# Servers of one tenant, each with one DPU that carries all of its North-South traffic.
# The password is in NETRIS_PASSWORD. The servers and the V-Net exist in Netris.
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
              vf_count: 2
              port1: eth9
              port2: eth10
              mgmt_port: eth11
              loopback_address: auto
              asn: auto
        - name: gpu02
          dpus:
            - serial_number: MT2400X00002
              management_address: 198.51.100.12
              vf_count: 2
              port1: eth9
              port2: eth10
              mgmt_port: eth11
              loopback_address: auto
              asn: auto
      netris_dpu_vnets:
        - name: north-south
          ports:
            # To give the host a physical function instead, use the name that Netris lists among the server's interfaces.
            - interfaces: [pf0vf0-dpu1]
              servers: [gpu01, gpu02]
