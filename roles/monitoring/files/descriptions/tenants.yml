---
title: Tenants
summary: Netris knows which V-Net each VF is in, and DTS counts each VF's traffic.
metrics:
  tenant:aifabric_bytes:rate:
    meaning: A tenant's traffic.
    unit: bytes a second
    labels: [tenant, direction]
  vnet:aifabric_bytes:rate:
    meaning: A V-Net's traffic.
    unit: bytes a second
    labels: [tenant, vnet, direction]
  tenant:aifabric_drops:rate:
    meaning: What the representors of a tenant's VFs report as dropped.
    unit: packets a second
    labels: [tenant, direction]
  vnet:aifabric_drops:rate:
    meaning: The same for a V-Net.
    unit: packets a second
    labels: [tenant, vnet, direction]
  vf:aifabric_owner:info:
    meaning: One series for each VF. Join your own queries with it.
    unit: '1'
    labels: [dpu_instance, interface, tenant, vnet]
notes: |
  - `tenant` is the V-Net's owner.
  - `direction` is the tenant's. DTS counts at the VF's representor, so `pf0vf0_eth_rx_bytes` is the tenant's `transmit`.
  - Traffic between two VFs is one's `transmit` and the other's `receive`. Do not add the directions up.
  - A VF's counters do not tell VLANs apart. A VF in several V-Nets counts once, under joined names such as
    `vnet="storage+train"`. If their owners differ, `tenant` is joined too.
  - Only VFs count. Physical functions and switch ports do not.
  - With shards, each records the sum of its own DPUs. Use `sum by (tenant, direction)`, as the dashboard does.
