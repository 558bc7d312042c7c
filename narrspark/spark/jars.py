"""The jars that Spark does not ship, fetched once into a folder."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pyspark.find_spark_home import _find_spark_home

from narrspark.cache import cache_folder
from narrspark.errors import NarrsparkError

FOLDER_VARIABLE = "NARRSPARK_JARS"
_RESOLVER_KEYS = ("spark.jars.repositories", "spark.jars.ivySettings")


@dataclass(frozen=True)
class Library:
    name: str
    coordinate: str
    main_class: str
    way_round: str


DELTA = Library(
    "delta",
    "io.delta:delta-spark_4.1_2.13:4.4.1",
    "io.delta.sql.DeltaSparkSessionExtension",
    way_round="use --format parquet, which needs none",
)
S3 = Library(
    "s3",
    "org.apache.hadoop:hadoop-aws:3.4.2",
    "org.apache.hadoop.fs.s3a.S3AFileSystem",
    way_round="keep the warehouse on a local or mounted disk",
)
LIBRARIES = {library.name: library for library in (DELTA, S3)}


def spark_home() -> Path:
    return Path(_find_spark_home())


def folder_of(library: Library) -> Path:
    root = Path(os.environ.get(FOLDER_VARIABLE) or cache_folder() / "jars").absolute()
    return root / library.coordinate.partition(":")[2].replace(":", "-")


def find_jars(library: Library) -> list[Path]:
    return sorted(folder_of(library).glob("*.jar"))


def fetch_jars(library: Library, conf: Mapping[str, str]) -> list[Path]:
    """The library's jars, resolved through the repositories that `conf` names if not yet here."""
    folder = folder_of(library)
    if not find_jars(library):
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not find_jars(library):
                    print(f"Fetching {library.coordinate}, once", file=sys.stderr, flush=True)
                    _resolve(library, folder, conf)
        except OSError as error:
            raise _unavailable(library, str(error)) from error
    return find_jars(library)


def _resolve(library: Library, folder: Path, conf: Mapping[str, str]) -> None:
    """Let a spark-submit of its own resolve the jars, which keeps Ivy's output off the screen."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        program = Path(scratch, "empty.py")
        program.touch()
        command = [
            str(spark_home() / "bin" / "spark-submit"),
            *("--master", "local", "--packages", library.coordinate),
            *("--conf", f"spark.jars.ivy={scratch}"),
            *("--conf", f"spark.pyspark.python={sys.executable}"),
            # Ivy fails on a ~/.m2 that holds a dependency's POM but not its jar.
            *("--driver-java-options", f'"-Duser.home={scratch}"'),
            *(f"--conf={key}={conf[key]}" for key in _RESOLVER_KEYS if key in conf),
            str(program),
        ]
        if subprocess.run(command, capture_output=True).returncode != 0:
            raise _unavailable(library, "no Maven repository supplied them")
        shipped = {_artifact(jar.name) for jar in (spark_home() / "jars").glob("*.jar")}
        for jar in Path(scratch, "jars").glob("*.jar"):
            if _artifact(jar.name.partition("_")[2]) in shipped:  # Ivy writes GROUP_ARTIFACT
                jar.unlink()
        shutil.rmtree(folder, ignore_errors=True)
        Path(scratch, "jars").rename(folder)


def _artifact(jar_name: str) -> str:
    return re.sub(r"-\d.*", "", jar_name)


def _unavailable(library: Library, cause: str) -> NarrsparkError:
    return NarrsparkError(
        f"cannot fetch the jars of {library.coordinate} ({cause}). Run `narrspark doctor --fetch "
        f"{library.name}` on a connected machine and point {FOLDER_VARIABLE} at a copy of its jar "
        f"folder, or name a repository in spark.jars.repositories, or {library.way_round}."
    )
