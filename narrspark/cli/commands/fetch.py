"""narrspark fetch"""

import argparse
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from narrspark.encoders.settings import EncoderSettings

HELP = "Download the presets' models and Delta's jars into a folder, for machines with no network."
EXAMPLE = "narrspark fetch assets --model intfloat/e5-small-v2"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="gets models/ and jars/")
    parser.add_argument(
        "--model",
        metavar="NAME",
        action="append",
        default=[],
        help="a further model, by its name or folder; may be repeated",
    )


def run(args: argparse.Namespace) -> int:
    from narrspark.encoders.fetching import fetch_models
    from narrspark.errors import NarrsparkError
    from narrspark.java import require_java
    from narrspark.spark.jars import DELTA, fetch_jars

    folder = args.folder.expanduser().absolute()
    fetch_models([*args.model, *preset_models()], folder / "models")
    print(f"export NARRSPARK_MODELS={shlex.quote(str(folder / 'models'))}")
    try:
        require_java()
    except NarrsparkError as error:
        print(f"Left out the jars, which only Spark uses. {error}", file=sys.stderr)
        return 0
    fetch_jars(DELTA, {}, folder / "jars")
    print(f"export NARRSPARK_JARS={shlex.quote(str(folder / 'jars'))}")
    return 0


def preset_models() -> list["str | EncoderSettings"]:
    """An encoder comes with its settings, which decide how it is converted."""
    from narrspark.alignment.settings import PRESETS as ALIGN_PRESETS
    from narrspark.recap.settings import PRESETS as RECAP_PRESETS

    models = (
        preset.encoder if name == preset.encoder.model else name
        for presets in (ALIGN_PRESETS, RECAP_PRESETS)
        for preset in presets.values()
        for name in preset.models()
    )
    return list(dict.fromkeys(models))
