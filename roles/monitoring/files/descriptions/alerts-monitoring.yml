---
alerts:
  AifabricCollectorDown: A host's DPU, TI or exporters cannot be scraped.
  AifabricHostLostWithLinks: A host fell silent as links went down, whose alert is the page.
  AifabricCollectorVanished: A host's DPU or TI left discovery, or all its ports are no longer reported.
  AifabricCollectorStale: A DPU or TI answers with old counters or none.
  AifabricCollectionSlow: Sweeps or scrapes take too long.
  AifabricManyCollectorsLost: Hosts' collectors went down or vanished together.
  AifabricManyCollectorsBehind: Hosts' collectors became stale or slow together.
intermediate:
  - collector:aifabric_up:max
  - collector:aifabric_sample_age_seconds:min
  - collector:aifabric_fault:group
  - collector:aifabric_renamed:group
  - node:aifabric_fault:group
  - node:aifabric_fault_since:timestamp
  - wave:aifabric_faulty_nodes:count
  - node:aifabric_lone_fault:group
  - node:aifabric_lost_with_links:group
