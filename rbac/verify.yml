---
# `verify`. It can change nothing.
apiVersion: v1
kind: ServiceAccount
metadata: {name: verify, namespace: aifabric-telemetry}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: aifabric-telemetry-verify-find-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-find-stack}
subjects: [{kind: ServiceAccount, name: verify, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-verify-query, namespace: kube-prometheus-stack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-query}
subjects: [{kind: ServiceAccount, name: verify, namespace: aifabric-telemetry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: aifabric-telemetry-verify-read-dpf, namespace: dpf-operator-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aifabric-telemetry-read-dpf}
subjects: [{kind: ServiceAccount, name: verify, namespace: aifabric-telemetry}]
