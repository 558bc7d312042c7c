"""The jars that Spark does not ship, fetched once into a folder. Only SQL has a use for them."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from narrspark.cache import cache_folder
from narrspark.errors import NarrsparkError
from narrspark.java import require_java
from narrspark.spark.releases import RELEASE

FOLDER_VARIABLE = "NARRSPARK_JARS"
# Python does the heavy work, so a small JVM that starts fast beats one that optimises hard.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_RESOLVER_KEYS = ("spark.jars.repositories", "spark.jars.ivySettings")
_JAVA_CAUSE = re.compile(r"^Caused by: (.+)", re.MULTILINE)
_DELTA_FOR_SPARK = {
    "3.5": "io.delta:delta-spark_2.12:3.3.2",
    "4.0": "io.delta:delta-spark_2.13:4.0.1",
    "4.1": "io.delta:delta-spark_4.1_2.13:4.4.1",
}
DELTA = _DELTA_FOR_SPARK.get(RELEASE, _DELTA_FOR_SPARK["4.1"])
_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
_CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog"


def with_delta(conf: Mapping[str, str]) -> dict[str, str]:
    """Properties to launch a JVM with. Jars that the user or the platform supplies are kept."""
    supplied = [conf.get("spark.jars", ""), conf.get("spark.jars.packages", ""), *_shipped_jars()]
    jars = [] if "delta-spark" in " ".join(supplied) else fetch_jars(DELTA, conf)
    added = {"spark.jars": [jar.as_uri() for jar in jars], "spark.sql.extensions": [_EXTENSION]}
    lists = {key: dict.fromkeys([*conf.get(key, "").split(","), *added[key]]) for key in added}
    joined = {key: ",".join(filter(None, items)) for key, items in lists.items()}
    return {"spark.sql.catalog.spark_catalog": _CATALOG, **conf, **joined}


def spark_home() -> Path:
    return Path(os.environ.get("SPARK_HOME") or str(files("pyspark")))


def folder_of(package: str, root: Path | None = None) -> Path:
    root = root or Path(os.environ.get(FOLDER_VARIABLE) or cache_folder() / "jars")
    return root.absolute() / package.partition(":")[2].replace(":", "-")


def find_jars(package: str, root: Path | None = None) -> list[Path]:
    return sorted(folder_of(package, root).glob("*.jar"))


def fetch_jars(package: str, conf: Mapping[str, str], root: Path | None = None) -> list[Path]:
    """A Maven package's jars. If they are not here yet, `conf` may name their repositories."""
    folder = folder_of(package, root)
    if not find_jars(package, root):
        require_java()
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not find_jars(package, root):
                    print(f"Fetching {package}, once", file=sys.stderr, flush=True)
                    _resolve(package, folder, conf)
        except OSError as error:
            raise _unavailable(package, str(error)) from error
    return find_jars(package, root)


def _resolve(package: str, folder: Path, conf: Mapping[str, str]) -> None:
    """Let a spark-submit of its own resolve the jars, which keeps Ivy's output off the screen."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        program = Path(scratch, "empty.py")
        program.touch()
        command = [
            str(spark_home() / "bin" / ("spark-submit.cmd" if os.name == "nt" else "spark-submit")),
            *("--master", "local", "--packages", package),
            *("--conf", f"spark.jars.ivy={scratch}"),
            *("--conf", f"spark.pyspark.python={sys.executable}"),
            # Ivy fails on a ~/.m2 that holds a dependency's POM but not its jar.
            *("--driver-java-options", f'{QUICK_JVM} "-Duser.home={scratch}"'),
            *(f"--conf={key}={conf[key]}" for key in _RESOLVER_KEYS if key in conf),
            str(program),
        ]
        # Spark would look up the machine's own name, which fails while buildah builds an image.
        variables = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}
        run = subprocess.run(command, env=variables, capture_output=True)
        if run.returncode != 0:
            causes = _JAVA_CAUSE.findall(run.stderr.decode(errors="replace"))
            raise _unavailable(package, (causes or ["no Maven repository supplied them"])[-1])
        shipped = set(map(_artifact, _shipped_jars()))
        for jar in Path(scratch, "jars").glob("*.jar"):
            if _artifact(jar.name.partition("_")[2]) in shipped:  # Ivy writes GROUP_ARTIFACT
                jar.unlink()
        shutil.rmtree(folder, ignore_errors=True)
        Path(scratch, "jars").rename(folder)


def _shipped_jars() -> list[str]:
    return [jar.name for jar in spark_home().glob("jars/*.jar")]


def _artifact(jar_name: str) -> str:
    return re.sub(r"-\d.*", "", jar_name)


def _unavailable(package: str, cause: str) -> NarrsparkError:
    return NarrsparkError(
        f"cannot fetch the jars of {package} ({cause}). Run `narrspark fetch FOLDER` on "
        f"a connected machine and point {FOLDER_VARIABLE} at a copy of FOLDER/jars, or name a "
        "repository in spark.jars.repositories."
    )
