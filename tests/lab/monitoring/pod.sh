#!/bin/sh
# Usage: unshare --mount sh pod.sh FOLDER COMMAND...
# Gives the command what a pod has: its service account's files and the cluster's DNS.
set -eu
folder=$1
shift
resolver=$(readlink -f /etc/resolv.conf)
mount --bind "$folder/run" /run
if [ ! -e "$resolver" ]; then # it was a link into /run
    mkdir -p "$(dirname "$resolver")"
    touch "$resolver"
fi
mount --bind "$folder/resolv.conf" "$resolver"
exec "$@"
