#!/bin/sh
# install-package.sh VENV PIP_ARGUMENT...
# Install at the tested versions into a virtual environment. `make` uses this too.
set -eu

venv=$1
shift
[ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    --constraint "$(dirname "$0")/../constraints.txt" "$@"
