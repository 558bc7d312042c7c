"""Beats as rows of the table `beats`, and back."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from narrspark.formats.episodes.scenes import time_span
from narrspark.records import Beat
from narrspark.warehouse.rows import Row

_BEAT = TypeAdapter(Beat)


def beat_rows(
    series_id: str, episode_id: str, beats: Sequence[Beat], work_key: str | None
) -> list[Row]:
    ids = {"series_id": series_id, "episode_id": episode_id}
    return [
        {**ids, "beat_index": index, **_columns(beat), "work_key": work_key}
        for index, beat in enumerate(beats)
    ]


def beat_in(row: Row) -> Beat:
    """The whole beat, with each sentence of its clip."""
    return _BEAT.validate_json(row["content"])


def _columns(beat: Beat) -> Row:
    start_ms, end_ms = time_span(beat.moments)
    return {
        "text": beat.text,
        "source": beat.source,
        "start_line": beat.moments[0].line,
        "end_line": beat.moments[-1].line,
        "start_ms": start_ms,
        "end_ms": end_ms,
        "quotation": beat.quotation,
        "weight": beat.weight,
        "content": _BEAT.dump_json(beat, exclude_defaults=True).decode(),
    }
