---
# All series are synthetic.
rule_files: [../gpu.yml, ../alerts-gpu.yml]
evaluation_interval: 1m
group_eval_order: [aifabric-gpu, aifabric-alerts-gpu]
tests:
  - name: a healthy fleet is silent, also when idle or at its power cap
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x90'
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '0x90'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0x90'
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '4x90'
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '1x30 2x20 16x20 256x20'
      - series: 'DCGM_FI_DEV_ROW_REMAP_FAILURE{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0x90'
      - series: 'DCGM_FI_DEV_ROW_REMAP_PENDING{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0x90'
      - series: 'DCGM_FI_DEV_ECC_DBE_VOL_TOTAL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0x90'
    promql_expr_test:
      - expr: count_over_time(ALERTS[2h])
        eval_time: 90m
        exp_samples: []

  - name: a fatal XID fires, clears though the gauge holds it, and fires for the next code
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x90'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0x19 79x29 48x30'
    alert_rule_test:
      - {alertname: AifabricGpuXidFatal, eval_time: 19m, exp_alerts: []}
      - alertname: AifabricGpuXidFatal
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', severity: 'critical', fault: 'xid', xid: '79'}
            exp_annotations:
              summary: GPU 0 of n1 reported fatal XID 79
              description: Card u has a hardware or firmware fault. Drain the node and reset the card.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuxidfatal
      - {alertname: AifabricGpuXid, eval_time: 20m, exp_alerts: []}
      - alertname: AifabricGpuXidFatal
        eval_time: 34m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', severity: 'critical', fault: 'xid', xid: '79'}
            exp_annotations:
              summary: GPU 0 of n1 reported fatal XID 79
              description: Card u has a hardware or firmware fault. Drain the node and reset the card.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuxidfatal
      - {alertname: AifabricGpuXidFatal, eval_time: 36m, exp_alerts: []}
      - alertname: AifabricGpuXidFatal
        eval_time: 50m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', severity: 'critical', fault: 'xid', xid: '48'}
            exp_annotations:
              summary: GPU 0 of n1 reported fatal XID 48
              description: Card u has a hardware or firmware fault. Drain the node and reset the card.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuxidfatal

  - name: the same XID fires again after a reset
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x90'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '79x19 0x19 79x10'
    alert_rule_test:
      - {alertname: AifabricGpuXidFatal, eval_time: 39m, exp_alerts: []}
      - alertname: AifabricGpuXidFatal
        eval_time: 40m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', severity: 'critical', fault: 'xid', xid: '79'}
            exp_annotations:
              summary: GPU 0 of n1 reported fatal XID 79
              description: Card u has a hardware or firmware fault. Drain the node and reset the card.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuxidfatal

  - name: a held XID is not news after a change of pod or a gap in scraping
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x39 stale _x9 50x40'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u", namespace="ml", pod="a", container="c"}'
        values: '79x19 stale'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u", namespace="ml", pod="b", container="c"}'
        values: '_x20 79x19 stale _x9 79x40'
    promql_expr_test:
      - expr: count_over_time(ALERTS[70m])
        eval_time: 88m
        exp_samples: []
    alert_rule_test:
      - alertname: AifabricGpuXidFatal
        eval_time: 1m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', severity: 'critical', fault: 'xid', xid: '79'}
            exp_annotations:
              summary: GPU 0 of n1 reported fatal XID 79
              description: Card u has a hardware or firmware fault. Drain the node and reset the card.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuxidfatal

  - name: an application's XID warns once for the node and clears
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x90'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0x4 31x40'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u", job="twice"}'
        values: '0x4 31x40'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '0x4 31x40'
    alert_rule_test:
      - alertname: AifabricGpuXid
        eval_time: 5m
        exp_alerts:
          - exp_labels: {node: 'n1', xid: '31', severity: 'warning'}
            exp_annotations:
              summary: XID 31 on n1
              description: 2 GPU(s) reported it. Check the application first, then the kernel log.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuxid
      - {alertname: AifabricGpuXidFatal, eval_time: 5m, exp_alerts: []}
      - {alertname: AifabricGpuXid, eval_time: 21m, exp_alerts: []}

  - name: AifabricGpuRowRemapFailed fires once for all slices of a card and clears
    input_series:
      - series: 'DCGM_FI_DEV_ROW_REMAP_FAILURE{hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="1"}'
        values: '0 1x3 0x3'
      - series: 'DCGM_FI_DEV_ROW_REMAP_FAILURE{hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="2"}'
        values: '0 1x3 0x3'
    alert_rule_test:
      - {alertname: AifabricGpuRowRemapFailed, eval_time: 0m, exp_alerts: []}
      - alertname: AifabricGpuRowRemapFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', fault: 'row_remap_failure', severity: 'critical'}
            exp_annotations:
              summary: GPU 0 of n1 could not remap a memory row
              description: Card u keeps faulty memory in use. Drain the node and replace the card.
              runbook_url: docs/runbooks/gpu.md#aifabricgpurowremapfailed
      - {alertname: AifabricGpuRowRemapFailed, eval_time: 5m, exp_alerts: []}

  - name: AifabricGpuRowRemapPending fires once for all slices of a card and clears
    input_series:
      - series: 'DCGM_FI_DEV_ROW_REMAP_PENDING{hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="1"}'
        values: '0 1x3 0x3'
      - series: 'DCGM_FI_DEV_ROW_REMAP_PENDING{hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="2"}'
        values: '0 1x3 0x3'
    alert_rule_test:
      - {alertname: AifabricGpuRowRemapPending, eval_time: 0m, exp_alerts: []}
      - alertname: AifabricGpuRowRemapPending
        eval_time: 1m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', fault: 'row_remap_pending', severity: 'warning'}
            exp_annotations:
              summary: GPU 0 of n1 needs a reset to remap a memory row
              description: Reset card u before its next job.
              runbook_url: docs/runbooks/gpu.md#aifabricgpurowremappending
      - {alertname: AifabricGpuRowRemapPending, eval_time: 5m, exp_alerts: []}

  - name: AifabricGpuDoubleBitEcc fires once for all slices of a card and clears
    input_series:
      - series: 'DCGM_FI_DEV_ECC_DBE_VOL_TOTAL{hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="1"}'
        values: '0 1x3 0x3'
      - series: 'DCGM_FI_DEV_ECC_DBE_VOL_TOTAL{hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="2"}'
        values: '0 1x3 0x3'
    alert_rule_test:
      - {alertname: AifabricGpuDoubleBitEcc, eval_time: 0m, exp_alerts: []}
      - alertname: AifabricGpuDoubleBitEcc
        eval_time: 1m
        exp_alerts:
          - exp_labels: {node: 'n1', gpu: '0', gpu_uuid: 'u', fault: 'double_bit_ecc', severity: 'critical'}
            exp_annotations:
              summary: GPU 0 of n1 had an uncorrectable memory error
              description: Card u has not been reset since. Drain the node and reset the card.
              runbook_url: docs/runbooks/gpu.md#aifabricgpudoublebitecc
      - {alertname: AifabricGpuDoubleBitEcc, eval_time: 5m, exp_alerts: []}

  - name: a lasting thermal slowdown warns once for the node and clears
    input_series:
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0 36x8 4x3'
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '0 72x8 0x3'
    alert_rule_test:
      - {alertname: AifabricGpuSlowdown, eval_time: 4m, exp_alerts: []}
      - alertname: AifabricGpuSlowdown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {node: 'n1', fault: 'thermal_slowdown', severity: 'warning'}
            exp_annotations:
              summary: GPUs of n1 are held back by thermal_slowdown
              description: 2 GPU(s) run at reduced clocks. Check the node's cooling and power supplies.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuslowdown
      - {alertname: AifabricGpuSlowdown, eval_time: 10m, exp_alerts: []}

  - name: a lasting power_brake slowdown warns once for the node and clears
    input_series:
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0 128x8 4x3'
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '0 136x8 0x3'
    alert_rule_test:
      - {alertname: AifabricGpuSlowdown, eval_time: 4m, exp_alerts: []}
      - alertname: AifabricGpuSlowdown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {node: 'n1', fault: 'power_brake_slowdown', severity: 'warning'}
            exp_annotations:
              summary: GPUs of n1 are held back by power_brake_slowdown
              description: 2 GPU(s) run at reduced clocks. Check the node's cooling and power supplies.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuslowdown
      - {alertname: AifabricGpuSlowdown, eval_time: 10m, exp_alerts: []}

  - name: a lasting hardware slowdown warns once for the node and clears
    input_series:
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0 8x8 4x3'
      - series: 'DCGM_FI_DEV_CLOCK_THROTTLE_REASONS{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '0 12x8 0x3'
    alert_rule_test:
      - {alertname: AifabricGpuSlowdown, eval_time: 4m, exp_alerts: []}
      - alertname: AifabricGpuSlowdown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {node: 'n1', fault: 'hardware_slowdown', severity: 'warning'}
            exp_annotations:
              summary: GPUs of n1 are held back by hardware_slowdown
              description: 2 GPU(s) run at reduced clocks. Check the node's cooling and power supplies.
              runbook_url: docs/runbooks/gpu.md#aifabricgpuslowdown
      - {alertname: AifabricGpuSlowdown, eval_time: 10m, exp_alerts: []}

  - name: a lost GPU fires and clears when it is back
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x90'
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '50x4 stale _x14 50x10'
    alert_rule_test:
      - {alertname: AifabricGpuLost, eval_time: 8m, exp_alerts: []}
      - alertname: AifabricGpuLost
        eval_time: 11m
        exp_alerts:
          - exp_labels: {node: 'n1', severity: 'critical'}
            exp_annotations:
              summary: Node n1 has lost a GPU
              description: 1 GPU(s) stopped reporting while the others go on. Look for XID 79 in the kernel log.
              runbook_url: docs/runbooks/gpu.md#aifabricgpulost
      - {alertname: AifabricGpuLost, eval_time: 21m, exp_alerts: []}

  - name: a dead host raises no GPU alert
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x4 stale'
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '50x4 stale'
    promql_expr_test:
      - expr: count_over_time(ALERTS[2h])
        eval_time: 30m
        exp_samples: []

  - name: fewer MIG slices are no lost GPU
    input_series:
      - series: 'DCGM_FI_DEV_FB_USED{Hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="1"}'
        values: '1x30'
      - series: 'DCGM_FI_DEV_FB_USED{Hostname="n1", gpu="0", UUID="GPU-u", GPU_I_ID="2"}'
        values: '1x4 stale'
    promql_expr_test:
      - expr: count_over_time(ALERTS[2h])
        eval_time: 30m
        exp_samples: []

  - name: a fatal XID is held though another code follows within one evaluation, or the card falls silent
    interval: 30s
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '50x90'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="0", UUID="GPU-u"}'
        values: '0x40 48 45x50'
      - series: 'DCGM_FI_DEV_XID_ERRORS{Hostname="n1", gpu="1", UUID="GPU-v"}'
        values: '0x41 79 stale'
    promql_expr_test:
      - expr: count by (xid) (ALERTS{alertname="AifabricGpuXidFatal"})
        eval_time: 33m
        exp_samples:
          - {labels: '{xid="48"}', value: 1}
          - {labels: '{xid="79"}', value: 1}
      - expr: ALERTS{alertname="AifabricGpuXidFatal"}
        eval_time: 39m
        exp_samples: []
