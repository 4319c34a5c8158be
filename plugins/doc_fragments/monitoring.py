from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespace:
    description: The monitoring stack's namespace.
    type: str
    default: kube-prometheus-stack
  release:
    description: The name of its Helm release.
    type: str
    default: kube-prometheus-stack
"""
