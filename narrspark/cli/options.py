"""The flags that several commands share."""

import argparse
from collections.abc import Callable, Sequence
from inspect import signature
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from narrspark.api.results import Tell
    from narrspark.api.warehouse import Warehouse

T = TypeVar("T")


def add_spark_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=("auto", "local", "spark"),
        default="auto",
        help="auto: Spark under spark-submit, $SPARK_REMOTE, --master or --conf; else local",
    )
    parser.add_argument(
        "--master", metavar="URL", help="Spark's master, or sc://HOST for Spark Connect"
    )
    add_assignments(parser, "--conf", "conf", "a Spark property")
    parser.add_argument("--verbose", action="store_true", help="show Spark's log")


def add_job_arguments(
    parser: argparse.ArgumentParser, presets: Sequence[str], *, needs_out: bool = True
) -> None:
    parser.add_argument(
        "--out",
        dest="warehouse",
        metavar="WAREHOUSE",
        required=needs_out,
        help="a folder or URI, made if it is new",
    )
    parser.add_argument("--preset", choices=presets, default="default")
    parser.add_argument(
        "--format", choices=("delta", "parquet"), help="of a new warehouse (default: delta)"
    )
    add_settings(parser)
    parser.add_argument(
        "--strict",
        action="store_true",
        help="exit with 1 on any rejection, missing summary or answer, or lapsed verdict",
    )
    add_spark_arguments(parser)


def add_replace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--replace",
        action="store_true",
        help="let an unrelated film or series take the place of the one stored under its id",
    )


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE.toml", help="settings that change the preset")
    add_assignments(parser, "--set", "settings", "one setting, over the preset and the file")


def add_assignments(group: argparse._ActionsContainer, flag: str, dest: str, what: str) -> None:
    text = f"{what}; may be repeated"
    group.add_argument(flag, dest=dest, metavar="KEY=VALUE", action=_Assign, help=text)


class _Assign(argparse.Action):
    """Gathers a flag's values in a dict."""

    def __call__(self, _: object, args: argparse.Namespace, text: Any, flag: Any = None) -> None:
        key, sign, value = text.partition("=")
        if not sign or not key.strip():
            raise argparse.ArgumentError(self, f"expected KEY=VALUE, not {text!r}")
        setattr(args, self.dest, (getattr(args, self.dest) or {}) | {key.strip(): value.strip()})


def add_media_arguments(group: argparse._ActionsContainer) -> None:
    group.add_argument("--media", metavar="DIR", help="the folder of your videos, searched by name")
    group.add_argument(
        "--audio-track",
        metavar="TRACK",
        help="a language, or a number from 1 (default: the main one in the subtitles' language)",
    )
    add_no_sync(group)


def add_no_sync(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--no-sync",
        action="store_true",
        help="take the subtitles' times as they are, and do not check them against the sound",
    )


def add_dry_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="only print the tokens that --preset careful would send; write nothing",
    )


def open_warehouse(
    args: argparse.Namespace, tell: "Tell" = lambda _: None, *, job: str | None = None
) -> "Warehouse":
    """With those of the engine's flags that the command has. A job's notices are in its result.

    The workers for `job` start before this process imports anything slow.
    """
    from narrspark.api.warehouse import Warehouse

    warehouse = call(Warehouse, args, args.warehouse, tell=tell)
    if job:
        warehouse.engine.warm_up(job, "narrspark.own_process")
    if warehouse.engine.is_local:
        import narrspark.own_process  # noqa: F401
    return warehouse


def call(method: Callable[..., T], args: argparse.Namespace, *values: object, **named: object) -> T:
    """Options in Python have the names of the flags, so `method` gets each one that it takes."""
    options = (p.name for p in signature(method).parameters.values() if p.kind is p.KEYWORD_ONLY)
    return method(*values, **{n: getattr(args, n) for n in options if n in args} | named)
