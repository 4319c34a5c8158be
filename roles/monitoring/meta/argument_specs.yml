---
argument_specs:
  main:
    short_description: Install kube-prometheus-stack, or use the cluster's own, and make it scrape DTS
    description: Then waits until Prometheus is available and has loaded the content.
    options:
      monitoring_cluster: &cluster
        description: The host of monitoring_clusters whose settings other hosts take.
        type: raw
        default: "{{ groups['monitoring_clusters'] | default([]) | first | default('') }}"
      monitoring_kubeconfig: &kubeconfig
        description: A kubeconfig's path or content. When empty, monitoring_cluster's, then telemetry_kubeconfig.
        type: raw
        default: ""
      monitoring_context: &context
        description: Its context. When empty, monitoring_cluster's, then telemetry_kube_context.
        type: raw
        default: ""
      monitoring_auth: &auth
        description: Other authentication options. When empty, monitoring_cluster's, then telemetry_kube_auth.
        type: raw
        default: {}
      monitoring_namespace: &namespace
        description: The stack's namespace.
        type: raw
        default: "{{ hostvars[_monitoring_source].monitoring_namespace | default('kube-prometheus-stack') }}"
      monitoring_release: &release
        description: The name of its Helm release.
        type: raw
        default: "{{ hostvars[_monitoring_source].monitoring_release | default('kube-prometheus-stack') }}"
      monitoring_mode: &mode
        description: V(auto) uses the cluster's own stack if it has one, and installs ours otherwise. V(install) and V(attach) force one.
        type: raw
        default: "{{ hostvars[_monitoring_source].monitoring_mode | default('auto') }}"
      monitoring_prometheus: &prometheus
        description: An existing Prometheus object as C(namespace/name), to choose among several.
        type: raw
        default: "{{ hostvars[_monitoring_source].monitoring_prometheus | default('') }}"
      monitoring_content_namespace: &content_namespace
        description: The namespace for jobs and rules. When empty, one that Prometheus selects.
        type: raw
        default: "{{ hostvars[_monitoring_source].monitoring_content_namespace | default('') }}"
      monitoring_prometheus_url: &url
        description: The URL of Prometheus. When empty, the API server's proxy is used.
        type: raw
      monitoring_prometheus_token: &token
        description: A bearer token for that URL. When empty, monitoring_cluster's.
        type: raw
        default: ""
      monitoring_prometheus_ca_cert: &ca_cert
        description: The file of that URL's CA.
        type: raw
        default: "{{ hostvars[_monitoring_source].monitoring_prometheus_ca_cert | default('') }}"
      monitoring_request_timeout: &request_timeout
        description:
          - Seconds for one request.
          - Defaults to the monitoring cluster's value, or V(30).
        type: raw
      monitoring_wait_timeout: &wait_timeout
        description:
          - Seconds for the stack to be there, and for Prometheus to load what was added.
          - Defaults to the monitoring cluster's value, or V(600).
        type: raw
      monitoring_chart:
        description: A name in the repository, an oci:// reference, or an archive's path on the controller.
        type: raw
        default: kube-prometheus-stack
      monitoring_chart_repository:
        description: The repository's URL.
        type: raw
        default: https://prometheus-community.github.io/helm-charts
      monitoring_chart_version:
        description: The chart's exact version. An archive's own counts instead. When unset, the release keeps its own; a new one gets 88.5.3.
        type: raw
      monitoring_chart_ca_cert:
        description: The file of the CA of the repository or registry.
        type: raw
        default: ""
      monitoring_chart_plain_http:
        description: Reach the OCI registry without TLS.
        type: raw
        default: false
      monitoring_helm_binary: &helm_binary
        description: The Helm program on the controller.
        type: raw
        default: helm
      monitoring_adopt: &adopt
        description: Upgrade or remove a release of this name that something else installed.
        type: raw
        default: false
      monitoring_recover: &recover
        description: Take over a release that a killed Helm left pending, whatever its age.
        type: raw
        default: false
      monitoring_helm_timeout: &helm_timeout
        description:
          - Seconds for each step of Helm.
          - Defaults to C(monitoring_wait_timeout).
        type: raw
      monitoring_storage_class:
        description: >-
          The volumes' class, or V(none) for the cluster's default. When unset, the release keeps its own; a new one gets local-path, or
          else the default.
        type: raw
      monitoring_storage_size:
        description: The size of each volume. When unset, the release keeps its own; a new one gets 10Gi, and for Prometheus what the fleet needs.
        type: raw
      monitoring_expected_series:
        description: >-
          The number of series that Prometheus's memory and first volume are sized for. When unset, it is estimated from the fleet, and
          later counted.
        type: raw
      monitoring_prometheus_external_url:
        description: The address at which people reach Prometheus, for the links in notifications, or V(none). When unset, the release keeps its own.
        type: raw
      monitoring_alertmanager_external_url:
        description: The same for Alertmanager.
        type: raw
      monitoring_node_selector:
        description: The labels of the nodes to run on, or V({}) for any. When unset, the release keeps its own; a new one runs on the control plane.
        type: raw
      monitoring_tolerations:
        description: The pods' tolerations. When unset, the release keeps its own; a new one tolerates the control plane's taints.
        type: raw
      monitoring_service_type:
        description: >-
          V(ClusterIP), V(NodePort) or V(LoadBalancer), for Grafana and also for Prometheus and Alertmanager, which have no login. When
          unset, the release keeps its own; a new one has a node port for Grafana alone.
        type: raw
      monitoring_node_exporter:
        description: Whether to run node-exporter. When unset, the release keeps its own; a new one runs none.
        type: raw
      monitoring_kube_state_metrics:
        description: Whether to run kube-state-metrics. When unset, the release keeps its own; a new one runs none.
        type: raw
      monitoring_retention:
        description: How long Prometheus keeps samples, within its volume's size. When unset, the release keeps its own; a new one gets 10d.
        type: raw
      monitoring_image_registry:
        description: A mirror for every image, or V(none). When unset, the release keeps its own.
        type: raw
      monitoring_image_pull_secrets:
        description: The names of pull Secrets in the stack's namespace. When unset, the release keeps its own.
        type: raw
      monitoring_grafana_password:
        description: Grafana's admin password. When unset, it stays, and a new release gets a generated one.
        type: raw
      monitoring_grafana_password_version:
        description: Any text. Each change of it generates one new password.
        type: raw
      monitoring_alert_receivers:
        description: Where Alertmanager sends alerts, as in M(aifabric.telemetry.monitoring_stack). When unset, they stay. V([]) removes them.
        type: raw
      monitoring_shards:
        description: >-
          The number of Prometheus shards. More than one needs C(monitoring_global_query_url). When unset, the release keeps its own; a new
          one has 1.
        type: raw
      monitoring_global_query_url: &global_query_url
        description: >-
          An endpoint that sees all shards and evaluates the rules. Grafana and C(verify) ask it. When unset, Grafana keeps its own. V(none)
          removes it.
        type: raw
      monitoring_remote_write:
        description: Remote write endpoints, as in M(aifabric.telemetry.monitoring_stack). When unset, they stay. V([]) removes them.
        type: raw
      monitoring_content: &content
        description: >-
          Which of the collection's parts to deliver: rules, alerts, dashboards, none, or areas such as alerts-fabric. The recording rules
          that a part reads come with it. What is not chosen is removed. Defaults to the monitoring cluster's value. When unset, a cluster
          gets all, and an export keeps what its folder has.
        type: raw
      monitoring_thresholds: &thresholds
        description:
          - Values for the parameters of the collection's rules and alerts, by name.
          - Defaults to the monitoring cluster's value. When unset, the cluster or the export keeps what it has. V({}) removes all.
        type: raw
      monitoring_alert_labels: &alert_labels
        description:
          - Labels for every alert.
          - Defaults to the monitoring cluster's value. When unset, the cluster or the export keeps what it has. V({}) removes all.
        type: raw
      monitoring_rules: &rules
        description:
          - Your own Prometheus rule groups by name. Those of earlier runs that are not listed are removed.
          - Defaults to the monitoring cluster's value. When unset, the cluster or the export keeps what it has. V({}) removes all.
        type: raw
      monitoring_dashboards: &dashboards
        description:
          - Your own Grafana dashboards by name. Those of earlier runs that are not listed are removed.
          - Defaults to the monitoring cluster's value. When unset, the cluster or the export keeps what it has. V({}) removes all.
        type: raw
      monitoring_exporters:
        description: The exporters to scrape where they exist and are not scraped already, or none.
        type: raw
        default: [dcgm, spiderpool, node_exporter]
      monitoring_exporter_scrape_interval:
        description: Seconds between two scrapes of an exporter. When unset, a job keeps its value, and a new one gets 30.
        type: raw
      monitoring_dashboard_folder:
        description: The dashboards' folder. An existing stack's Grafana must have folders turned on.
        type: raw
        default: "AI Fabric"
      monitoring_values:
        description: Chart values, merged over ours. They replace those of earlier runs, which stay while this is unset. V({}) removes them.
        type: raw
      monitoring_dts_namespace: &dts_namespace
        description: Where to look for DTS.
        type: raw
        default: "{{ dts_namespace | default('dpf-operator-system') }}"
      monitoring_dts_name: &dts_name
        description: The DTS service to scrape. When empty, all that are found.
        type: raw
        default: "{{ dts_name | default('', true) }}"
      monitoring_dts_discovery:
        description: >-
          How Prometheus finds the DPUs, V(endpointslice) or V(srv). When unset, the job keeps its way, and a new one gets V(endpointslice).
        type: raw
      monitoring_dts_scrape_interval:
        description: Seconds between two scrapes of a DPU. When unset, the job keeps its value, and a new one gets 30.
        type: raw
      monitoring_dts_scrape_timeout:
        description: Seconds for one scrape of a DPU. 0 means the interval, up to 10. When unset, the job keeps its value.
        type: raw

  register:
    short_description: Replace the TI targets of some hosts
    description: The targets of other hosts stay, so runs on parts of a fleet may overlap.
    options:
      monitoring_cluster: *cluster
      monitoring_kubeconfig: *kubeconfig
      monitoring_context: *context
      monitoring_auth: *auth
      monitoring_namespace: *namespace
      monitoring_release: *release
      monitoring_mode: *mode
      monitoring_prometheus: *prometheus
      monitoring_content_namespace: *content_namespace
      monitoring_prometheus_url: *url
      monitoring_prometheus_token: *token
      monitoring_prometheus_ca_cert: *ca_cert
      monitoring_request_timeout: *request_timeout
      monitoring_wait_timeout: *wait_timeout
      monitoring_ti_hosts: &ti_hosts
        description: The hosts whose targets are replaced, as in option ti_hosts of monitoring_content.
        type: raw
        default: []
      monitoring_ti_scrape_interval: &ti_scrape_interval
        description: >-
          Seconds between two scrapes of a TI. Defaults to the monitoring cluster's value. When unset, the job or export keeps its value,
          and a new one gets 30.
        type: raw
      monitoring_ti_scrape_timeout: &ti_scrape_timeout
        description: >-
          Seconds for one scrape of a TI. 0 means the interval, up to 25. Defaults to the monitoring cluster's value. When unset, the job or
          export keeps its value.
        type: raw
      monitoring_ti_metrics_path: &ti_metrics_path
        description: >-
          The path at which TIs serve their counters. Defaults to the monitoring cluster's value. When unset, the job or export keeps its
          value, and a new one gets /metrics.
        type: raw

  tenants:
    short_description: Tell Prometheus which tenant and V-Net each VF belongs to
    description: The mapping becomes recording rules, which label the DPUs' traffic.
    options:
      monitoring_cluster: *cluster
      monitoring_kubeconfig: *kubeconfig
      monitoring_context: *context
      monitoring_auth: *auth
      monitoring_namespace: *namespace
      monitoring_release: *release
      monitoring_mode: *mode
      monitoring_prometheus: *prometheus
      monitoring_content_namespace: *content_namespace
      monitoring_prometheus_url: *url
      monitoring_prometheus_token: *token
      monitoring_prometheus_ca_cert: *ca_cert
      monitoring_request_timeout: *request_timeout
      monitoring_wait_timeout: *wait_timeout
      monitoring_dts_namespace: *dts_namespace
      monitoring_dts_name: *dts_name
      monitoring_thresholds: *thresholds
      monitoring_tenant_vfs:
        description: All VFs of the source, as netris_dpu_info returns them. An empty list removes its mapping.
        type: list
        elements: dict
        required: true
      monitoring_tenant_source:
        description: The name of the Netris controller that they are from. Other controllers' mappings stay.
        type: raw
        default: "{{ inventory_hostname }}"

  export:
    short_description: Write the rules, dashboards and scrape jobs to a folder on the controller
    description: For a Prometheus and Grafana outside Kubernetes. Needs no cluster.
    options:
      monitoring_cluster: *cluster
      monitoring_export_dir:
        description: The folder, which must be named. A relative path starts where the command was typed.
        type: raw
        default: "{{ hostvars[_monitoring_source].monitoring_export_dir | default('') }}"
      monitoring_export_targets:
        description:
          - Static targets under dcgm, node_exporter and dts, as in option targets of monitoring_export.
          - Defaults to the monitoring cluster's value. When unset, the cluster or the export keeps what it has. V({}) removes all.
        type: raw
      monitoring_export_prometheus_version:
        description:
          - The major version of the Prometheus that reads the scrape jobs, V(2) or V(3).
          - Defaults to the monitoring cluster's value. When unset, a new folder is written for 3, and one written for 2 stays so.
        type: raw
      monitoring_content: *content
      monitoring_thresholds: *thresholds
      monitoring_alert_labels: *alert_labels
      monitoring_rules: *rules
      monitoring_dashboards: *dashboards
      monitoring_ti_hosts: *ti_hosts
      monitoring_ti_scrape_interval: *ti_scrape_interval
      monitoring_ti_scrape_timeout: *ti_scrape_timeout
      monitoring_ti_metrics_path: *ti_metrics_path

  verify:
    short_description: Prove that Prometheus has fresh samples
    description: Changes nothing.
    options:
      monitoring_cluster: *cluster
      monitoring_kubeconfig: *kubeconfig
      monitoring_context: *context
      monitoring_auth: *auth
      monitoring_namespace: *namespace
      monitoring_release: *release
      monitoring_mode: *mode
      monitoring_prometheus: *prometheus
      monitoring_content_namespace: *content_namespace
      monitoring_prometheus_url: *url
      monitoring_prometheus_token: *token
      monitoring_prometheus_ca_cert: *ca_cert
      monitoring_request_timeout: *request_timeout
      monitoring_expected_tis:
        description: The TIs that must have fresh samples, as host:port.
        type: raw
        default: []
      monitoring_expected_dpus:
        description: The DPUs that must have fresh samples, by dpu_instance.
        type: raw
        default: []
      monitoring_max_age:
        description:
          - The age in seconds up to which a sample is fresh.
          - Defaults to the monitoring cluster's value, or V(300).
        type: raw
      monitoring_verify_timeout:
        description:
          - Seconds to wait for fresh samples.
          - Defaults to the monitoring cluster's value, or V(300).
        type: raw
      monitoring_global_query_url: *global_query_url

  remove:
    short_description: Remove the scrape jobs and the release
    description: Stored data stays unless a purge is asked for.
    options:
      monitoring_cluster: *cluster
      monitoring_kubeconfig: *kubeconfig
      monitoring_context: *context
      monitoring_auth: *auth
      monitoring_namespace: *namespace
      monitoring_release: *release
      monitoring_mode: *mode
      monitoring_prometheus: *prometheus
      monitoring_content_namespace: *content_namespace
      monitoring_prometheus_url: *url
      monitoring_prometheus_token: *token
      monitoring_prometheus_ca_cert: *ca_cert
      monitoring_request_timeout: *request_timeout
      monitoring_wait_timeout: *wait_timeout
      monitoring_helm_binary: *helm_binary
      monitoring_adopt: *adopt
      monitoring_recover: *recover
      monitoring_helm_timeout: *helm_timeout
      telemetry_purge_data:
        description: Also delete the volumes and the Grafana password. It is false unless set.
        type: raw
