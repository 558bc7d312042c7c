"""The `narrspark` command.

Each command is a module with HELP, EXAMPLE, `add_arguments(parser)` and `run(args) -> int`.
It imports what is slow inside `run`, so that `--help` answers at once.
"""

import argparse
import keyword
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from narrspark import __version__
from narrspark.errors import NarrsparkError, UsageError

COMMANDS = (
    "demo", "align", "embed", "recap", "sql", "parse", "evaluate", "fit",
    "report", "search", "export", "import", "remove", "fetch", "doctor",
)  # fmt: skip


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="narrspark",
        description="Align screenplays with plot summaries, and pick recaps for series.",
        epilog="example: narrspark demo",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"narrspark.cli.commands.{name}{'_' * keyword.iskeyword(name)}")
        command = commands.add_parser(
            name,
            help=module.HELP,
            description=module.HELP,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except NarrsparkError as error:
        print(f"narrspark: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        print("narrspark: interrupted", file=sys.stderr)
        return 130
    return status
