---
breaking_changes:
  - Prometheus and Alertmanager have no node port, and the next run closes ports 30090 and 30903 of an existing release. Use
    ``kubectl port-forward``, or set ``monitoring_service_type=NodePort`` to keep them open without a login. Grafana keeps its port.
  - An unset or blank variable keeps what the release has, instead of its default. To remove receivers, remote write, pull Secrets or
    tolerations, set ``[]``. For ``monitoring_values`` or the node selector, set ``{}``. For the mirror or a URL, set ``none``. The same
    holds for the options of the module monitoring_stack, and for a release that is adopted.
  - An empty ``monitoring_storage_class`` no longer means the cluster's default class. Set ``none``.
  - In a cluster, unset variables also keep your own rules and dashboards, the thresholds, the alert labels and the scrape jobs' settings.
    Set ``{}`` to remove one of the first four, and name the value that a job is to go back to.
  - A new release gets chart 88.5.3, which needs Kubernetes 1.25. Set ``monitoring_chart_version=70.4.1`` for the earlier one. An existing
    release keeps its version until you set ``monitoring_chart_version=88.5.3`` or give a newer archive, such as a new bundle's. Mirror
    that chart's images first.
  - The next run restarts the stack's pods with requests, and gives Prometheus a memory limit that fits its series. To size it yourself,
    set ``monitoring_expected_series``, or ``resources`` in ``monitoring_values``.
  - A new Prometheus gets a volume that fits the fleet. For the earlier size, set ``monitoring_storage_size=10Gi``.
  - The stack no longer scrapes kube-proxy, the scheduler, the controller manager or etcd. To get one back with its alerts, set its
    ``enabled`` in ``monitoring_values``, under ``kubeProxy``, ``kubeScheduler``, ``kubeControllerManager`` or ``kubeEtcd``.
  - The API server's job keeps few series, and the rules on its latency are gone. To get them back, set
    ``kubeApiServer.serviceMonitor.metricRelabelings`` to ``[]`` in ``monitoring_values``, and ``kubeApiserverAvailability``,
    ``kubeApiserverBurnrate``, ``kubeApiserverHistogram`` and ``kubeApiserverSlos`` to true under ``defaultRules.rules``.
  - PagerDuty gets one incident for each node's fault, with the alert's own severity instead of ``error``. Check the service's urgency
    rules, and resolve by hand the incidents that are open during the upgrade.
  - A Grafana whose password was rotated needs the image ``library/busybox:1.31.1``. A mirror of chart 70.4.1's images has it already; add
    it to any other.
  - On a Prometheus that something else installed, receivers, retention, remote write and the other settings that cannot be applied are
    refused. Unset them, and set them where that stack is managed.
  - Our job leaves a DTS that another job scrapes under the labels ``job=dts-metrics`` and ``dpu_instance``, and is not added beside a job
    that lacks them. To have ours, with ``host_node``, delete the other job and run again.
minor_changes:
  - The variables ``monitoring_prometheus_external_url`` and ``monitoring_alertmanager_external_url`` set the links in notifications.
  - A run warns of an existing Prometheus that has no Alertmanager, and says how to turn on that of DPF's stack.
  - A cluster without the class ``local-path`` gets volumes of its default class.
bugfixes:
  - A release of chart 70.4.1 can be upgraded to a current chart, which failed on the claim template of Grafana.
  - Dashboards land in their folder in the Grafana that the collection installs.
  - A password rotation needs no shell in Grafana's image, and the next run frees an earlier rotation of it.
  - A blank or null means unset for every ``monitoring_*`` variable.
