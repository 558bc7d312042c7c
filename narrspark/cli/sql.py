"""narrspark sql"""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from narrspark.cli.options import add_spark_arguments, spark_conf
from narrspark.errors import NarrsparkError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

HELP = "Query a warehouse with Spark SQL. With no query, open a prompt."
EXAMPLE = 'narrspark sql wh "SELECT movie_id, count(*) FROM alignments GROUP BY 1"'

# Everything up to a semicolon that stands outside quotes and comments.
_STATEMENT = re.compile(
    r"""((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|--[^\n]*|/\*.*?\*/|[^;'"`])*+);""",
    re.DOTALL,
)
_WAYS_OUT = ("exit", "quit", r"\q")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("query", metavar="QUERY", nargs="?")
    parser.add_argument("--output", choices=("table", "csv", "jsonl"), default="table")
    add_spark_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from narrspark.spark.session import libraries_for, spark_session
    from narrspark.warehouse.reader import open_warehouse

    snapshot = open_warehouse(args.warehouse)
    libraries = libraries_for(snapshot.location, snapshot.format)
    # Spark would otherwise expand ${...}, even inside quotes.
    conf = {"spark.sql.variable.substitute": "false", **spark_conf(args)}
    with spark_session(libraries, conf=conf, verbose=args.verbose) as spark:
        if args.query is None:
            return _prompt(spark, args)
        _answer(spark, args.query, args)
    return 0


def _answer(spark: "SparkSession", query: str, args: argparse.Namespace) -> None:
    from narrspark.cli.results import TABLE_ROWS, print_result
    from narrspark.spark.queries import run_query

    limit = TABLE_ROWS + 1 if args.output == "table" else None
    print_result(*run_query(spark, args.warehouse, query, limit=limit), args.output)


def _prompt(spark: "SparkSession", args: argparse.Namespace) -> int:
    """Answer statements until the input ends. A piped script fails if any statement did."""
    from narrspark.spark.failures import SPARK_ERRORS, explain
    from narrspark.spark.views import VIEWS

    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() history and editing)
        print(f"Views: {', '.join(VIEWS)}", file=sys.stderr)
        print("End a query with a semicolon. Leave with `exit` or Ctrl-D.", file=sys.stderr)
    failed = False
    for statement in _statements(interactive=interactive):
        try:
            _answer(spark, statement, args)
        except (NarrsparkError, *SPARK_ERRORS) as error:
            shown = error if isinstance(error, NarrsparkError) else explain(error)
            print(f"narrspark: {shown}", file=sys.stderr)
            failed = True
    return int(failed and not interactive)


def _statements(*, interactive: bool) -> Iterator[str]:
    typed = ""
    while True:
        try:
            line = input(("     ...> " if typed else "narrspark> ") if interactive else "")
        except EOFError:
            break
        except KeyboardInterrupt:
            if not interactive:
                raise
            print()
            typed = ""
            continue
        if not typed and line.strip(" ;").lower() in _WAYS_OUT:
            return
        typed += f"{line}\n"
        while found := _STATEMENT.match(typed):
            typed = typed[found.end() :]
            if found[1].strip():
                yield found[1]
        if not re.sub(r"--.*", "", typed).strip():
            typed = ""
    if typed:
        yield typed
