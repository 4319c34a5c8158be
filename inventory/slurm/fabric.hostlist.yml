---
plugin: aifabric.telemetry.hostlist
path: hostlist.txt
