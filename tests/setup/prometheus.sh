#!/usr/bin/env bash
# Unpacks Debian 13's Prometheus and promtool into the given folder, leaving the system's sources alone.
# Debian 12's build has no Kubernetes discovery.
set -euo pipefail
target=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir -p "$work/parts" "$work/lists/partial" "$work/cache/archives/partial" "$target"

# shellcheck disable=SC2016  # apt expands these names itself
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -E '/debian/?$' | sed -n 1p)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$work/sources.list"
apt=(apt-get -qq
  -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o APT::Sandbox::User=root)
"${apt[@]}" update
(cd "$work" && "${apt[@]}" download prometheus promtool)
for package in "$work"/*.deb; do dpkg -x "$package" "$target"; done
"$target/usr/bin/prometheus" --version >/dev/null
