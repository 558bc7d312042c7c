#!/bin/bash
# Standalone:  master [OPTION...] | worker [OPTION...] MASTER_URL
# Kubernetes:  driver ARGUMENT... | executor, as Spark starts its pods
# Anything else is run as a command.
set -eu

SPARK_HOME=${SPARK_HOME:-$(find_spark_home.py)}
export SPARK_HOME
role=${1:?name a role or a command}
shift
case $role in
    master) exec "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.master.Master "$@" ;;
    worker) exec "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.worker.Worker "$@" ;;
    driver)
        cd "$(mktemp -d)" # Spark puts a job's files into the working folder
        exec "$SPARK_HOME/bin/spark-submit" --deploy-mode client \
            --conf "spark.driver.bindAddress=$SPARK_DRIVER_BIND_ADDRESS" \
            --conf "spark.executorEnv.SPARK_DRIVER_POD_IP=$SPARK_DRIVER_BIND_ADDRESS" "$@"
        ;;
    executor)
        cd "$(mktemp -d)"
        options=()
        for name in $(printf '%s\n' "${!SPARK_JAVA_OPT_@}" | sort -V); do
            options+=("${!name}")
        done
        classes=${SPARK_CONF_DIR:-$SPARK_HOME/conf}:${SPARK_CLASSPATH:-.}:$SPARK_HOME/jars/\*:$PWD
        exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" "${options[@]}" "-Xmx$SPARK_EXECUTOR_MEMORY" \
            -cp "$classes" org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend \
            --app-id "$SPARK_APPLICATION_ID" --driver-url "$SPARK_DRIVER_URL" \
            --executor-id "$SPARK_EXECUTOR_ID" --cores "$SPARK_EXECUTOR_CORES" \
            --podName "$SPARK_EXECUTOR_POD_NAME" --hostname "$SPARK_EXECUTOR_POD_IP" \
            --resourceProfileId "$SPARK_RESOURCE_PROFILE_ID"
        ;;
    *) exec "$role" "$@" ;;
esac
