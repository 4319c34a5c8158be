---
# Every playbook, on a cluster that has its own monitoring stack.
apiVersion: v1
kind: ServiceAccount
metadata: {name: attach, namespace: aifabric-telemetry}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: aifabric-telemetry-attach-find-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-find-stack}
subjects: [{kind: ServiceAccount, name: attach, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-attach-query, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-query}
subjects: [{kind: ServiceAccount, name: attach, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-attach-read-dpf, namespace: dpf-operator-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-read-dpf}
subjects: [{kind: ServiceAccount, name: attach, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-attach-expose-dts, namespace: dpf-operator-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-expose-dts}
subjects: [{kind: ServiceAccount, name: attach, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-attach-scrape, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-scrape}
subjects: [{kind: ServiceAccount, name: attach, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-attach-content, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-content}
subjects: [{kind: ServiceAccount, name: attach, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: aifabric-telemetry-attach-find-exporters}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-find-exporters}
subjects: [{kind: ServiceAccount, name: attach, namespace: aifabric-telemetry}]
