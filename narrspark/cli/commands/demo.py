"""narrspark demo"""

import argparse
from contextlib import AbstractContextManager, nullcontext
from importlib.resources import as_file, files
from pathlib import Path

from narrspark.cli.options import add_spark_arguments, open_warehouse
from narrspark.cli.runs import conclude
from narrspark.errors import UsageError

HELP = "Run both jobs on three short films and a short series, and write a report."
EXAMPLE = "narrspark demo --out demo-warehouse"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", dest="warehouse", metavar="WAREHOUSE", default="demo-warehouse")
    parser.add_argument("--format", choices=("delta", "parquet"), help="(default: delta)")
    add_spark_arguments(parser)
    parser.set_defaults(strict=False)


def run(args: argparse.Namespace) -> int:
    warehouse = open_warehouse(args, job="align")
    from narrspark.cli.tour import print_tour
    from narrspark.locations import absolute, is_remote
    from narrspark.warehouse import reader

    if is_remote(args.warehouse):
        raise UsageError("the demo writes its report into the warehouse, so --out must be local")
    session: AbstractContextManager[object] = nullcontext()
    if not warehouse.engine.is_local:
        from narrspark.spark.session import spark_session

        session = spark_session(conf=warehouse.engine.conf, verbose=args.verbose)
    with as_file(files("narrspark") / "sample") as sample, session:
        films, series = sample / "films", sample / "series"
        status = conclude(warehouse.align([films, series]), args)
        if status := status or conclude(warehouse.recap(series, clips=4), args):
            return status
        index = warehouse.report(Path(absolute(args.warehouse), "report"), gold=sample / "labels")
    print_tour(reader.open_warehouse(args.warehouse))
    print(f'Next: narrspark search {args.warehouse} "two people fall in love"')
    print(f"Open the report, whose gold links are model-labelled: {index.as_uri()}")
    return 0
