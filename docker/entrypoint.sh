#!/bin/sh
# master [OPTION...] | worker [OPTION...] MASTER_URL | any other command
set -eu

SPARK_HOME=${SPARK_HOME:-$(find_spark_home.py)}
export SPARK_HOME
role=${1:?name a role or a command}
shift
case $role in
    master) exec "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.master.Master "$@" ;;
    worker) exec "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.worker.Worker "$@" ;;
    *) exec "$role" "$@" ;;
esac
