---
- name: Call UTM from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  when: _utm_api_host is falsy
  block:
    - name: Update the members
      ansible.builtin.import_tasks: members_call.yml

- name: Call UTM from another host
  ansible.builtin.include_tasks:
    file: members_call.yml
    apply:
      delegate_to: "{{ _utm_api_host }}"
  when: _utm_api_host is truthy
