---
# A collector is a DPU's DTS or a TI. Faults are gathered by host, and a host has only its gravest one. Hosts whose
# fault began together form a wave, which alerts once.
groups:
  - name: aifabric-alerts-monitoring
    interval: ${evaluation_interval}
    rules:
      # A DPU has a target for each DPF revision during a rollout, and one that answers is enough. A DPU whose host is
      # unknown stands for it. A host's own exporters are known by their ports, and to be down only in a job of ours.
      - record: collector:aifabric_up:max
        expr: |
          max by (exporter, collector, node) (
            label_replace(label_replace(label_replace(label_replace(
              up{job="dts-metrics"},
              "exporter", "dts", "", ""),
              "collector", "$1", "dpu_instance", "(.+)"),
              "node", "$1", "dpu_instance", "(.+)"),
              "node", "$1", "host_node", "(.+)")
            or label_replace(label_replace(label_replace(label_replace(
              up{job="ufm-telemetry"},
              "exporter", "ti", "", ""),
              "collector", "$1", "instance", "(.+)"),
              "node", "$1", "instance", "(.+):[0-9]+"),
              "node", "$1", "ti_host", "(.+)")
            or label_replace(label_replace(
              group by (node) (port:aifabric_capacity_bytes:max{exporter=~"node_exporter|spiderpool"})
              or group by (node) (port:aifabric_link_up:max{exporter=~"node_exporter|spiderpool"})
              or (
                max by (node) (up{job=~"aifabric-node-exporter|aifabric-spiderpool"}) == 0
                and on (node) last_over_time(collector:aifabric_up:max{exporter="host"}[15m])
              ),
              "exporter", "host", "", ""),
              "collector", "$1", "node", "(.+)")
          )

      # Collectors send their own timestamps. One counter of each counter set stands for the rest.
      - record: collector:aifabric_sample_age_seconds:min
        expr: |
          time() - max by (exporter, collector) (
            label_replace(label_replace(
              max by (dpu_instance) (timestamp(p0_eth_rx_bytes{job="dts-metrics"}))
              or max by (dpu_instance) (timestamp(ib_port_state{job="dts-metrics"}))
              or max by (dpu_instance) (timestamp(port_rcv_data{job="dts-metrics"})),
              "exporter", "dts", "", ""),
              "collector", "$1", "dpu_instance", "(.+)")
            or label_replace(label_replace(
              max by (instance) (timestamp(PortXmitDataExtended{job="ufm-telemetry"}))
              or max by (instance) (timestamp(logical_state{job="ufm-telemetry"})),
              "exporter", "ti", "", ""),
              "collector", "$1", "instance", "(.+)")
          )

      - record: collector:aifabric_fault:group
        labels:
          fault: down
        expr: |
          group without () (collector:aifabric_up:max == 0)

      # Only a playbook takes a TI away. One that was down when it left has been retired, and has paged already.
      - record: collector:aifabric_fault:group
        labels:
          fault: vanished
        expr: |
          group without () (
            (
              last_over_time(collector:aifabric_up:max{exporter!="ti"}[${vanished_memory}])
              or last_over_time(collector:aifabric_up:max{exporter="ti"}[${vanished_memory}]) == 1
            )
            unless on (exporter, collector) collector:aifabric_up:max
          )

      - record: collector:aifabric_fault:group
        labels:
          fault: stale
        expr: |
          collector:aifabric_up:max{exporter!="host"} == 1
          unless on (exporter, collector) collector:aifabric_sample_age_seconds:min < ${stale_seconds}

      # The age of the samples rises and falls with each sweep, so its peak is the sweep's length.
      - record: collector:aifabric_fault:group
        labels:
          fault: slow
        expr: |
          collector:aifabric_up:max == 1
          and on (exporter, collector) (
            max_over_time(collector:aifabric_sample_age_seconds:min[5m]) > ${slow_sample_seconds}
            or label_replace(label_replace(
              min by (dpu_instance) (scrape_duration_seconds{job="dts-metrics"} and up{job="dts-metrics"} == 1)
              > ${slow_scrape_seconds},
              "exporter", "dts", "", ""),
              "collector", "$1", "dpu_instance", "(.+)")
            or label_replace(label_replace(
              scrape_duration_seconds{job="ufm-telemetry"} > ${slow_scrape_seconds},
              "exporter", "ti", "", ""),
              "collector", "$1", "instance", "(.+)")
          )

      # A new revision may know a DPU by another name. The old name is excused for as long as it is remembered.
      - record: collector:aifabric_renamed:group
        expr: |
          group by (collector) (
            label_replace(
              last_over_time(dpu:aifabric_target:info[${vanished_memory}]) and on (dpu) dpu:aifabric_target:info,
              "collector", "$1", "dpu_instance", "(.+)")
            or (
              collector:aifabric_renamed:group
              and on (collector) (collector:aifabric_up:max or collector:aifabric_fault:group)
            )
          )
          unless on (collector) label_replace(dpu:aifabric_target:info, "collector", "$1", "dpu_instance", "(.+)")

      - record: node:aifabric_fault:group
        expr: |
          group by (node, fault) (
            (collector:aifabric_fault:group{fault="down"} unless on (collector) collector:aifabric_renamed:group)
            or on (node)
            (collector:aifabric_fault:group{fault="vanished"} unless on (collector) collector:aifabric_renamed:group)
            or on (node) collector:aifabric_fault:group{fault="stale"}
            or on (node) collector:aifabric_fault:group{fault="slow"}
          )

      # A fault keeps its start. A new one takes that of the latest wave of its kind, or opens a wave.
      - record: node:aifabric_fault_since:timestamp
        expr: |
          (node:aifabric_fault_since:timestamp and node:aifabric_fault:group)
          or node:aifabric_fault:group * on (fault) group_left () (
            max by (fault) (node:aifabric_fault_since:timestamp > time() - ${wave_seconds})
            or floor(group by (fault) (node:aifabric_fault:group) * time())
          )

      - record: wave:aifabric_faulty_nodes:count
        expr: |
          count_values by (fault) ("since", node:aifabric_fault_since:timestamp) > ${wave_size}
          or count_values by (fault) ("since", node:aifabric_fault_since:timestamp) and wave:aifabric_faulty_nodes:count

      - record: node:aifabric_lone_fault:group
        expr: |
          group without (since) (
            count_values without () ("since", node:aifabric_fault_since:timestamp)
            unless on (fault, since) wave:aifabric_faulty_nodes:count
          )

      # No label ties a switch port to a host, so time does: the host fell wholly silent as links that a TI reports went
      # down. `since` is that of the links. The tie ends when they are back, or when anything on the host answers.
      - record: node:aifabric_lost_with_links:group
        expr: |
          (
            node:aifabric_lost_with_links:group
            or on (node)
            group by (node) (node:aifabric_fault_since:timestamp{fault="down"} > time() - ${wave_seconds})
            * on () group_left (since) count_values("since", max(
              port:aifabric_fault_since:timestamp{fault="link_down", exporter="ti"} > time() - ${wave_seconds}
            ))
          )
          and on (since) place:aifabric_faulty_ports:count{fault="link_down", exporter="ti"}
          and on (node) node:aifabric_fault:group{fault="down"}
          unless on (node) collector:aifabric_up:max == 1

      - alert: AifabricCollectorDown
        expr: |
          node:aifabric_lone_fault:group{fault="down"} unless on (node) node:aifabric_lost_with_links:group
        for: ${collector_fault_for}
        labels:
          severity: critical
        annotations:
          summary: >-
            Telemetry on {{ $labels.node }} does not answer
          description: >-
            Scrapes fail for
            {{- range printf "collector:aifabric_fault:group{fault=%q, node=%q}" $labels.fault $labels.node | query | sortByLabel "collector" }}
            {{ .Labels.exporter }}:{{ .Labels.collector }}{{ end }}.
            Check whether the host is alive.
          runbook_url: ${runbook_base}/monitoring.md#aifabriccollectordown

      # The links' alert is the page. Time is no proof of one cause, so the host still gets an alert.
      - alert: AifabricHostLostWithLinks
        expr: |
          node:aifabric_lost_with_links:group and on (node) node:aifabric_lone_fault:group{fault="down"}
        for: ${collector_fault_for}
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.node }} fell silent as fabric links went down
          description: >-
            Nothing on the host answers. It is the likely cause of the links' alert. Check whether it is alive.
          runbook_url: ${runbook_base}/monitoring.md#aifabrichostlostwithlinks

      - alert: AifabricCollectorVanished
        expr: |
          node:aifabric_lone_fault:group{fault="vanished"}
        for: ${collector_fault_for}
        labels:
          severity: warning
        annotations:
          summary: >-
            Telemetry on {{ $labels.node }} has vanished
          description: >-
            Prometheus has lost
            {{- range printf "collector:aifabric_fault:group{fault=%q, node=%q}" $labels.fault $labels.node | query | sortByLabel "collector" }}
            {{ .Labels.exporter }}:{{ .Labels.collector }}{{ end }}.
            Unless that was planned, check whether the host is alive.
          runbook_url: ${runbook_base}/monitoring.md#aifabriccollectorvanished

      - alert: AifabricCollectorStale
        expr: |
          node:aifabric_lone_fault:group{fault="stale"}
        for: ${collector_fault_for}
        labels:
          severity: warning
        annotations:
          summary: >-
            Telemetry on {{ $labels.node }} is stale
          description: >-
            No fresh counters come from
            {{- range printf "collector:aifabric_fault:group{fault=%q, node=%q}" $labels.fault $labels.node | query | sortByLabel "collector" }}
            {{ .Labels.exporter }}:{{ .Labels.collector }}{{ end }}.
            Check the collection and the clock.
          runbook_url: ${runbook_base}/monitoring.md#aifabriccollectorstale

      - alert: AifabricCollectionSlow
        expr: |
          node:aifabric_lone_fault:group{fault="slow"}
        for: ${collector_fault_for}
        labels:
          severity: warning
        annotations:
          summary: >-
            Telemetry on {{ $labels.node }} is slow
          description: >-
            Sweeps or scrapes take too long for
            {{- range printf "collector:aifabric_fault:group{fault=%q, node=%q}" $labels.fault $labels.node | query | sortByLabel "collector" }}
            {{ .Labels.exporter }}:{{ .Labels.collector }}{{ end }}.
            Check the fabric's health and the collector's load.
          runbook_url: ${runbook_base}/monitoring.md#aifabriccollectionslow

      - alert: AifabricManyCollectorsLost
        expr: |
          wave:aifabric_faulty_nodes:count{fault=~"down|vanished"}
        for: ${collector_fault_for}
        labels:
          severity: critical
        annotations:
          summary: >-
            Telemetry on {{ $value }} hosts was lost together ({{ $labels.fault }})
          description: >-
            Check the network, power or service that the hosts share. Up to ten of them:
            {{- range printf "topk(10, node:aifabric_fault_since:timestamp{fault=%q} == %s)" $labels.fault $labels.since | query }}
            {{ .Labels.node }}{{ end }}.
          runbook_url: ${runbook_base}/monitoring.md#aifabricmanycollectorslost

      - alert: AifabricManyCollectorsBehind
        expr: |
          wave:aifabric_faulty_nodes:count{fault=~"stale|slow"}
        for: ${collector_fault_for}
        labels:
          severity: warning
        annotations:
          summary: >-
            Telemetry on {{ $value }} hosts became {{ $labels.fault }} together
          description: >-
            Check the fabric, UTM and the clocks. Up to ten of them:
            {{- range printf "topk(10, node:aifabric_fault_since:timestamp{fault=%q} == %s)" $labels.fault $labels.since | query }}
            {{ .Labels.node }}{{ end }}.
          runbook_url: ${runbook_base}/monitoring.md#aifabricmanycollectorsbehind
