---
# For the role health, which judges the result.
- name: Ask UTM from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  when: _utm_api_host is falsy
  block:
    - name: Read the status
      ansible.builtin.import_tasks: verify_call.yml

- name: Ask UTM from another host
  ansible.builtin.include_tasks:
    file: verify_call.yml
    apply:
      delegate_to: "{{ _utm_api_host }}"
  when: _utm_api_host is truthy
