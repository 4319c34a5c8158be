---
alerts:
  AifabricLinkDown: A port that was up is down. One alert for all ports of a host.
  AifabricLinkFlapping: A link keeps falling or retraining.
  AifabricSymbolErrors: A port counts symbol errors.
  AifabricBitErrorRate: Too many bit errors remain after correction. TIs only.
  AifabricLinkErrors: Corrupt packets, integrity errors or buffer overruns.
  AifabricCounterAtCeiling: An error counter has stopped at its maximum. node_exporter and DTS only.
  AifabricPauseStorm: A port sends or receives a flood of pause frames.
  AifabricDiscards: A port drops packets.
  AifabricRetransmits: A port resends, or its acknowledgements time out.
  AifabricCongestionIgnored: An adapter ignores congestion notices.
  AifabricManyLinksDown: Links went down together.
  AifabricManyPortsUnstable: Ports began to flap, or to pause, together.
  AifabricManyPortsDegraded: Ports began to show any other fault together.
intermediate:
  - port:aifabric_active:max
  - port:aifabric_last_up:timestamp
  - port:aifabric_link_falls:rate
  - port:aifabric_fault:group
  - port:aifabric_symbol_excess:group
  - port:aifabric_symbol_burst:group
  - port:aifabric_fault_since:timestamp
  - place:aifabric_faulty_ports:count
  - wave:aifabric_faulty_ports:count
  - place:aifabric_lone_fault:group
