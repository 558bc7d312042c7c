"""Recaps as Markdown to read, as rows, and as cuts."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from narrspark.errors import NarrsparkError
from narrspark.exports.cuts.clips import ESTIMATED, Caption, Cut, CutClip, StoredLine
from narrspark.exports.cuts.files import write_cut
from narrspark.exports.export import Export, Exported, some
from narrspark.exports.options import ExportOptions
from narrspark.exports.row_files import ROW_SUFFIXES, write_rows
from narrspark.media.folders import Programme
from narrspark.media.footage import VideoLibrary
from narrspark.output.files import replacing_file, spare_inputs
from narrspark.records import Notice, Recap
from narrspark.text.times import clock
from narrspark.warehouse.rows import Row
from narrspark.warehouse.series import (
    StoredEpisode,
    clip_beat,
    clip_span,
    is_timed,
    playing_order,
)
from narrspark.warehouse.tables import EPISODES, PATH_COLUMNS, RECAPS

NO_TIMES = (
    "these recaps have no times, which come from a series' subtitles/ folder. "
    "Add subtitles and run `narrspark recap` again, or export to .md."
)
_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<>~$]|^[#+-]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def export_recaps(export: Export) -> Exported:
    read = export.snapshot.rows(EPISODES.name, PATH_COLUMNS)
    spare_inputs(export.out, (path for row in read for path in row.values()))
    recaps = stored_recaps(export)
    return write_recaps(recaps, export.out, export.options, export.library, export.tell)


def stored_recaps(export: Export) -> Iterator[StoredEpisode]:
    remedy = "`narrspark recap` makes one for each episode but the first"
    return some(export.recaps(), export.lacks("recap", remedy))


def as_stored(series_id: str, recap: Recap) -> StoredEpisode:
    ids = {"series_id": series_id, "episode_id": recap.episode_id}
    picks = [ids | asdict(pick) for pick in recap.picks]
    sources = sorted({pick["source_episode_id"] for pick in picks})
    picks.sort(key=lambda pick: playing_order(pick, sources.index(pick["source_episode_id"])))
    return StoredEpisode(series_id, recap.episode_id, list(recap.warnings), picks)


def write_recaps(
    episodes: Iterable[StoredEpisode],
    out: Path,
    options: ExportOptions,
    library: VideoLibrary | None,
    tell: Callable[[Notice], None],
) -> Exported:
    """Write the format that `out` names. In a cut, the recaps play one after another."""
    suffix = out.suffix.lower()
    if suffix in ROW_SUFFIXES:
        count = write_rows((episode.picks for episode in episodes), RECAPS.schema, out)
        return Exported.of(out, count, "picks")
    spare_inputs(out, library.folder.episodes() if library else ())
    with replacing_file(out) as path:
        if suffix == ".md":
            return Exported.of(out, _write_markdown(episodes, path), "picks")
        cuts = [recap_cut(episode) for episode in episodes]
        clips = [clip for cut in cuts for clip in cut.clips]
        if not clips:
            raise NarrsparkError(NO_TIMES)
        fps = write_cut(clips, [path], options, library)
    if untimed := sum(cut.untimed for cut in cuts):
        tell(Notice("untimed", "", f"Picks left out, as they have no times: {untimed}", "note"))
    rate = "" if suffix == ".srt" else f", frame rate: {float(fps):.5g}"
    return Exported.of(out, sum(len(clip.captions) for clip in clips), "picks", rate)


def recap_cut(episode: StoredEpisode) -> Cut:
    clips = []
    for picks in episode.clips:
        timed = [pick for pick in picks if is_timed(pick) and pick["end_ms"] > pick["start_ms"]]
        if span := clip_span(timed):
            source = Programme(episode.series_id, picks[0]["source_episode_id"])
            captions = list(map(_caption, timed))
            lines = [
                StoredLine(p["start_line"], p["text"], p["start_ms"], p["end_ms"]) for p in picks
            ]
            clips.append(CutClip(source, *span, captions, episode.episode_id, lines))
    untimed = len(episode.picks) - sum(len(clip.captions) for clip in clips)
    return Cut(f"{episode.series_id}-{episode.episode_id}-recap", clips, untimed)


def _caption(pick: Row) -> Caption:
    text = " ".join(pick["text"].split())
    if pick["kind"] == "description":
        text = f"[{text}]"
    elif pick["speaker"]:
        text = f"{pick['speaker']}: {text}"
    return Caption(pick["start_ms"], pick["end_ms"], text, bool(pick["time_estimated"]))


def _write_markdown(episodes: Iterable[StoredEpisode], path: Path) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for episode in episodes:
            title = _literal(f"{episode.series_id} {episode.episode_id}")
            items = "".join(map(_markdown_item, episode.picks))
            file.write(f"## {title}\n\n{items}\n{_story_so_far(episode)}")
            count += len(episode.picks)
    return count


def _story_so_far(episode: StoredEpisode) -> str:
    """The sentences that the clips stand for, each with where and what to check it against."""
    items = []
    for picks in episode.clips:
        if not (beat := clip_beat(picks)):
            continue
        first = picks[0]
        where = clock(first["start_ms"]) if is_timed(first) else f"line {first['start_line']}"
        said = (f"{p['speaker']}: {p['text']}" if p["speaker"] else p["text"] for p in picks)
        source = f"{_literal(first['source_episode_id'])}, {where}"
        items.append(f"{_literal(beat)} ({source})\n\n> {_literal(' '.join(said))}\n\n")
    return f"### The story so far\n\n{''.join(items)}" if items else ""


def _markdown_item(pick: Row) -> str:
    speaker = f"**{_literal(pick['speaker'])}:** " if pick["speaker"] else ""
    times = f", {clock(pick['start_ms'])}–{clock(pick['end_ms'])}" if is_timed(pick) else ""
    times += f", {ESTIMATED}" if times and pick["time_estimated"] else ""
    source = f"{_literal(pick['source_episode_id'])}, line {pick['start_line']}{times}"
    sets_up = f"  - Sets up: {_literal(pick['sets_up'])}\n" if pick["sets_up"] else ""
    return f"- {speaker}{_literal(pick['text'])} ({source})\n{sets_up}"


def _literal(text: str) -> str:
    """One line that Markdown shows as it is."""
    escaped = _MARKDOWN_SIGN.sub(r"\\\g<0>", " ".join(text.split()))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)
