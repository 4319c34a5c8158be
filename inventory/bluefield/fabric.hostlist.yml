---
plugin: aifabric.telemetry.hostlist
path: hostlist.txt
groups:
  bluefields: inventory_hostname is match('dpu')
