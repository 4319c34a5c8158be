---
apiVersion: v2
name: kube-prometheus-stack
description: A synthetic test chart, with the values, names and labels of kube-prometheus-stack that the tests rely on.
version: 70.4.1
appVersion: v0.81.0
