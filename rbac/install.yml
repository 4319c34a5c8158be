---
# Every playbook, with a monitoring stack of our own.
apiVersion: v1
kind: ServiceAccount
metadata: {name: install, namespace: aifabric-telemetry}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: aifabric-telemetry-install-find-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-find-stack}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-install-query, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-query}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-install-read-dpf, namespace: dpf-operator-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-read-dpf}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-install-expose-dts, namespace: dpf-operator-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-expose-dts}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-install-scrape, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-scrape}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-install-content, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-content}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-install-install, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-install}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-install-install-system, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-install-system}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: aifabric-telemetry-install-install-cluster}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-install-cluster}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: aifabric-telemetry-install-find-exporters}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-find-exporters}
subjects: [{kind: ServiceAccount, name: install, namespace: aifabric-telemetry}]
