"""Recaps for one series, in this process."""

import os
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from narrspark.encoders.sentences import encode
from narrspark.errors import InputError
from narrspark.recap.briefs import Brief, brief_episodes
from narrspark.recap.methods import make_recap
from narrspark.recap.paper.reconstruction import (
    Matrix,
    Reconstruction,
    code_all,
    learn_reconstruction,
)
from narrspark.recap.paper.views import Embedding, stack, texts_to_embed, view_texts
from narrspark.recap.settings import PRESETS, RecapSettings
from narrspark.records import Episode, Recap
from narrspark.settings import load_settings
from narrspark.sources.series import list_series
from narrspark.sources.series_episodes import load_episode

ALL_EMPTY = "every episode is empty or unreadable"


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
) -> list[Recap]:
    """A recap for each episode of the series in `folder`, in order. The first has no picks.

    Without `lookahead` no recap reads its own episode, and one more follows for the episode
    after the last. Files that belong to no episode are named in the first recap's warnings.
    """
    flags = budget_flags(sentences=sentences, words=words, seconds=seconds, lookahead=lookahead)
    chosen = load_settings(PRESETS, preset, config, {**(settings or {}), **flags})
    series = list_series(os.fspath(folder))
    sources = series.to_recap(lookahead=chosen.lookahead)
    episodes = [load_episode(source, chosen.limits, encoding=chosen.encoding) for source in sources]
    if not any(episode.moments for episode in episodes):
        raise InputError(series.path, ALL_EMPTY)
    first, *rest = recap_episodes(episodes, chosen)
    strays = tuple(f"{stray.path}: {stray.reason}" for stray in series.rejections)
    return [Recap(first.episode_id, first.picks, strays + first.warnings), *rest]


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


def recap_episodes(episodes: Sequence[Episode], settings: RecapSettings) -> list[Recap]:
    briefs = list(brief_episodes(episodes, settings))
    embeddings = [embed_episode(brief.episode, settings) for brief in briefs]
    learned = learn_series(briefs, embeddings, settings) if settings.reconstructs else None
    w = learned.matrix if learned else None
    return [make_recap(brief, settings, embeddings_for(brief, embeddings), w) for brief in briefs]


def embed_episode(episode: Episode, settings: RecapSettings) -> Embedding:
    texts = texts_to_embed(episode, settings)
    return dict(zip(texts, encode(texts, settings.encoder), strict=True)) if texts else {}


def embeddings_for(brief: Brief, embeddings: Sequence[Embedding]) -> tuple[Embedding, Embedding]:
    before = embeddings[brief.previous.position] if brief.previous else {}
    return before, embeddings[brief.episode.position]


def description_pair(
    brief: Brief, embeddings: tuple[Embedding, Embedding]
) -> tuple[Matrix, Matrix] | None:
    """The sentence vectors of two episodes in a row. Nothing is learned across a gap."""
    if not (brief.previous and brief.is_consecutive and brief.episode.moments):
        return None
    sources, targets = view_texts(brief.previous, "des"), view_texts(brief.episode, "des")
    return stack(sources, embeddings[0]), stack(targets, embeddings[1])


def learn_series(
    briefs: Sequence[Brief], embeddings: Sequence[Embedding], settings: RecapSettings
) -> Reconstruction | None:
    """W for the series, or None if no two of its episodes follow each other."""
    found = (description_pair(brief, embeddings_for(brief, embeddings)) for brief in briefs)
    pairs = [pair for pair in found if pair]
    if not pairs:
        return None
    gamma = settings.trem.gamma
    return learn_reconstruction(
        lambda w: code_all(pairs, w, gamma=gamma),
        pairs[0][0].shape[1],
        settings.trem,
    )
