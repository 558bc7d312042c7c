"""From a command's flags to a running job, and from a finished job to a summary."""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from narrspark.cli.options import spark_conf
from narrspark.locations import absolute
from narrspark.output.cells import printable
from narrspark.pipeline.settings import RunSettings
from narrspark.settings import S, Settings, choose_preset, override, read_config
from narrspark.spark.gpus import await_gpus
from narrspark.spark.job import Job
from narrspark.spark.session import libraries_for, spark_session
from narrspark.warehouse.writer import open_writer, planned_manifest

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_NOTICES_SHOWN = 20


def job_settings(
    args: argparse.Namespace, presets: Mapping[str, S], flags: Mapping[str, Any] | None = None
) -> tuple[S, RunSettings]:
    """The preset, changed by --config, then --set, then the command's own `flags`."""
    preset = choose_preset(presets, args.preset)
    both = create_model("JobSettings", __base__=type(preset), run=(RunSettings, RunSettings()))
    from_file = read_config(args.config) if args.config else {}
    changes = {**from_file, **dict(args.set), **(flags or {})}
    values = override(both(**preset.model_dump()), changes).model_dump()
    run = RunSettings(**values.pop("run"))
    return type(preset)(**values), run


def check_warehouse(args: argparse.Namespace) -> None:
    """Refuse a wrong --out or --format before any slow work."""
    planned_manifest(absolute(args.out), args.format)


def job_session(args: argparse.Namespace) -> AbstractContextManager["SparkSession"]:
    """A session that can write the warehouse `args.out`."""
    location = absolute(args.out)
    libraries = libraries_for(location, planned_manifest(location, args.format).format)
    return spark_session(libraries, conf=spark_conf(args), verbose=args.verbose)


@contextmanager
def running_job(
    args: argparse.Namespace, name: str, settings: Settings, run: RunSettings
) -> Iterator[Job]:
    """Start Spark and take the warehouse `args.out`; record the run if the block ends well."""
    with job_session(args) as spark:
        await_gpus(spark, seconds=run.gpu_wait_seconds)
        with open_writer(args.out, args.format) as writer:
            job = Job(spark, writer, name, settings, run)
            yield job
            job.finish()


def conclude(job: Job, args: argparse.Namespace, summary: str) -> int:
    """Name the rejections, print `summary`, and give the exit status.

    A run that counted nothing as "done" or "unchanged" has failed.
    """
    rejected = [f"rejected {rejection.path}: {rejection.reason}" for rejection in job.rejections]
    print_some(rejected, rest=", all in the table `rejections`")
    seconds = (datetime.now(UTC) - job.started_at).total_seconds()
    print(f"{summary}, {len(job.rejections):,} rejected, in {seconds:.0f} s.")
    print(f"Warehouse: {args.out} ({job.writer.format})")
    processed = job.counts["done"] + job.counts["unchanged"]
    return 1 if not processed or (args.strict and job.rejections) else 0


def print_some(notices: Sequence[str], *, rest: str = "") -> None:
    """The first of what may be thousands of notices, on stderr."""
    for notice in notices[:_NOTICES_SHOWN]:
        print(printable(notice), file=sys.stderr)
    if len(notices) > _NOTICES_SHOWN:
        print(f"and {len(notices) - _NOTICES_SHOWN:,} more{rest}", file=sys.stderr)
