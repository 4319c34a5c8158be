#!/bin/sh
# TI stand-in: writes the default ini, with the settings "key=value;key=value", over any that is there.
set -eu
ini=launch_ibdiagnet_config.ini
SETTINGS=${1:-} awk -F= '
  BEGIN {
    count = split(ENVIRON["SETTINGS"], pairs, ";")
    for (i = 1; i <= count; i++) {
      keys[i] = substr(pairs[i], 1, index(pairs[i], "=") - 1)
      if (keys[i] != "") wanted[keys[i]] = pairs[i]
    }
  }
  NR == FNR { known[$1] = 1; next }
  { print (($1 in wanted) ? wanted[$1] : $0) }
  $0 == "[ibdiagnet]" {
    for (i = 1; i <= count; i++) if (keys[i] != "" && !(keys[i] in known)) print pairs[i]
  }
' "/defaults/$ini" "/defaults/$ini" >"/config/$ini"
echo "Wrote /config/$ini"
