---
# Every alert here needs a series from a live exporter, so a dead host raises none of them.
groups:
  - name: aifabric-alerts-gpu
    interval: ${evaluation_interval}
    rules:
      # The codes that leptonai/gpud classes as fatal.
      - alert: AifabricGpuXidFatal
        expr: gpu:aifabric_recent_xid:max{xid=~"48|62|63|64|74|79|94|95|119|120|140"}
        labels:
          severity: critical
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} reported fatal XID {{ $labels.xid }}
          description: >-
            Card {{ $labels.gpu_uuid }} has a hardware or firmware fault. Drain the node and reset the card.
          runbook_url: ${runbook_base}/gpu.md#aifabricgpuxidfatal

      # Per node, because a crashing application raises the same code on all of its GPUs.
      - alert: AifabricGpuXid
        expr: count by (node, xid) (gpu:aifabric_recent_xid:max{xid!~"48|62|63|64|74|79|94|95|119|120|140"})
        labels:
          severity: warning
        annotations:
          summary: XID {{ $labels.xid }} on {{ $labels.node }}
          description: >-
            {{ $value }} GPU(s) reported it. Check the application first, then the kernel log.
          runbook_url: ${runbook_base}/gpu.md#aifabricgpuxid

      - alert: AifabricGpuRowRemapFailed
        expr: gpu:aifabric_fault:max{fault="row_remap_failure"}
        labels:
          severity: critical
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} could not remap a memory row
          description: >-
            Card {{ $labels.gpu_uuid }} keeps faulty memory in use. Drain the node and replace the card.
          runbook_url: ${runbook_base}/gpu.md#aifabricgpurowremapfailed

      - alert: AifabricGpuRowRemapPending
        expr: gpu:aifabric_fault:max{fault="row_remap_pending"}
        labels:
          severity: warning
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} needs a reset to remap a memory row
          description: >-
            Reset card {{ $labels.gpu_uuid }} before its next job.
          runbook_url: ${runbook_base}/gpu.md#aifabricgpurowremappending

      - alert: AifabricGpuDoubleBitEcc
        expr: gpu:aifabric_fault:max{fault="double_bit_ecc"}
        labels:
          severity: critical
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.node }} had an uncorrectable memory error
          description: >-
            Card {{ $labels.gpu_uuid }} has not been reset since. Drain the node and reset the card.
          runbook_url: ${runbook_base}/gpu.md#aifabricgpudoublebitecc

      # Per node, because cooling and power belong to the chassis.
      - alert: AifabricGpuSlowdown
        expr: count by (node, fault) (gpu:aifabric_fault:max{fault=~".+_slowdown"})
        for: ${gpu_slowdown_for}
        labels:
          severity: warning
        annotations:
          summary: GPUs of {{ $labels.node }} are held back by {{ $labels.fault }}
          description: >-
            {{ $value }} GPU(s) run at reduced clocks. Check the node's cooling and power supplies.
          runbook_url: ${runbook_base}/gpu.md#aifabricgpuslowdown

      - alert: AifabricGpuLost
        expr: max_over_time(node:aifabric_gpus:count[${gpu_lost_window}]) - node:aifabric_gpus:count > 0
        for: ${gpu_lost_for}
        labels:
          severity: critical
        annotations:
          summary: Node {{ $labels.node }} has lost a GPU
          description: >-
            {{ $value }} GPU(s) stopped reporting while the others go on. Look for XID 79 in the kernel log.
          runbook_url: ${runbook_base}/gpu.md#aifabricgpulost
