#!/bin/sh
# Runs on a lab host: removes what a deployment leaves outside the engine and the data root.
set -u
for environ in $(grep -lsz '^AIFABRIC_BRINGUP=' /proc/[0-9]*/environ); do
  kill -KILL "$(basename "$(dirname "$environ")")" 2>/dev/null
done
cd /etc/systemd/system && rm -f aifabric-* multi-user.target.wants/aifabric-* /usr/local/libexec/aifabric-*
