#!/usr/bin/env bash
# Names everything that the set-up cannot install by itself. With "lab", also what the lab needs.
set -u
missing=()
command -v micromamba >/dev/null || missing+=("micromamba is not on PATH: install it to get conda-forge's programs")
if [ "${1:-}" = lab ]; then
  command -v apt-get >/dev/null || missing+=("apt-get is not on PATH: the lab runs on Debian 12 or later")
  if [ "$(id -u)" != 0 ]; then
    missing+=("the lab makes namespaces and starts Docker engines: run as root")
  elif ! unshare --net --mount --pid --fork true 2>/dev/null; then
    missing+=("namespaces cannot be made here: use a virtual machine or a privileged container")
  fi
fi
[ ${#missing[@]} -eq 0 ] && exit 0
printf 'Missing prerequisite: %s.\n' "${missing[@]}" >&2
exit 1
