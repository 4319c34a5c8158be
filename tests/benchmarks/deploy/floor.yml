---
- name: Reach every host
  hosts: ufm_telemetry
  gather_facts: false
  tasks:
    - name: Ping
      ansible.builtin.ping:
