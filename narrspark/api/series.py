"""Recaps for one series, in this process."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from narrspark.api.series_beats import SeriesBeats
from narrspark.display import Records
from narrspark.errors import InputError, UsageError
from narrspark.formats.episodes.opening import is_story
from narrspark.llm.answers import AnswerStore
from narrspark.recap.briefs import brief_episodes
from narrspark.recap.catch_ups import catch_up_brief
from narrspark.recap.characters import check_character
from narrspark.recap.focus import Focus
from narrspark.recap.settings import PRESETS, RecapSettings
from narrspark.records import Episode, Recap
from narrspark.settings import load_settings
from narrspark.sources.series import EpisodeSource, SeriesSource, list_series
from narrspark.sources.series_episodes import load_episode
from narrspark.stages.recap import ALL_EMPTY, embed_here, learn_here

NOTHING_YET = "no subtitle ends by that moment, and no earlier episode has text"
# A story of many episodes gets as long as the longest broadcast recaps.
CATCH_UP_SECONDS = 120


def recap_series(
    folder: str | PathLike[str],
    *,
    preset: str = "default",
    sentences: int | None = None,
    words: int | None = None,
    seconds: float | None = None,
    lookahead: bool = True,
    config: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    clips: int | None = None,
    episode: str | None = None,
    season: int | None = None,
    character: str | None = None,
    until: str | None = None,
) -> Records[Recap]:
    """A recap for each episode of the series in `folder`, in order. The first has no picks.

    Without `lookahead` no recap reads its own episode, and one more follows for the episode
    after the last. Files that belong to no episode are named in the first recap's warnings.

    With any of the last four, the list holds one recap: the one that opens `episode`, such as
    "S02E03"; a catch-up on a `season`; or the story `until` a moment, such as "S02E03@12:30".
    `character` keeps any of these, or else the whole story, to one person.
    """
    flags = budget_flags(
        sentences=sentences, words=words, seconds=seconds, lookahead=lookahead, clips=clips
    )
    chosen = load_settings(PRESETS, preset, config, {**(settings or {}), **flags})
    focus = Focus(episode, season, character, until)
    return Records(Recap, recap_focus(list_series(os.fspath(folder)), focus, chosen))


def recap_focus(
    series: SeriesSource, focus: Focus, settings: RecapSettings, store: AnswerStore | None = None
) -> list[Recap]:
    """Only the files that the focus reaches are read, unless TREM learns from all.

    A language model's answers are looked for in `store`, and kept there.
    """
    if settings.method != "learned" and (focus.is_catch_up or focus.character):
        raise UsageError("a season, a character and until need the default method, learned")
    sources = series.to_recap(lookahead=settings.lookahead or focus.is_catch_up)
    *_, last = needed = focus.needed(sources)
    episodes = [
        load_episode(
            source,
            settings.limits,
            encoding=settings.encoding,
            until_ms=focus.until_ms if focus.names(source) else None,
        )
        for source in (sources if settings.reconstructs else needed)
    ]
    if not any(episode.moments for episode in episodes):
        raise InputError(series.path, NOTHING_YET if focus.until else ALL_EMPTY)
    if focus.character:
        check_character(focus.character, [m for e in episodes if is_story(e) for m in e.moments])
    notes = [f"{stray.path}: {stray.reason}" for stray in series.rejections]
    if focus.is_catch_up:
        if not settings.has_budget:
            settings = settings.model_copy(update={"seconds": CATCH_UP_SECONDS})
        notes += _catch_up_warnings(episodes, focus, last)
        beats = SeriesBeats(episodes, settings, store, asked=focus.holds)
        brief = catch_up_brief(episodes, settings, focus, focus.label(last), beats.of)
        recaps = beats.recaps([brief])
    else:
        only = None if focus.episode is None else last.position
        if only is not None:
            notes += _file_notes(sources[:only], episodes)
        recaps = recap_episodes(
            episodes, settings, only=only, character=focus.character, store=store
        )
    return [replace(recaps[0], warnings=(*notes, *recaps[0].warnings)), *recaps[1:]]


def _file_notes(sources: Sequence[EpisodeSource], episodes: Sequence[Episode]) -> Iterator[str]:
    """What one recap's own warnings would not say of the files that it draws on."""
    for source, episode in zip(sources, episodes, strict=False):
        yield from (f"{source.episode_id}: {warning}" for warning in source.warnings)
        yield from (f"{source.files[kind]}: {reason}" for kind, reason in episode.unused.items())


def _catch_up_warnings(episodes: Sequence[Episode], focus: Focus, last: EpisodeSource) -> list[str]:
    told = (episode for episode in episodes if focus.holds(episode.episode_id))
    found = [f"{episode.episode_id}: {warning}" for episode in told for warning in episode.warnings]
    if focus.until_ms is not None and focus.names(last) and "subtitles" not in last.files:
        found.append(f"{last.episode_id} has no subtitles to tell the time by, so it is left out")
    return found


def budget_flags(
    *,
    sentences: int | None,
    words: int | None,
    seconds: float | None,
    lookahead: bool,
    clips: int | None = None,
) -> dict[str, Any]:
    """The settings that these arguments change; the others are left to the preset and file."""
    given = {"sentences": sentences, "words": words, "seconds": seconds, "clips": clips}
    flags: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    return flags if lookahead else {**flags, "lookahead": False}


def recap_episodes(
    episodes: Sequence[Episode],
    settings: RecapSettings,
    *,
    only: int | None = None,
    character: str | None = None,
    store: AnswerStore | None = None,
) -> list[Recap]:
    """Every episode's recap, or `only` that at one position."""
    unread = None if only is None or settings.lookahead else episodes[only].episode_id
    beats = SeriesBeats(episodes, settings, store, asked=lambda episode_id: episode_id != unread)
    wanted = None if settings.embeds else only
    briefs = brief_episodes(episodes, settings, beats.of, only=wanted, character=character)
    embedded = list(embed_here(list(briefs), settings))
    learned = learn_here(embedded, settings)
    chosen = [brief for brief in embedded if only in (None, brief.episode.position)]
    return beats.recaps(chosen, learned.matrix if learned else None)
