---
- name: List the DPUs that DTS runs on
  ansible.builtin.include_role:
    name: aifabric.telemetry.dts
    tasks_from: info
  when: "'dpf_clusters' in group_names"

- name: Refuse to call a cluster without DPU targets healthy
  ansible.builtin.fail:
    msg: >-
      DTS is exposed on no DPU of {{ inventory_hostname }}. Run aifabric.telemetry.dpu_monitoring; if that changes
      nothing, check with `kubectl get dpus` that DPF has provisioned the DPUs.
  when: "'dpf_clusters' in group_names and dts_targets | length == 0"

- name: Ask Prometheus for the DPUs' samples
  ansible.builtin.include_role:
    name: aifabric.telemetry.monitoring
    tasks_from: verify
  vars:
    monitoring_expected_dpus: "{{ dts_targets | default([]) | map(attribute='dpu_instance') | list }}"
  when: >-
    (groups['monitoring_clusters'] | default([]) or monitoring_cluster | default('') or monitoring_kubeconfig | default('')
    or monitoring_auth | default({}) or monitoring_prometheus_url | default('')) is truthy
