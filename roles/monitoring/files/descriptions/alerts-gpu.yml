---
alerts:
  AifabricGpuXidFatal: A GPU reported an XID that means a hardware or firmware fault.
  AifabricGpuXid: A node's GPUs reported any other XID.
  AifabricGpuRowRemapFailed: A GPU could not remap a faulty memory row.
  AifabricGpuRowRemapPending: A GPU needs a reset to remap a memory row.
  AifabricGpuDoubleBitEcc: A GPU had an uncorrectable memory error.
  AifabricGpuSlowdown: A node's GPUs run at reduced clocks.
  AifabricGpuLost: A GPU stopped reporting while its node's others go on.
