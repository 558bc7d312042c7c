"""One recap that is asked for by episode, season, character or moment, and is not stored."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from narrspark.api.results import Tell
from narrspark.api.series import recap_focus
from narrspark.api.videos import open_library
from narrspark.errors import NarrsparkError, UsageError
from narrspark.exports.options import check_suffix, checked_options
from narrspark.exports.recaps import as_stored, write_recaps
from narrspark.llm.answers import AnswerStore
from narrspark.locations import absolute
from narrspark.media.folders import Programme
from narrspark.media.footage import Speech, speech_in
from narrspark.output.files import local_output, spare_inputs
from narrspark.pipeline.asking import Answers
from narrspark.recap.focus import Focus
from narrspark.recap.settings import RecapSettings
from narrspark.records import Notice
from narrspark.report.recap_page import write_recap_page
from narrspark.sources.series import SeriesSource, find_series
from narrspark.sources.series_episodes import load_episode
from narrspark.warehouse.manifest import TableFormat
from narrspark.warehouse.series import StoredEpisode
from narrspark.warehouse.writer import planned_manifest


def one_recap(
    inputs: Sequence[str],
    focus: Focus,
    settings: RecapSettings,
    cutting: Mapping[str, Any],
    tell: Tell,
    *,
    export: str | None,
    warehouse: str | None,
    format: TableFormat | None,
) -> StoredEpisode:
    """It is also written to the file `export`, with the options of an export in `cutting`.

    A language model's answers are kept in `warehouse`, so that no beats are paid for twice.
    """
    options = checked_options("recaps", cutting)
    out = local_output(export, warehouse=warehouse or export) if export else None
    series = _only_series(inputs)
    if out:
        check_suffix("recaps", out.name, ".html")
        spare_inputs(out, (ref.path for episode in series.episodes for _, ref in episode.refs()))
    if library := open_library(options, partial(_speech, series, settings), tell):
        series = series.with_videos(partial(library.path_of, series.series_id))
    store = _answer_store(warehouse, format, tell) if settings.careful else None
    recap = as_stored(series.series_id, recap_focus(series, focus, settings, store)[0])
    for warning in recap.warnings:
        tell(Notice("recap", "", warning))
    if not recap.picks:
        raise NarrsparkError(f"there is nothing to recap for {recap.series_id} {recap.episode_id}")
    if out and out.suffix.lower() == ".html":
        write_recap_page(recap, [episode.episode_id for episode in series.episodes], out, library)
        tell(Notice("wrote", "", f"Wrote {out} (picks: {len(recap.picks)})", "note"))
    elif out:
        summary = write_recaps([recap], out, options, library, tell).summary
        tell(Notice("wrote", "", f"Wrote {out} ({summary})", "note"))
    return recap


def _only_series(inputs: Sequence[str]) -> SeriesSource:
    found, unlisted = find_series(inputs)
    if unlisted:
        raise NarrsparkError(f"{unlisted[0].path}: {unlisted[0].reason}")
    if len(found) != 1:
        raise UsageError(f"name one series, not {', '.join(s.series_id for s in found)}")
    return found[0]


def _answer_store(
    warehouse: str | None, format: TableFormat | None, tell: Tell
) -> AnswerStore | None:
    if not warehouse:
        tell(Notice("not_kept", "", "the answers are not kept; --out WAREHOUSE keeps them", "note"))
        return None
    planned_manifest(absolute(warehouse), format)
    return Answers(absolute(warehouse)).store


def _speech(series: SeriesSource, settings: RecapSettings, shown: Programme) -> Speech:
    source = next(source for source in series.episodes if source.episode_id == shown.episode_id)
    episode = load_episode(source, settings.limits, encoding=settings.encoding)
    return speech_in(map(asdict, episode.moments))
