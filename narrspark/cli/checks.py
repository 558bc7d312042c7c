"""What `narrspark doctor` looks at. A check downloads nothing."""

import platform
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


@dataclass(frozen=True)
class Finding:
    """A "note" does not stop a local run on a connected machine; a "FAIL" does."""

    status: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def all_checks() -> Iterator[Finding]:
    yield check_java()
    packages = list(check_packages())
    yield from packages
    if all(finding.status == "ok" for finding in packages):  # the rest import those packages
        yield from check_spark()
        yield from check_models()
        yield check_gpu()


def check_java() -> Finding:
    try:
        return Finding("ok", "java", f"version {require_java()}")
    except NarrsparkError as error:
        return Finding("note", "java", f"the local engine needs none. {error}")


def check_packages() -> Iterator[Finding]:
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
    yield from (Finding("FAIL", "versions", fault) for fault in faults)
    if not faults:
        own = f"narrspark {version('narrspark')} on Python {platform.python_version()}"
        yield Finding("ok", "versions", f"{own}, with every package in range")


def check_spark() -> Iterator[Finding]:
    from narrspark.spark.jars import DELTA, find_jars, folder_of, spark_home

    home, wanted = spark_home(), version("pyspark")
    if any(home.glob(f"jars/spark-core_*-{wanted}.jar")):
        yield Finding("ok", "spark", f"{wanted} in {home}")
    else:
        yield Finding("FAIL", "spark", f"{home} is not Spark {wanted}; mend or unset SPARK_HOME")
    if find_jars(DELTA):
        yield Finding("ok", "jars", f"delta in {folder_of(DELTA)}")
    else:
        yield Finding("note", "jars", f"delta, for SQL on Delta's log, {_not_here_yet('delta')}")


def check_models() -> Iterator[Finding]:
    from narrspark.encoders.models import find_local

    for name in dict.fromkeys(m if isinstance(m, str) else m.model for m in preset_models()):
        if folder := find_local(name):
            yield Finding("ok", "models", f"{name} in {folder}")
        else:
            yield Finding("note", "models", f"{name} {_not_here_yet('models')}")


def check_gpu() -> Finding:
    from narrspark.encoders.devices import Device, torch_device

    if shutil.which("nvidia-smi") is None:
        return Finding("note", "gpu", "none, so the CPU is used; a GPU needs NVIDIA's driver")
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True)
    if listing.returncode != 0:
        return Finding("FAIL", "gpu", "nvidia-smi fails; reinstall or reload NVIDIA's driver")
    try:
        torch_device(Device(gpu="0"))
    except NarrsparkError:
        return Finding("FAIL", "gpu", "torch sees no GPU; install its CUDA build for this driver")
    count = len(listing.stdout.splitlines())
    return Finding("ok", "gpu", f"{count} found; ask Spark for them as conf/gpu.conf does")


def _not_here_yet(name: str) -> str:
    return f"is fetched on first use, or now with `narrspark doctor --fetch {name}`"
