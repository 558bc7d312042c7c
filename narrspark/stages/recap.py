"""The recap stage's steps between an episode's brief and its rows: embed, learn W, and pick.

The job, the DataFrame stages and the Python functions only differ in how they carry briefs from
one step to the next.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from narrspark.encoders.devices import CPU
from narrspark.encoders.sentences import Vectors
from narrspark.recap.briefs import Brief
from narrspark.recap.methods import make_recap
from narrspark.recap.paper.reconstruction import (
    Matrix,
    Reconstruction,
    RidgeSums,
    code_pair,
    learn_reconstructions,
)
from narrspark.recap.paper.views import Embedding, stack, texts_to_embed, view_texts
from narrspark.recap.settings import RecapSettings
from narrspark.records import Episode
from narrspark.stages.embed import Embeddable, embed
from narrspark.warehouse.rows import Row, Rows, with_ids
from narrspark.warehouse.tables import EPISODES, RECAPS

ALL_EMPTY = "every episode is empty or unreadable"
_ONLY_SERIES = ""


def with_vectors(
    brief: Brief, own: Vectors | None, previous: Vectors | None, settings: RecapSettings
) -> Brief:
    """`own` and `previous` are the embed stage's answers to its two episodes' `texts_to_embed`."""

    def by_text(episode: Episode | None, vectors: Vectors | None) -> Embedding:
        if episode is None or vectors is None:
            return {}
        return dict(zip(texts_to_embed(episode, settings), vectors, strict=True))

    before = by_text(brief.previous, previous)
    return replace(brief, vectors=by_text(brief.episode, own), previous_vectors=before)


def code_episode(
    series_id: str, brief: Brief, matrices: Mapping[str, Matrix | None], settings: RecapSettings
) -> dict[str, RidgeSums]:
    """An episode's share of a round of learning W, by series. Nothing is learned over a gap."""
    is_pair = brief.is_consecutive and brief.episode.moments
    if not (series_id in matrices and brief.previous and is_pair):
        return {}
    sources = stack(view_texts(brief.previous, "des"), brief.previous_vectors)
    targets = stack(view_texts(brief.episode, "des"), brief.vectors)
    return {series_id: code_pair(sources, targets, matrices[series_id], gamma=settings.trem.gamma)}


def recap_rows(
    head: Row, brief: Brief, settings: RecapSettings, w: Matrix | None, answer: str | None = None
) -> Rows:
    """`head` is the episode's row of `episodes` so far. The rest is as for `make_recap`."""
    picked = make_recap(brief, settings, w, answer=answer)
    ids = {column: head[column] for column in EPISODES.key_columns}
    head = head | {"warnings": list(picked.warnings), "notes": list(picked.notes)}
    return with_ids(ids, {EPISODES.name: [head], RECAPS.name: list(map(asdict, picked.picks))})


def embed_here(briefs: Sequence[Brief], settings: RecapSettings) -> Iterator[Brief]:
    """The briefs of one series, with the vectors that they need from this process."""
    asked = (Embeddable(b.episode.position, texts_to_embed(b.episode, settings)) for b in briefs)
    found = {item.value: item.vectors for item in embed(asked, settings.encoder, CPU)}
    for brief in briefs:
        previous = found.get(brief.previous.position) if brief.previous else None
        yield with_vectors(brief, found[brief.episode.position], previous, settings)


def learn_here(briefs: Sequence[Brief], settings: RecapSettings) -> Reconstruction | None:
    """W for `embed_here`'s series, if the settings call for it and two episodes are in a row."""
    learned = learn_reconstructions(
        lambda matrices: (code_episode(_ONLY_SERIES, b, matrices, settings) for b in briefs),
        [_ONLY_SERIES] if settings.reconstructs else [],
        settings.trem,
    )
    return learned.get(_ONLY_SERIES)
