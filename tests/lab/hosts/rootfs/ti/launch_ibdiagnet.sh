#!/bin/sh
# TI stand-in: reads its ini once, then serves synthetic counters for two ports of its own, paused or not.
# It samples every second whatever sample_rate says, so that tests need not wait.
set -eu
trap 'exit 0' TERM INT
. /etc/standin
ini=/config/launch_ibdiagnet_config.ini

fail() {
  echo "ERROR: $*" >&2
  exit 1
}

setting() {
  sed -n "/^\[ibdiagnet\]/,/^\[/ s/^$1[[:space:]]*=[[:space:]]*\([^[:space:]]*\).*/\1/p" "$ini" | tail -n 1
}

hca_is_usable() {
  for name in $(echo "$hca" | tr , ' '); do
    [ -e "/dev/infiniband/lab-active-$name" ] && return
  done
  [ "$(setting force_hca)" = true ]
}

# counters STEP NAME...: each grows by STEP a second, and keeps its value over a restart as hardware does.
counters() {
  step=$1
  shift
  for name; do
    for number in 1 2; do
      value=$(((milliseconds / 1000 - 1700000000) * step * number))
      echo "${name}Extended{port_guid=\"0x$guid\",port_num=\"$number\"} $value $milliseconds"
    done
  done
}

sample_forever() {
  sleep 0.5
  while :; do
    milliseconds=$((${EPOCHREALTIME/./} / 1000))
    {
      counters 1000000 PortXmitData PortRcvData
      counters 1000 PortXmitPkts PortRcvPkts
      counters 1 PortXmitWait
      counters 0 PortRcvErrors PortXmitDiscards SymbolErrorCounter LinkDownedCounter LinkErrorRecoveryCounter
    } >/www/next
    mv /www/next /www/metrics
    sleep 1
  done
}

echo "TI stand-in $VERSION starting"
[ "$BROKEN" != True ] || fail "this image is broken on purpose"
[ -f "$ini" ] || fail "$ini is missing: run /get_collectx_configs.sh first"
hca=$(setting hca)
hca_is_usable || fail "HCA $hca has no active InfiniBand port"

endpoint=$(setting plugin_env_PROMETHEUS_ENDPOINT)
[ -n "$endpoint" ] || fail "plugin_env_PROMETHEUS_ENDPOINT is not set"
port=${endpoint##*:}
address=${endpoint#*://}
address=${address%:*}
case $address in *:*) address="[$address]" ;; esac
guid=$(echo "$(hostname):$port" | md5sum | cut -c 1-16)

rm -f /run/paused
: >/www/metrics
cat >/run/settings <<END
started=$EPOCHSECONDS
statistics='$(setting plugin_env_CLX_EXPORT_API_SHOW_STATISTICS)'
managed='$(setting plugin_env_UFM_TELEMETRY_MANAGED_MODE)'
receiver='$(setting plugin_env_CLX_EXPORT_API_RUN_DT_RECEIVER)'
END
echo "$EPOCHREALTIME version=$VERSION hca=$hca port=$port" >>/data/starts.log

[ "$BROKEN" = silent ] || sample_forever &
httpd -f -p "$address:$port" -h /www &
wait $! || fail "cannot listen on $endpoint"
