#!/usr/bin/env bash
# Makes the given folder a home in which `ansible-test sanity` finds its environments, and so needs no network.
set -euo pipefail
mkdir -p "$1/.ansible/test/cache"
home=$(realpath "$1") root=$(realpath "$(dirname "$0")/../..")
for settings in .config .pip; do # where pip may be told its index
  [ ! -e "$HOME/$settings" ] || ln -s "$HOME/$settings" "$home/"
done

# Unless its cache has one, ansible-test downloads an installer of pip from Ansible's own server. Python brings one.
pip=$(python -c '
from types import SimpleNamespace
from ansible_test._internal.python_requirements import get_venv_packages
print(get_venv_packages(SimpleNamespace(version="3.13"))["pip"])')
echo 'import ensurepip; ensurepip.bootstrap()' >"$home/.ansible/test/cache/get_pip_${pip//./_}.py"

mapfile -t tests < <(sed -e '/^#/d' -e 's/^/--test=/' "$root/tests/tools/sanity/tests.txt")
work=$(mktemp -d) # ansible-test sees no file that git ignores
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/ansible_collections/aifabric/telemetry"
cd "$work/ansible_collections/aifabric/telemetry"
cp -r "$root"/{changelogs,galaxy.yml,meta,plugins} . # a test with nothing to look at gets no environment
HOME=$home ansible-test sanity --prime-venvs --python 3.13 "${tests[@]}"
