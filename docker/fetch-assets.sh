#!/bin/sh
# Fill $NARRSPARK_JARS and $NARRSPARK_MODELS, so that no job needs the internet.
set -eu

mkdir -p "${NARRSPARK_JARS:?}" "${NARRSPARK_MODELS:?}"
narrspark doctor --fetch delta models "$@"
chmod -R a+rX "$NARRSPARK_JARS" "$NARRSPARK_MODELS"
