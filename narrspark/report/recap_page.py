"""What a recap's page shows, as data for assets/clips.js."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from narrspark.formats.episodes.timing import WORD_MS
from narrspark.media.folders import Programme
from narrspark.media.footage import VideoLibrary
from narrspark.output.files import replacing_file, safe_name
from narrspark.recap.beats.storylines import Told
from narrspark.records import Beat
from narrspark.report.rendering import rendered
from narrspark.report.videos import video_data
from narrspark.warehouse.rows import Row
from narrspark.warehouse.series import StoredEpisode, clip_beat


def recap_href(series_id: str, episode_id: str) -> str:
    return f"recaps/{safe_name(series_id, episode_id)}.html"


class PageLine(NamedTuple):
    """A sentence. As JSON it is an array, which halves an episode's script."""

    number: int
    text: str
    speaker: str | None
    is_spoken: bool
    start_ms: int | None
    end_ms: int | None
    is_estimated: bool
    anchor: str | None


@dataclass(frozen=True)
class Anchors:
    """Where an episode's page has each sentence that is not the first of its line."""

    further: Mapping[tuple[int, str], str] = field(default_factory=dict)

    @classmethod
    def of(cls, lines: Sequence[Row]) -> "Anchors":
        own = {(line["start_line"], line["text"]): line["anchor"] for line in reversed(lines)}
        return cls({key: anchor for key, anchor in own.items() if anchor != f"line-{key[0]}"})

    def line(self, row: Row) -> PageLine:
        """From a pick, a stored line or a moment's fields."""
        number = row["line"] if "line" in row else row["start_line"]
        return PageLine(
            number,
            row["text"],
            row["speaker"],
            row["kind"] == "dialogue",
            row["start_ms"],
            row["end_ms"],
            bool(row.get("time_estimated")),
            self.further.get((number, row["text"])),
        )


def picked_clip(picks: Sequence[Row], anchors: Mapping[str, Anchors]) -> Row:
    episode_id = picks[0]["source_episode_id"]
    return {
        "episode": episode_id,
        "lines": list(map(anchors[episode_id].line, picks)),
        "beat": clip_beat(picks),
        "setsUp": list(dict.fromkeys(filter(None, (pick["sets_up"] for pick in picks)))),
    }


def beat_clip(episode_id: str, beat: Beat, anchors: Anchors) -> Row:
    lines = [anchors.line(asdict(moment)) for moment in beat.moments]
    return {"episode": episode_id, "lines": lines, "beat": beat.text, "setsUp": []}


def told_clips(offers: Iterable[Told], anchors: Mapping[str, Anchors]) -> list[Row]:
    return [beat_clip(told.episode_id, told.beat, anchors[told.episode_id]) for told in offers]


def write_recap_page(
    recap: StoredEpisode, episode_ids: Sequence[str], out: Path, library: VideoLibrary | None
) -> None:
    """One file, to read and to watch, for a recap that no warehouse holds.

    `episode_ids` are the series', in order.
    """
    anchors = {pick["source_episode_id"]: Anchors() for pick in recap.picks}
    episodes = [
        {"id": name, "video": video_data(library, Programme(recap.series_id, name), out.parent)}
        for name in episode_ids
        if name in anchors
    ]
    page = rendered(
        "lone_recap.html",
        episode=recap,
        series={"episodes": episodes, "wordMs": WORD_MS},
        recap={"clips": [picked_clip(picks, anchors) for picks in recap.clips]},
        has_videos=library is not None,
    )
    with replacing_file(out) as path:
        path.write_text(page, "utf-8")
