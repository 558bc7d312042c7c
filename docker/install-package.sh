#!/bin/sh
# install-package.sh VENV PIP_ARGUMENT...
# Install at the tested versions into a virtual environment. `make` uses this too.
set -eu

venv=$1
shift
[ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv"
set -- --quiet --constraint "$(dirname "$0")/../constraints.txt" "$@"
if command -v uv >/dev/null; then # It takes half of pip's time.
    uv pip install --python "$venv/bin/python" "$@"
else
    "$venv/bin/pip" install --disable-pip-version-check --no-compile "$@"
fi
