"""`narrspark parse`: what is read from a file or a series' folder, as JSON."""

import argparse
import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from narrspark.cli.options import add_assignments
from narrspark.errors import InputError, UsageError

if TYPE_CHECKING:
    from narrspark.formats.settings import ReadingSettings

HELP = "Print as JSON what is read from a script, transcript, subtitle file, summary or series."
EXAMPLE = "narrspark parse script.pdf > scenes.json\n  narrspark parse shows/low_water"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="INPUT", help="a file or a series' folder; a path or a URI")
    parser.add_argument(
        "--as",
        dest="kind",
        choices=("script", "transcript", "subtitles", "summary"),
        help="what the file is (default: told from its name, its folder or its text)",
    )
    parser.add_argument("--episode", metavar="ID", help="of a series, print this episode in full")
    add_assignments(parser, "--set", "settings", "`encoding` or one of the `limits`")


def run(args: argparse.Namespace) -> int:
    from pyarrow import fs

    from narrspark.formats.settings import ReadingSettings
    from narrspark.settings import override
    from narrspark.sources.listing import kind_of
    from narrspark.sources.series import holds_series
    from narrspark.sources.series_readout import file_readout

    settings = override(ReadingSettings(), args.settings or {})
    is_folder = kind_of(args.file) == fs.FileType.Directory or holds_series(args.file)
    if args.kind if is_folder else args.episode:
        raise UsageError("--as is for a file, and --episode for a series' folder")
    if is_folder:
        readout = _folder_readout(args.file, args.episode and args.episode.upper(), settings)
    else:
        readout = file_readout(args.file, args.kind, settings)
    print(json.dumps(readout, indent=2))
    return 0


def _folder_readout(
    folder: str, episode_id: str | None, settings: "ReadingSettings"
) -> dict[str, Any]:
    from narrspark.sources.series import find_series, holds_series
    from narrspark.sources.series_readout import series_readout

    found, rejections = find_series([folder])
    if not found:
        hint = "" if holds_series(folder) else "; for a film, name its script, summary or subtitles"
        raise InputError(rejections[0].path, rejections[0].reason + hint)
    ids = [episode.episode_id for series in found for episode in series.episodes]
    if episode_id and episode_id not in ids:
        raise UsageError(f"{folder} has no episode {episode_id}; it has {ids[0]} to {ids[-1]}")
    return {
        "kind": "series",
        "series": [series_readout(series, settings, episode_id) for series in found],
        "rejections": [asdict(rejection) for rejection in rejections],
    }
