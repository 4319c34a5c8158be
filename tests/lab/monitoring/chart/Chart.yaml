---
apiVersion: v2
name: kube-prometheus-stack
description: A synthetic test chart, with the values, names and labels of kube-prometheus-stack that the tests rely on.
version: 88.5.3
appVersion: v0.81.0
