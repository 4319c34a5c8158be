---
# Synthetic raw series. Each check lists everything that fires, so a second page for one cause fails it.
rule_files: [../fabric.yml, ../alerts-fabric.yml, ../alerts-monitoring.yml]
evaluation_interval: 1m
group_eval_order: [aifabric-fabric, aifabric-alerts-fabric, aifabric-alerts-monitoring]
tests:
  - name: a healthy fleet is silent, with an uncabled port, a little noise and counters below their ceilings
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x50
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_1", port="1"}
        values: 1x50
      - series: node_infiniband_symbol_error_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 65000+1x50
      - series: node_infiniband_link_downed_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 254x50
      - series: node_infiniband_port_errors_received_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0+60x50
      - series: node_infiniband_port_discards_transmitted_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0+600x50
      - series: node_infiniband_local_ack_timeout_errors_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0+30x50
      - series: node_infiniband_rp_cnp_ignored_packets_received_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 7x50
      - series: rdma_rx_vport_rdma_unicast_bytes_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+1000x50
      - series: rdma_rx_pause_total{node_name="gpu01", ifname="mlx5_0", priority="3"}
        values: 0+6000x50
      - series: logical_state{port_guid="0xa1", port_num="1"}
        values: 4x50
      - series: logical_state{port_guid="0xa1", port_num="2"}
        values: 1x50
      - series: Total_Raw_BER{port_guid="0xa1", port_num="1"}
        values: 1e-6x50
      - series: Effective_BER{port_guid="0xa1", port_num="1"}
        values: 1e-13x50
      - series: Symbol_BER{port_guid="0xa1", port_num="1"}
        values: 1e-15x50
      - series: up{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01"}
        values: 1x50
      - series: ib_port_state{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01", hca="mlx5_0"}
        values: 4x50
    promql_expr_test:
      - expr: &firing count by (alertname, node, device) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: a host's dead links are one alert, which lists them
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x4 1x14 4x10
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_1", port="1"}
        values: 4x4 1x14 4x10
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_2", port="1"}
        values: 4x4 1x14 4x10
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_3", port="1"}
        values: 4x4 1x14 4x10
    promql_expr_test:
      - expr: *firing
        eval_time: 7m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="AifabricLinkDown", node="gpu01"}'
            value: 1
      - expr: *firing
        eval_time: 22m
        exp_samples: []
    alert_rule_test:
      - alertname: AifabricLinkDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: "critical", fault: "link_down", node: "gpu01"}
            exp_annotations:
              summary: Link down on gpu01
              description: >-
                These ports were up and are down: mlx5_0/1 mlx5_1/1 mlx5_2/1 mlx5_3/1. Check their cables and the far end.
              runbook_url: docs/runbooks/fabric.md#aifabriclinkdown

  - name: a link stays expected for longer than its rule looks back
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4 1x40
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="AifabricLinkDown", node="gpu01"}'
            value: 1

  - name: DTS drops a dead port's counters
    interval: 1m
    input_series:
      - series: up{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01"}
        values: 1x30
      - series: p0_eth_rx_bytes{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01"}
        values: 0+1x30
      - series: port_rcv_data{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01", hca="mlx5_0"}
        values: 0+1x4 stale _x14 5+1x10
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="AifabricLinkDown", node="gpu01"}'
            value: 1
      - expr: *firing
        eval_time: 22m
        exp_samples: []

  - name: one switch port is named
    interval: 1m
    input_series:
      - series: logical_state{port_guid="0xa1", port_num="1"}
        values: 4x4 1x14 4x10
      - series: logical_state{port_guid="0xa1", port_num="2"}
        values: 4x30
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="AifabricLinkDown", device="a1"}'
            value: 1
      - expr: *firing
        eval_time: 22m
        exp_samples: []
    alert_rule_test:
      - alertname: AifabricLinkDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: "critical", fault: "link_down", exporter: "ti", device: "a1", port: "1"}
            exp_annotations:
              summary: Link down on a1
              description: >-
                These ports were up and are down: a1/1. Check their cables and the far end.
              runbook_url: docs/runbooks/fabric.md#aifabriclinkdown

  - name: a dead host that TIs see from two switches, a minute apart, is one alert
    interval: 1m
    input_series:
      - series: logical_state{port_guid="0xa1", port_num="1"}
        values: 4x4 1x14 4x10
      - series: logical_state{port_guid="0xb2", port_num="1"}
        values: 4x5 1x13 4x10
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="AifabricManyLinksDown"}'
            value: 1
      - expr: *firing
        eval_time: 22m
        exp_samples: []

  - name: a dead switch is one alert, and does not hide a later fault
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu02", node="gpu02", device="mlx5_0", port="1"}
        values: 4x4 1x24 4x5
      - series: node_infiniband_state_id{instance="gpu03", node="gpu03", device="mlx5_0", port="1"}
        values: 4x4 1x24 4x5
      - series: node_infiniband_state_id{instance="gpu04", node="gpu04", device="mlx5_0", port="1"}
        values: 4x4 1x24 4x5
      - series: node_infiniband_state_id{instance="gpu05", node="gpu05", device="mlx5_0", port="1"}
        values: 4x4 1x24 4x5
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x14 1x14 4x5
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="AifabricManyLinksDown"}'
            value: 1
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - labels: '{alertname="AifabricManyLinksDown"}'
            value: 1
          - labels: '{alertname="AifabricLinkDown", node="gpu01"}'
            value: 1
      - expr: *firing
        eval_time: 32m
        exp_samples: []

  - name: three falls in an hour are flapping, and two are not
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x80
      - series: node_infiniband_link_downed_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0x5 1x2 2x2 3x70
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_1", port="1"}
        values: 4x80
      - series: node_infiniband_link_downed_total{instance="gpu01", node="gpu01", device="mlx5_1", port="1"}
        values: 0x5 1x2 2x75
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="AifabricLinkFlapping", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 75m
        exp_samples: []

  - name: constant retraining is flapping
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x50
      - series: node_infiniband_link_error_recovery_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0+10x20 200x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricLinkFlapping", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: symbol errors
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x50
      - series: node_infiniband_symbol_error_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0+5x20 100x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricSymbolErrors", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []
    alert_rule_test:
      - alertname: AifabricSymbolErrors
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: "warning", fault: "symbol_errors", exporter: "node_exporter", port: "1", node: "gpu01", device: "mlx5_0"}
            exp_annotations:
              summary: Symbol errors on mlx5_0/1 of gpu01
              description: >-
                The port counts more than 120 symbol errors an hour. Check its cable and optics.
              runbook_url: docs/runbooks/fabric.md#aifabricsymbolerrors

  - name: one burst of errors is silent
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x50
      - series: node_infiniband_symbol_error_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0x5 5000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: []
      - expr: *firing
        eval_time: 17m
        exp_samples: []

  - name: bit errors after correction
    interval: 1m
    input_series:
      - series: Symbol_BER{port_guid="0xa1", port_num="1"}
        values: 1e-11x20 1e-15x10
      - series: Effective_BER{port_guid="0xb2", port_num="1"}
        values: 1e-7x20 1e-13x10
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricBitErrorRate", device="a1"}'
            value: 1
          - labels: '{alertname="AifabricBitErrorRate", device="b2"}'
            value: 1
      - expr: *firing
        eval_time: 25m
        exp_samples: []

  - name: corrupt packets
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x50
      - series: node_infiniband_port_errors_received_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0+1200x20 24000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricLinkErrors", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: integrity errors
    interval: 1m
    input_series:
      - series: LocalLinkIntegrityErrorsExtended{port_guid="0xa1", port_num="1"}
        values: 0+1x20 20x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricLinkErrors", device="a1"}'
            value: 1
      - expr: *firing
        eval_time: 40m
        exp_samples: []

  - name: a host's counter at its ceiling
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x50
      - series: node_infiniband_symbol_error_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 65535x20 0x20
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricCounterAtCeiling", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: a DPU's counter at its ceiling
    interval: 1m
    input_series:
      - series: up{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01"}
        values: 1x40
      - series: ib_port_state{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01", hca="mlx5_0"}
        values: 4x40
      - series: link_downed{job="dts-metrics", instance="dpu1:1", dpu_instance="dpu1", host_node="gpu01", hca="mlx5_0"}
        values: 255x20 0x20
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricCounterAtCeiling", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: a pause storm
    interval: 1m
    input_series:
      - series: rdma_rx_vport_rdma_unicast_bytes_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+1000x50
      - series: rdma_tx_pause_total{node_name="gpu01", ifname="mlx5_0", priority="3"}
        values: 0+600000x20 12000000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricPauseStorm", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: discards
    interval: 1m
    input_series:
      - series: rdma_rx_vport_rdma_unicast_bytes_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+1000x50
      - series: rdma_rx_discards_total{node_name="gpu01", ifname="mlx5_0", priority="3"}
        values: 0+12000x20 240000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricDiscards", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: acknowledgement time-outs
    interval: 1m
    input_series:
      - series: rdma_rx_vport_rdma_unicast_bytes_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+1000x50
      - series: rdma_local_ack_timeout_err_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+120x20 2400x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricRetransmits", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: adaptive retransmits
    interval: 1m
    input_series:
      - series: rdma_rx_vport_rdma_unicast_bytes_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+1000x50
      - series: rdma_roce_adp_retrans_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+12000x20 240000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricRetransmits", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: ignored congestion notices
    interval: 1m
    input_series:
      - series: rdma_rx_vport_rdma_unicast_bytes_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+1000x50
      - series: rdma_rp_cnp_ignored_total{node_name="gpu01", ifname="mlx5_0"}
        values: 0+1x20 20x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricCongestionIgnored", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: a switch whose ports all retrain is one alert
    interval: 1m
    input_series:
      - series: LinkErrorRecoveryCounterExtended{port_guid="0xa1", port_num="1"}
        values: 0+100x20 2000x30
      - series: LinkErrorRecoveryCounterExtended{port_guid="0xa1", port_num="2"}
        values: 0+100x20 2000x30
      - series: LinkErrorRecoveryCounterExtended{port_guid="0xa1", port_num="3"}
        values: 0+100x20 2000x30
      - series: LinkErrorRecoveryCounterExtended{port_guid="0xa1", port_num="4"}
        values: 0+100x20 2000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricManyPortsUnstable"}'
            value: 1
      - expr: *firing
        eval_time: 40m
        exp_samples: []

  - name: a switch whose ports all discard is one alert
    interval: 1m
    input_series:
      - series: PortXmitDiscardsExtended{port_guid="0xa1", port_num="1"}
        values: 0+120000x20 2400000x30
      - series: PortXmitDiscardsExtended{port_guid="0xa1", port_num="2"}
        values: 0+120000x20 2400000x30
      - series: PortXmitDiscardsExtended{port_guid="0xa1", port_num="3"}
        values: 0+120000x20 2400000x30
      - series: PortXmitDiscardsExtended{port_guid="0xa1", port_num="4"}
        values: 0+120000x20 2400000x30
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 18m
        exp_samples:
          - labels: '{alertname="AifabricManyPortsDegraded"}'
            value: 1
      - expr: *firing
        eval_time: 40m
        exp_samples: []

  - name: bursts of symbol errors that keep coming alert
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x80
      - series: node_infiniband_symbol_error_total{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 0x4 2000x9 4000x9 6000x60
    promql_expr_test:
      - expr: *firing
        eval_time: 24m
        exp_samples: []
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="AifabricSymbolErrors", node="gpu01", device="mlx5_0"}'
            value: 1
      - expr: *firing
        eval_time: 70m
        exp_samples: []

  - name: a flapping cable whose two ends a TI sees is one alert
    interval: 1m
    input_series:
      - series: LinkDownedCounterExtended{port_guid="0xa", port_num="1"}
        values: 5x15 6x1 7x1 8x1 9x30
      - series: LinkDownedCounterExtended{port_guid="0xb", port_num="1"}
        values: 5x15 6x1 7x1 8x1 9x30
    promql_expr_test:
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="AifabricManyPortsUnstable"}'
            value: 1

  - name: a wave that is partly mended stays one alert
    interval: 1m
    input_series:
      - series: node_infiniband_state_id{instance="gpu01", node="gpu01", device="mlx5_0", port="1"}
        values: 4x4 1x9 4x20
      - series: node_infiniband_state_id{instance="gpu02", node="gpu02", device="mlx5_0", port="1"}
        values: 4x4 1x19 4x10
      - series: node_infiniband_state_id{instance="gpu03", node="gpu03", device="mlx5_0", port="1"}
        values: 4x4 1x19 4x10
      - series: node_infiniband_state_id{instance="gpu04", node="gpu04", device="mlx5_0", port="1"}
        values: 4x4 1x19 4x10
    promql_expr_test:
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - labels: '{alertname="AifabricManyLinksDown"}'
            value: 1
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - labels: '{alertname="AifabricManyLinksDown"}'
            value: 1
      - expr: *firing
        eval_time: 27m
        exp_samples: []
