"""What `narrspark doctor` looks at. A check downloads nothing."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, requires, version
from typing import Literal

from packaging.requirements import Requirement

from narrspark.cli.commands.fetch import preset_models
from narrspark.errors import NarrsparkError
from narrspark.java import require_java

_NOT_HERE_YET = "is fetched on first use; `narrspark fetch FOLDER` gets it ahead of time"
_DRIVERS_CUDA = re.compile(r"CUDA (?:UMD )?Version: *(\d+\.\d+)")


@dataclass(frozen=True)
class Diagnosis:
    """A "note" does not stop a local run on a connected machine; a "FAIL" does."""

    status: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def all_checks() -> Iterator[Diagnosis]:
    yield check_java()
    packages = list(check_packages())
    yield from packages
    if all(finding.status == "ok" for finding in packages):  # the rest import those packages
        yield from check_spark()
        yield from check_models()
        yield check_gpu()


def check_java() -> Diagnosis:
    try:
        return Diagnosis("ok", "java", f"version {require_java()}")
    except NarrsparkError as error:
        return Diagnosis("note", "java", f"the local engine needs none. {error}")


def check_packages() -> Iterator[Diagnosis]:
    needed = [Requirement(line) for line in requires("narrspark") or ()]
    faults = []
    for requirement in needed:
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        try:
            found = version(requirement.name)
        except PackageNotFoundError:
            found = None
        if found is None or not requirement.specifier.contains(found, prereleases=True):
            faults.append(
                f"{requirement.name} is {found or 'missing'}; pip install '{requirement}'"
            )
    yield from (Diagnosis("FAIL", "versions", fault) for fault in faults)
    if not faults:
        own = f"narrspark {version('narrspark')} on Python {platform.python_version()}"
        yield Diagnosis("ok", "versions", f"{own}, with every package in range")


def check_spark() -> Iterator[Diagnosis]:
    from narrspark.spark.jars import DELTA, find_jars, folder_of, spark_home

    home, wanted = spark_home(), version("pyspark")
    if any(home.glob(f"jars/spark-core_*-{wanted}.jar")):
        yield Diagnosis("ok", "spark", f"{wanted} in {home}")
    else:
        yield Diagnosis("FAIL", "spark", f"{home} is not Spark {wanted}; mend or unset SPARK_HOME")
    if find_jars(DELTA):
        yield Diagnosis("ok", "jars", f"delta in {folder_of(DELTA)}")
    else:
        yield Diagnosis("note", "jars", f"delta, for SQL on Delta's log, {_NOT_HERE_YET}")


def check_models() -> Iterator[Diagnosis]:
    from narrspark.encoders.models import find_local

    for name in dict.fromkeys(m if isinstance(m, str) else m.model for m in preset_models()):
        if folder := find_local(name):
            yield Diagnosis("ok", "models", f"{name} in {folder}")
        else:
            yield Diagnosis("note", "models", f"{name} {_NOT_HERE_YET}")


def check_gpu() -> Diagnosis:
    from narrspark.encoders.cuda import try_gpus

    if shutil.which("nvidia-smi") is None:
        return Diagnosis("note", "gpu", "none, so the CPU is used; a GPU needs NVIDIA's driver")
    report = subprocess.run(["nvidia-smi"], capture_output=True, text=True)
    if report.returncode != 0:
        return Diagnosis("FAIL", "gpu", "nvidia-smi fails; reinstall or reload NVIDIA's driver")
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return Diagnosis("note", "gpu", "CUDA_VISIBLE_DEVICES hides every GPU, so the CPU is used")
    newest = _DRIVERS_CUDA.search(report.stdout)
    try:
        cards = try_gpus(drivers_cuda=newest[1] if newest else None)
    except NarrsparkError as error:
        return Diagnosis("FAIL", "gpu", str(error))
    advice = "ask Spark for GPUs as conf/gpu.conf does"
    return Diagnosis("ok", "gpu", f"a kernel ran on {', '.join(cards)}; {advice}")
