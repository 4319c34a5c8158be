#!/usr/bin/env bash
# The record of one `make test`.
#   suites.sh run FOLDER SUITE COMMAND...   runs the command, and notes its seconds and result
#   suites.sh report FOLDER SUITE...        prints them, longest first; fails unless every suite passed
set -uo pipefail
action=$1 folder=$2
shift 2

run() {
  local suite=$1 result=passed
  shift
  "$@" || result=FAILED
  echo "$SECONDS $result" >"$folder/$suite"
  [ "$result" = passed ]
}

report() {
  local suite seconds result status=0
  for suite; do
    seconds=0 result="NOT RUN"
    [ ! -s "$folder/$suite" ] || read -r seconds result <"$folder/$suite"
    printf '%5d s  %-7s  %s\n' "$seconds" "$result" "$suite"
    [ "$result" = passed ] || status=1
  done
  return $status
}

case $action in
  run) run "$@" ;;
  report) report "$@" | sort --reverse --numeric-sort ;;
  *) echo "Choose run or report, not $action." >&2 && exit 2 ;;
esac
