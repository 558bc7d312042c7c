"""Films: finding them on the driver, and loading them on executors."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from narrspark.formats.limits import Limits
from narrspark.formats.scripts import read_script
from narrspark.formats.summaries import read_summary
from narrspark.locations import absolute
from narrspark.records import Film, Rejection
from narrspark.sources.files import FileRef, read_bytes


@dataclass(frozen=True)
class FilmSource:
    movie_id: str
    title: str
    script: FileRef
    summary: FileRef


def find_films(
    inputs: Sequence[str], *, collection: str | None = None, limits: Limits
) -> tuple[list[FilmSource], list[Rejection]]:
    films, rejections = [], []
    for root in map(Path, map(absolute, inputs)):
        for folder in [root] if any(root.glob("script.*")) else sorted(root.glob("*/")):
            movie_id = f"{collection}/{folder.name}" if collection else folder.name
            script, summary = next(folder.glob("script.*"), None), folder / "summary.txt"
            if script and summary.exists():
                refs = FileRef(str(script)), FileRef(str(summary))
                films.append(FilmSource(movie_id, folder.name, *refs))
            else:
                rejections.append(Rejection(movie_id, str(folder), "no script or no summary"))
    return films, rejections


def film_digest(source: FilmSource, limits: Limits) -> str:
    """A hash of the two texts' bytes, which does not parse them."""
    digest = hashlib.sha256()
    for ref in (source.script, source.summary):
        digest.update(hashlib.sha256(read_bytes(ref, limits)).digest())
    return digest.hexdigest()


def load_film(source: FilmSource, limits: Limits) -> Film:
    sentences = read_summary(read_bytes(source.summary, limits), str(source.summary))
    script = read_script(read_bytes(source.script, limits), str(source.script), limits)
    return Film(script.scenes, sentences, script.warnings)


def film_paths(source: FilmSource) -> tuple[str, str]:
    """The script's and the summary's place, as the `movies` table shows them."""
    return str(source.script), str(source.summary)
