---
groups:
  - name: aifabric-alerts-job
    interval: ${evaluation_interval}
    rules:
      # Replicas of a service do not work in step, so uneven load among them is no fault.
      - alert: AifabricPodStraggling
        expr: pod:aifabric_lag:ratio{owner_kind!~"Deployment|ReplicaSet|DaemonSet"} > ${straggler_lag}
        for: ${straggler_for}
        labels:
          severity: warning
        annotations:
          summary: Pod {{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} lags its peers
          description: >-
            Its lag within {{ $labels.owner_kind }} {{ $labels.owner_name }} is {{ $value | humanizePercentage }}.
            Open the Job dashboard and check the pod's ports and GPUs.
          runbook_url: ${runbook_base}/job.md#aifabricpodstraggling
