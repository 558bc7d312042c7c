"""narrspark sql"""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from narrspark.cli.options import add_spark_arguments, open_warehouse
from narrspark.errors import NarrsparkError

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
    engine = open_warehouse(args).engine
    from narrspark.api.queries import open_queries
    from narrspark.cli.results import TABLE_ROWS, print_result

    limit = TABLE_ROWS + 1 if args.output == "table" else None
    read = partial(print_result, output=args.output)
    with open_queries(args.warehouse, engine, args.query) as queries:
        answer = partial(queries.stream, read=read, limit=limit)
        if args.query is None:
            return _prompt(answer)
        answer(args.query)
    return 0


def _prompt(answer: Callable[[str], None]) -> int:
    """Answer statements until the input ends. A piped script fails if any statement did."""
    from narrspark.warehouse.views import VIEWS

    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() history and editing)
        print(f"Views: {', '.join(VIEWS)}", file=sys.stderr)
        print("End a query with a semicolon. Leave with `exit` or Ctrl-D.", file=sys.stderr)
    failed = False
    for statement in _statements(interactive=interactive):
        try:
            answer(statement)
        except NarrsparkError as error:
            print(f"narrspark: {error}", file=sys.stderr)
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
