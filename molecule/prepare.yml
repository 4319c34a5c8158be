---
- name: Prepare the lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run the scenario's prepare.py
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ lookup('env', 'MOLECULE_SCENARIO_DIRECTORY') }}/prepare.py"]
      changed_when: true
