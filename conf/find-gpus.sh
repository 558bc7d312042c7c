#!/bin/sh
# Spark's GPU discovery script: prints this machine's GPU addresses as JSON.
set -eu

if ! indices=$(nvidia-smi --query-gpu=index --format=csv,noheader) || [ -z "$indices" ]; then
    echo "find-gpus.sh: nvidia-smi finds no GPU on this machine" >&2
    exit 1
fi
addresses=$(printf '%s\n' "$indices" | sed 's/.*/"&"/' | paste -sd, -)
printf '{"name": "gpu", "addresses": [%s]}\n' "$addresses"
