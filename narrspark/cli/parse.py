"""`narrspark parse`: one screenplay as JSON."""

import argparse
import json
from dataclasses import asdict

HELP = "Print a screenplay's scenes, action and dialogue as JSON. Needs no Java."
EXAMPLE = "narrspark parse script.pdf > scenes.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="plain text, HTML, Fountain, FDX, PDF or XML; a path or a URI"
    )


def run(args: argparse.Namespace) -> int:
    from narrspark.formats.limits import Limits
    from narrspark.formats.screenplay.scripts import read_script
    from narrspark.sources.files import FileRef, read_bytes

    limits = Limits()
    script = read_script(read_bytes(FileRef(args.file), limits), args.file, limits)
    print(json.dumps(asdict(script), indent=2))
    return 0
