"""narrspark demo"""

import argparse
from contextlib import AbstractContextManager, nullcontext
from importlib.resources import as_file, files
from pathlib import Path

from narrspark.cli.commands import align, recap
from narrspark.cli.options import add_spark_arguments, chosen_engine, spark_conf
from narrspark.errors import UsageError

HELP = "Run both jobs on three short films and a short series, and write a report."
EXAMPLE = "narrspark demo --out demo-warehouse"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="WAREHOUSE", default="demo-warehouse")
    parser.add_argument("--format", choices=("delta", "parquet"), help="(default: delta)")
    add_spark_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from narrspark.cli.tour import print_tour
    from narrspark.evaluation.links import read_gold
    from narrspark.locations import absolute, is_remote
    from narrspark.report.site import write_report
    from narrspark.warehouse.reader import open_warehouse

    if is_remote(args.out):
        raise UsageError("the demo writes its report into the warehouse, so --out must be local")
    session: AbstractContextManager[object] = nullcontext()
    if (engine := chosen_engine(args)) == "spark":
        from narrspark.spark.session import spark_session

        session = spark_session(conf=spark_conf(args), verbose=args.verbose)
    with as_file(files("narrspark") / "sample") as sample, session:
        films, series = str(sample / "films"), str(sample / "series")
        for command, arguments in ((align, [films, series]), (recap, [series, "--clips=4"])):
            parser = argparse.ArgumentParser()
            command.add_arguments(parser)
            job_args = parser.parse_args([*arguments, f"--out={args.out}", f"--engine={engine}"])
            job_args.format, job_args.verbose = args.format, args.verbose
            if status := command.run(job_args):
                return int(status)
        labels = {name: gold.links for name, gold in read_gold(sample / "labels").items()}
    snapshot = open_warehouse(args.out)
    print_tour(snapshot)
    index = write_report(snapshot, Path(absolute(args.out), "report"), gold=labels)
    print(f'Next: narrspark search {args.out} "two people fall in love"')
    print(f"Open the report, whose gold links are model-labelled: {index.as_uri()}")
    return 0
