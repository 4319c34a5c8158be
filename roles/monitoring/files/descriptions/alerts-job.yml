---
alerts:
  AifabricPodStraggling: A pod lags the others of its job.
