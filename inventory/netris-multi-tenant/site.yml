---
# Two tenants share a server, each on VFs of its own. The server and the V-Nets exist in Netris.
# The password is in NETRIS_PASSWORD. For traffic by tenant, add the groups of ../dpf.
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
              vf_count: 8
              port1: eth9
              port2: eth10
              mgmt_port: eth11
              loopback_address: auto
              asn: auto
      # To give a VF to the other tenant, add it to that list, and here write it as {name: ..., state: absent}.
      netris_dpu_vnets:
        - name: blue
          ports: [pf0vf0-dpu1@gpu01, pf1vf0-dpu1@gpu01]
        - name: red
          ports: [pf0vf1-dpu1@gpu01, pf1vf1-dpu1@gpu01]
