"""What the readers made of a file or a series, as plain data for `narrspark parse`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from narrspark.errors import InputError
from narrspark.formats.episodes.notes import Notes
from narrspark.formats.episodes.scenes import scenes_of, with_scenes
from narrspark.formats.episodes.transcripts import SCREENPLAY_SUFFIXES, read_transcript
from narrspark.formats.screenplay.scripts import read_script
from narrspark.formats.settings import ReadingSettings
from narrspark.records import Moment, Script
from narrspark.sources.archives import SUBTITLE_SUFFIXES
from narrspark.sources.files import FileRef, read_bytes
from narrspark.sources.series import EpisodeSource, SeriesSource
from narrspark.sources.series_episodes import load_episode, read_text
from narrspark.sources.series_folders import KIND_BY_FOLDER
from narrspark.sources.videos import is_video

_KIND_BY_WORD = {
    "transcript": "transcript",
    "script": "script",
    "screenplay": "script",
    "subtitle": "subtitles",
    "summary": "summary",
    "synopsis": "summary",
    "plot": "summary",
}
_SAMPLE = 2000


def file_readout(path: str, kind: str | None, settings: ReadingSettings) -> dict[str, Any]:
    """One file, read as `kind` or as its name or text suggests. A script has no "kind" key."""
    data = read_bytes(FileRef(path), settings.limits)
    kind = kind or _named_kind(path) or ("subtitles" if b"--> 0" in data[:_SAMPLE] else None)
    if kind in (None, "script"):
        script = read_script(data, path, settings.limits, encoding=settings.encoding)
        kind = kind or _likely_kind(script, data, path, settings)
        if kind == "script":
            return asdict(script)
    notes = Notes()
    moments = read_text(str(kind), data, FileRef(path), settings.limits, notes, settings.encoding)
    if kind == "summary":
        read: dict[str, Any] = {"sentences": [{"line": m.line, "text": m.text} for m in moments]}
    else:
        moments = with_scenes(moments) if kind == "transcript" else moments
        read = {"scenes": _scenes(moments)}
    return {"kind": kind, **read, "warnings": notes.warnings, "dropped": _dropped(notes)}


def _named_kind(path: str) -> str | None:
    file = PurePosixPath(path.lower())
    if file.suffix in SUBTITLE_SUFFIXES or is_video(path):
        return "subtitles"
    folders = [parent.name for parent in file.parents][:2]
    if kind := next(filter(None, map(KIND_BY_FOLDER.get, folders)), None):
        return kind.replace("synopsis", "summary")
    if file.suffix in SCREENPLAY_SUFFIXES or folders[:1] == ["scripts"]:
        return "script"
    words = ((word, kind) for word, kind in _KIND_BY_WORD.items() if word in file.stem)
    # "The Plot Thickens.txt" may be any kind of text, but "wikiplot.txt" is a summary.
    return next((kind for word, kind in words if word != "plot" or file.stem.endswith(word)), None)


def _likely_kind(script: Script, data: bytes, path: str, settings: ReadingSettings) -> str:
    """Text with scene headings is a script. Other text is a transcript if anyone speaks in it."""
    if any(
        scene.heading and not scene.heading.upper().startswith("SCENE") for scene in script.scenes
    ):
        return "script"
    try:
        moments = read_transcript(data, path, settings.limits, encoding=settings.encoding)
    except InputError:
        moments = ()
    if not moments:
        return "script"
    if 4 * sum(moment.speaker is not None for moment in moments) > len(moments):
        return "transcript"
    return "script" if any(scene.characters for scene in script.scenes) else "summary"


def series_readout(
    series: SeriesSource, settings: ReadingSettings, episode_id: str | None = None
) -> dict[str, Any]:
    """Every episode in brief, or the one that is named in full."""
    chosen = [source for source in series.episodes if episode_id in (None, source.episode_id)]
    return {
        "series_id": series.series_id,
        "path": series.path,
        "episodes": [_episode(source, settings, in_full=bool(episode_id)) for source in chosen],
        "passed_over": series.passed_over,
        "rejections": [asdict(rejection) for rejection in series.rejections],
    }


def _episode(source: EpisodeSource, settings: ReadingSettings, *, in_full: bool) -> dict[str, Any]:
    notes: dict[str, list[Notes]] = {}
    episode = load_episode(source, settings.limits, encoding=settings.encoding, notes=notes)
    moments = episode.moments
    files = [
        {
            "kind": kind,
            "path": str(ref),
            "unused": episode.unused.get(kind),
            "dropped": _dropped(own)
            if in_full
            else Counter(dropped.reason for dropped in own.dropped),
        }
        for (kind, ref), own in zip(source.refs(), chain(*notes.values()), strict=True)
    ]
    brief = {
        "episode_id": episode.episode_id,
        "files": files,
        "scene_count": len({moment.scene for moment in moments}),
        "sentence_count": len(moments),
        "timed_count": sum(m.start_ms is not None and not m.time_estimated for m in moments),
        "summary_count": len(episode.summary),
        "speakers": dict(Counter(m.speaker for m in moments if m.speaker).most_common()),
        "first": moments[0].attributed if moments else None,
        "last": moments[-1].attributed if moments else None,
        "warnings": episode.warnings,
    }
    if not in_full:
        return brief
    return {**brief, "scenes": _scenes(moments), "summary": list(map(asdict, episode.summary))}


def _scenes(moments: Sequence[Moment]) -> list[dict[str, Any]]:
    return [asdict(scene) for scene in scenes_of(moments)]


def _dropped(notes: Notes) -> list[dict[str, Any]]:
    return [asdict(dropped) for dropped in sorted(notes.dropped, key=lambda d: d.start_line)]
