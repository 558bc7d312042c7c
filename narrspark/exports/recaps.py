"""Recaps as Markdown to read, as an edit list to cut, and as that cut's subtitles."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import opentimelineio as otio
import pysubs2

from narrspark.errors import NarrsparkError
from narrspark.output.files import replacing_file
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.series import StoredEpisode, clock, is_timed, stored_series

_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<>~$]|^[#+-]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


class Written(NamedTuple):
    """`untimed` counts the picks that were left out of a cut for want of times."""

    picks: int
    untimed: int


class _Shot(NamedTuple):
    """A pick, and where it plays in the cut."""

    pick: Row
    start_ms: int
    end_ms: int


def chosen_recaps(
    snapshot: Snapshot, *, series_id: str | None = None, episode_id: str | None = None
) -> Iterator[StoredEpisode]:
    """The episodes that have a recap. It is an error if none does."""
    episodes = (
        episode
        for episode in chain.from_iterable(stored_series(snapshot))
        if episode.picks
        and series_id in (None, episode.series_id)
        and (episode_id is None or episode_id.upper() == episode.episode_id.upper())
    )
    first = next(episodes, None)
    if first is None:
        wanted = " ".join(filter(None, (series_id, episode_id))) or "any series"
        raise NarrsparkError(f"{snapshot.location} holds no recap for {wanted}")
    return chain([first], episodes)


def export_recaps(episodes: Iterable[StoredEpisode], out: Path, *, fps: Fraction) -> Written:
    """Write .md, .srt or .otio. In the last two, the recaps play one after another."""
    suffix = out.suffix.lower()
    with replacing_file(out) as path:
        if suffix == ".md":
            return Written(_write_markdown(episodes, path), untimed=0)
        shots, untimed = _cut(episodes)
        if suffix == ".srt":
            _subtitles(shots).save(str(path), format_="srt", keep_ssa_tags=True)
        else:
            path.write_text(_timeline(shots, out.stem, fps).to_json_string(), "utf-8")
        return Written(len(shots), untimed)


def _write_markdown(episodes: Iterable[StoredEpisode], path: Path) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for episode in episodes:
            title = _literal(f"{episode.series_id} {episode.episode_id}")
            items = "".join(map(_markdown_item, episode.picks))
            file.write(f"## {title}\n\n{items}\n")
            count += len(episode.picks)
    return count


def _markdown_item(pick: Row) -> str:
    speaker = f"**{_literal(pick['speaker'])}:** " if pick["speaker"] else ""
    times = f", {clock(pick['start_ms'])}–{clock(pick['end_ms'])}" if is_timed(pick) else ""
    source = f"{_literal(pick['source_episode_id'])}, line {pick['start_line']}{times}"
    sets_up = f"  - Sets up: {_literal(pick['sets_up'])}\n" if pick["sets_up"] else ""
    return f"- {speaker}{_literal(pick['text'])} ({source})\n{sets_up}"


def _literal(text: str) -> str:
    """One line that Markdown shows as it is."""
    escaped = _MARKDOWN_SIGN.sub(r"\\\g<0>", " ".join(text.split()))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def _cut(episodes: Iterable[StoredEpisode]) -> tuple[list[_Shot], int]:
    shots: list[_Shot] = []
    untimed = now = 0
    for pick in chain.from_iterable(episode.picks for episode in episodes):
        if is_timed(pick) and pick["end_ms"] > pick["start_ms"]:
            shots.append(_Shot(pick, now, now + pick["end_ms"] - pick["start_ms"]))
            now = shots[-1].end_ms
        else:
            untimed += 1
    if not shots:
        raise NarrsparkError(
            "these recaps have no times, which come from a series' subtitles/ folder. "
            "Add subtitles and run `narrspark recap` again, or export to .md."
        )
    return shots, untimed


def _caption(pick: Row) -> str:
    text = " ".join(pick["text"].split())
    if pick["kind"] == "description":
        return f"[{text}]"
    return f"{pick['speaker']}: {text}" if pick["speaker"] else text


def _subtitles(shots: list[_Shot]) -> pysubs2.SSAFile:
    subtitles = pysubs2.SSAFile()
    subtitles.extend(pysubs2.SSAEvent(s.start_ms, s.end_ms, _caption(s.pick)) for s in shots)
    return subtitles


def _timeline(shots: list[_Shot], name: str, fps: Fraction) -> otio.schema.Timeline:
    timeline = otio.schema.Timeline(name, global_start_time=_time(0, fps))
    for kind in (otio.schema.TrackKind.Video, otio.schema.TrackKind.Audio):
        timeline.tracks.append(otio.schema.Track(kind, [_clip(s, fps) for s in shots], kind=kind))
    return timeline


def _clip(shot: _Shot, fps: Fraction) -> otio.schema.Clip:
    """Lengths are rounded on the cut's clock, so that it never drifts from its subtitles."""
    pick = shot.pick
    source = f"{pick['series_id']} {pick['source_episode_id']}"
    length = max(1, _frames(shot.end_ms, fps) - _frames(shot.start_ms, fps))
    return otio.schema.Clip(
        source,
        media_reference=otio.schema.MissingReference(source),
        source_range=otio.opentime.TimeRange(
            _time(_frames(pick["start_ms"], fps), fps), _time(length, fps)
        ),
        metadata={"narrspark": {"opens": pick["episode_id"], "caption": _caption(pick)}},
    )


def _frames(milliseconds: int, fps: Fraction) -> int:
    return round(milliseconds * fps / 1000)


def _time(frames: int, fps: Fraction) -> otio.opentime.RationalTime:
    return otio.opentime.RationalTime(frames, float(fps))
