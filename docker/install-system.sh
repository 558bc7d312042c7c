#!/bin/sh
# Install Java, Python and any further Debian or Ubuntu packages named. Needs root.
set -eu

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq --yes --no-install-recommends --no-upgrade \
    ca-certificates openjdk-17-jre-headless procps python3-venv "$@" >/dev/null
