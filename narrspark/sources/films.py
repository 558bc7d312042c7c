"""Films: finding them on the driver, and loading them on executors."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.formats.episodes.notes import Notes
from narrspark.formats.given_scenes import read_given_scenes
from narrspark.formats.language import language_warning
from narrspark.formats.left_out import left_out
from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.scripts import read_script
from narrspark.formats.summaries import read_summary
from narrspark.locations import absolute
from narrspark.records import Film, Rejection, Script, Sentence
from narrspark.sources.archives import has_member
from narrspark.sources.files import Digest, FileRef, read_bytes
from narrspark.sources.film_subtitles import without_disc
from narrspark.sources.layouts import ALPHA, J, archive_title, films_at, lone_film
from narrspark.sources.listing import (
    FilmSource,
    Folders,
    Found,
    base_name,
    clashes,
    kind_of,
    nfc,
    rejection,
)
from narrspark.sources.manifests import is_manifest, manifest_films
from narrspark.sources.summscreen import is_summscreen_file
from narrspark.sources.videos import counted_rate


def find_films(
    inputs: Sequence[str],
    *,
    collection: str | None = None,
    limits: Limits,
    folders: Folders | None = None,
) -> tuple[list[FilmSource], list[Rejection]]:
    """Every film under `inputs`, and a rejection for each input that cannot be one.

    This lists folders and streams manifests. It keeps no text and opens no film's files. Series
    are passed over.
    """
    folders = folders or Folders()
    found = (item for location in _locations(inputs) for item in _found(location, folders, limits))
    return films_of(found, collection)


def films_of(
    found: Iterable[Found], collection: str | None
) -> tuple[list[FilmSource], list[Rejection]]:
    """The films in the order of their ids. Those that share an id are all rejected."""
    prefix = f"{nfc(collection)}/" if collection else ""
    by_id: dict[str, list[FilmSource]] = defaultdict(list)
    rejections = []
    # A film that two INPUTs both reach is still one film.
    for item in dict.fromkeys(found):
        if isinstance(item, Rejection):
            rejections.append(replace(item, title_id=prefix + item.title_id))
        else:
            named = replace(item, movie_id=prefix + item.movie_id) if prefix else item
            by_id[named.movie_id].append(named)
    rejections += [clash for rivals in by_id.values() if rivals[1:] for clash in _clashes(rivals)]
    return [rivals[0] for _, rivals in sorted(by_id.items()) if not rivals[1:]], rejections


def _locations(inputs: Sequence[str]) -> list[str]:
    """Both halves of one ScriptBase checkout stand for the checkout, so that they are joined."""
    locations = dict.fromkeys(map(absolute, inputs))
    for location in list(locations):
        checkout = location.removesuffix(f"/{J}")
        if checkout != location and f"{checkout}/{ALPHA}" in locations:
            del locations[location], locations[f"{checkout}/{ALPHA}"]
            locations[checkout] = None
    return list(locations)


def _found(location: str, folders: Folders, limits: Limits) -> Iterator[Found]:
    try:
        kind = kind_of(location)
        if kind == fs.FileType.NotFound:
            raise InputError(location, "no such file or folder")
        if is_manifest(location):
            yield from manifest_films(location, limits)
        elif kind == fs.FileType.Directory or archive_title(location):
            yield from films_at(location, folders)
        elif not is_summscreen_file(location):
            yield lone_film(location)
    except InputError as error:
        yield rejection(base_name(location), error.path, error.reason)


def _clashes(rivals: list[FilmSource]) -> Iterator[Rejection]:
    paths = [rival.path for rival in rivals]
    if len(set(paths)) < len(paths):
        paths = [str(rival.summary or rival.subtitles) for rival in rivals]
    return clashes(rivals[0].movie_id, rivals[0].movie_id, paths)


def film_digest(source: FilmSource, limits: Limits) -> Digest:
    """A hash of the film's files' bytes, which does not parse them."""
    source = _as_packed(source, limits)
    digest, size = hashlib.sha256(), 0
    discs = source.subtitles.parts if source.subtitles else [None]
    for ref in (source.script, source.summary, *discs):
        content = read_bytes(ref, limits) if ref else b""
        digest.update(hashlib.sha256(content).digest() if ref else b"none")
        if ref and (rate := counted_rate(content, ref.path, ref.video)):
            digest.update(str(rate).encode())
        size += len(content)
    if source.script and source.script.form in ("transcript", "scenes"):
        digest.update(source.script.form.encode())
    return Digest(digest.hexdigest(), size)


def film_paths(source: FilmSource, limits: Limits | None = None) -> dict[str, str | None]:
    """The place of each file, under its column in `movies`. An archive is opened to tell."""
    source = _as_packed(source, limits or Limits())
    refs = {"script": source.script, "summary": source.summary, "subtitles": source.subtitles}
    return {f"{name}_path": str(ref) if ref else None for name, ref in refs.items()}


def _as_packed(source: FilmSource, limits: Limits) -> FilmSource:
    """Without the texts that its archive turns out to lack, since a listing opens none."""
    script, summary, subtitles = (
        None if ref and ref.member and not has_member(ref.path, ref.member, limits) else ref
        for ref in (source.script, source.summary, source.subtitles)
    )
    if not (script or subtitles):
        raise InputError(source.path, "the archive holds no script, such as script.txt")
    return replace(source, script=script, summary=summary, subtitles=subtitles)


def load_film(source: FilmSource, limits: Limits, *, encoding: str | None = None) -> Film:
    """Raises InputError, which names the file at fault, if the film cannot be used."""
    source = _as_packed(source, limits)
    sentences: tuple[Sentence, ...] = ()
    notes = Notes()
    if ref := source.summary:
        data = read_bytes(ref, limits)
        sentences = read_summary(data, str(ref), limits, encoding=encoding, notes=notes)
    script = _read_story(source.script, limits, encoding) if source.script else Script(())
    dropped = left_out("script", script.dropped) + left_out("summary", notes.dropped)
    if source.subtitles:
        discs = {disc: Notes() for disc in source.subtitles.parts}
        script = _with_subtitles(script, discs, limits, encoding)
        dropped += left_out("subtitles", (run for own in discs.values() for run in own.dropped))
    scenes, warnings = script.scenes, script.warnings
    if len(scenes) * len(sentences) > limits.max_pairs:
        problem = f"{len(scenes)} scenes x {len(sentences)} sentences are too many to align"
        raise limits.exceeded("max_pairs", source.path, problem)
    foreign = language_warning(" ".join(sentence.text for sentence in sentences), "the summary")
    warnings += (foreign,) if foreign else ()
    return Film(scenes, sentences, warnings + dropped, left_out=dropped)


def _with_subtitles(
    script: Script, parts: dict[FileRef, Notes], limits: Limits, encoding: str | None
) -> Script:
    """Subtitles that cannot be used cost a script only its times, with a warning."""
    from narrspark.formats.film_times import with_subtitles
    from narrspark.sources.series_episodes import read_parts

    try:
        subtitles, warnings = read_parts("subtitles", parts, limits, encoding)
    except InputError as error:
        if not script.scenes:
            raise
        unused = f"the subtitles were left out: {error.reason}"
        return replace(script, warnings=(*script.warnings, unused))
    name = base_name(next(iter(parts)).path)
    if len(parts) == 1 and without_disc(name) != name:
        warnings.append(f"subtitles: {name} is named as one disc, and no other is beside it")
    return with_subtitles(replace(script, warnings=(*script.warnings, *warnings)), subtitles)


def _read_story(ref: FileRef, limits: Limits, encoding: str | None) -> Script:
    data, path = read_bytes(ref, limits), str(ref)
    if ref.form == "scenes":
        return read_given_scenes(data, path, limits)
    if ref.form != "transcript":
        return read_script(data, path, limits, encoding=encoding)
    from narrspark.formats.episodes.transcripts import read_film_transcript

    return read_film_transcript(data, path, limits, encoding=encoding)
