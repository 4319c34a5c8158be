#!/bin/sh
# UTM stand-in: the image's default command.
set -eu
. /etc/standin
echo "UTM stand-in $VERSION starting"
if [ -n "$BROKEN" ]; then
  echo "ERROR: this image is broken on purpose" >&2
  exit 1
fi
export PYTHONHOME=/usr UTM_STANDIN_KEEP_MEMBERS="${UTM_STANDIN_KEEP_MEMBERS:-$KEEP_MEMBERS}"
exec /usr/bin/python3 /utm_server.pyc
