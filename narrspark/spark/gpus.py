"""GPU requests: refusing those that cannot be met, and finding a task's own device."""

import json
import os
import subprocess
import time
from collections.abc import Mapping
from typing import Any

from pyspark import TaskContext
from pyspark.sql import SparkSession

from narrspark.encoders.devices import Device
from narrspark.errors import NarrsparkError, UsageError

_TASK_AMOUNT = "spark.task.resource.gpu.amount"
_EXECUTOR_AMOUNT = "spark.executor.resource.gpu.amount"
_WORKER_AMOUNT = "spark.worker.resource.gpu.amount"
_WORKER_SCRIPT = "spark.worker.resource.gpu.discoveryScript"


def task_device() -> Device:
    """The GPU address and the cores that Spark gave the running task."""
    task = TaskContext.get()
    if task is None:
        return Device()
    gpus = task.resources().get("gpu")
    threads = task.cpus()
    os.environ["RAYON_NUM_THREADS"] = str(threads)  # the tokenizers' pool
    return Device(gpu=gpus.addresses[0] if gpus and gpus.addresses else None, threads=threads)


def check_gpu_request(conf: Mapping[str, str], *, complete: bool) -> None:
    """Refuse properties with which Spark would hang, or quietly use the CPU.

    Unless `complete`, a properties file may yet supply what is missing.
    """
    for_task, for_executor = _amount(conf, _TASK_AMOUNT), _amount(conf, _EXECUTOR_AMOUNT)
    master = conf.get("spark.master", "")
    if (for_task or for_executor) and (master == "local" or master.startswith("local[")):
        raise UsageError(
            f"master {master} cannot assign GPUs; on one machine use a master such as "
            "local-cluster[1,4,4096], as conf/gpu.conf does"
        )
    if complete and for_executor and not for_task:
        raise UsageError(f"executors would hold GPUs that no task gets; set {_TASK_AMOUNT}")
    if complete and for_task > for_executor:
        raise UsageError(
            f"a task asks for {for_task:g} GPUs but an executor has {for_executor:g}; "
            f"set {_EXECUTOR_AMOUNT}"
        )
    if complete and for_executor and master.startswith("local-cluster"):
        _check_own_gpus(conf, wanted=for_executor)


def _check_own_gpus(conf: Mapping[str, str], *, wanted: float) -> None:
    """A local cluster's worker that lacks its GPUs ends the driver's JVM without a word."""
    offered, script = _amount(conf, _WORKER_AMOUNT), conf.get(_WORKER_SCRIPT)
    if offered < wanted or not script:
        raise UsageError(f"set {_WORKER_AMOUNT} to at least {wanted:g}, and {_WORKER_SCRIPT}")
    try:
        run = subprocess.run([os.path.abspath(script)], capture_output=True, text=True, check=True)
        found = len(json.loads(run.stdout)["addresses"])
    except subprocess.CalledProcessError as error:
        said = error.stderr.strip().rpartition("\n")[2]
        raise NarrsparkError(f"GPUs were requested, but {script} failed: {said}") from error
    except (OSError, ValueError, KeyError) as error:
        raise NarrsparkError(f"cannot use the GPU discovery script {script}: {error}") from error
    if found < offered:
        raise NarrsparkError(f"{offered:g} GPU(s) were requested, but {script} finds {found}")


def await_gpus(spark: SparkSession, *, seconds: float) -> None:
    """If GPUs are requested, return once an executor holds them; else say why none will."""
    conf = dict(spark.sparkContext.getConf().getAll())
    wanted = _amount(conf, _EXECUTOR_AMOUNT)
    if not wanted:
        return
    context: Any = spark.sparkContext
    if context.master.startswith("spark://") and "," not in context.master:
        offered = _most_gpus_on_a_worker(context)
        if offered < wanted:
            raise NarrsparkError(
                f"an executor needs {wanted:g} GPU(s), but no worker of {context.master} offers "
                f"more than {offered}; start workers with spark.worker.resource.gpu.amount and "
                "spark.worker.resource.gpu.discoveryScript"
            )
    deadline = time.monotonic() + seconds
    while len(context._jsc.sc().statusTracker().getExecutorInfos()) < 2:  # one is the driver
        if time.monotonic() > deadline or context._jsc.sc().isStopped():
            raise NarrsparkError(
                f"no executor with {wanted:g} GPU(s) started within {seconds:g} seconds; check "
                "the discovery script and that GPUs are free, or raise run.gpu_wait_seconds"
            )
        time.sleep(0.2)


def _most_gpus_on_a_worker(context: Any) -> int:
    """Ask a standalone master, which would itself queue an impossible request for ever."""
    spark = context._jvm.org.apache.spark
    address = spark.rpc.RpcAddress.fromSparkURL(context.master)
    master = context._jsc.sc().env().rpcEnv().setupEndpointRef(address, "Master")
    request = getattr(getattr(spark.deploy, "DeployMessages$RequestMasterState$"), "MODULE$")
    any_type = context._jvm.scala.reflect.ClassTag.Any()
    workers = [w for w in master.askSync(request, any_type).workers() if w.isAlive()]
    offers = [worker.resources().get("gpu") for worker in workers]
    return max((o.get().addresses().size() for o in offers if o.isDefined()), default=0)


def _amount(conf: Mapping[str, str], key: str) -> float:
    try:
        return float(conf.get(key, 0))
    except ValueError as error:
        raise UsageError(f"{key} must be a number, not {conf[key]!r}") from error
