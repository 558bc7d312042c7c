"""The flags that several commands share."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from narrspark.api.results import Tell
    from narrspark.api.warehouse import Warehouse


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
    parser.add_argument(
        "--conf",
        metavar="KEY=VALUE",
        type=assignment,
        action="append",
        default=[],
        help="a Spark property; may be repeated",
    )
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
    add_set(parser, "one setting, over the preset and the file")


def add_set(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=assignment,
        action="append",
        default=[],
        help=f"{what}; may be repeated",
    )


def settings_of(args: argparse.Namespace) -> dict[str, Any]:
    """--config and --set, as a warehouse's methods take them."""
    return {"config": args.config, "settings": dict(args.set)}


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
        action="store_const",
        const=True,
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

    flags = {
        name: getattr(args, name)
        for name in ("format", "engine", "master", "verbose")
        if name in args
    }
    warehouse = Warehouse(args.warehouse, conf=dict(getattr(args, "conf", ())), tell=tell, **flags)
    if job:
        warehouse.engine.warm_up(job)
    if warehouse.engine.is_local:
        import narrspark.own_process  # noqa: F401
    return warehouse


def assignment(text: str) -> tuple[str, str]:
    key, sign, value = text.partition("=")
    if not sign or not key.strip():
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key.strip(), value.strip()
