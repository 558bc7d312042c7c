"""TREM's objective (Yu et al. 2016, equations 1 to 5, 8 and 10 to 12).

Each term is a matrix with a row for each candidate, whose value for a recap is the sum of the
column maxima over the recap's rows. The terms differ widely in scale, so each is divided by its
value for the whole episode before it is weighted.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from narrspark.encoders.sentences import unit_rows
from narrspark.encoders.words import word_vectors
from narrspark.formats.episodes.timing import WORD_MS
from narrspark.recap.briefs import Brief
from narrspark.recap.paper.reconstruction import Matrix
from narrspark.recap.paper.views import Embedding, descriptions, present_views, stack, view_texts
from narrspark.recap.selection import lazy_greedy
from narrspark.recap.settings import RecapSettings
from narrspark.recap.wording import line_key, standing_alone, word_counts
from narrspark.records import Episode, Moment
from narrspark.text.concepts import Concept, concepts
from narrspark.text.tokens import content_words, stem


def concept_coverage(
    sentences: Sequence[str], document: Sequence[str], words: Embedding, rarity: Mapping[str, float]
) -> Matrix:
    """(sentences, concepts of `document`): z(c, document) w(c, r), of equations 2 and 3."""
    counts = Counter(concept for text in document for concept in concepts(text))
    own = [concepts(text) for text in sentences]
    coverage = np.zeros((len(sentences), len(counts)), dtype=np.float32)
    if not counts:
        return coverage
    wanted = _concept_vectors(list(counts), words)
    for row, found in enumerate(own):
        if found:
            coverage[row] = (_concept_vectors(found, words) @ wanted.T).max(axis=0)
    tf_idf = [n * fmean(rarity.get(stem(word), 0) for word in c) for c, n in counts.items()]
    weights = np.multiply(tf_idf, list(map(len, counts)), dtype=np.float32)
    return np.maximum(coverage, 0) * weights


def reconstruction_scores(sources: Matrix, targets: Matrix, w: Matrix) -> Matrix:
    """(sources, targets): d' W r. Equation 8 prints the transpose, against equation 6."""
    return np.asarray(np.maximum(sources @ w.T @ targets.T, 0))


def trem_summary(
    previous: Episode, brief: Brief, settings: RecapSettings, w: Matrix | None
) -> list[tuple[Moment, float]]:
    """The chosen sentences of `previous` and their gains, in the order of choice."""
    trem, coming, budget = settings.trem, brief.episode, settings.budget
    pool, own, ahead = descriptions(previous), brief.previous_vectors, brief.vectors
    words = _word_table((previous, coming), settings) if trem.word_vectors else {**ahead, **own}

    def compared(view: str) -> tuple[list[str], Matrix | None]:
        """The sentences held against a view; for dialogue, also which are near each candidate."""
        if view == "dial" and (spoken := view_texts(previous, view)):
            return spoken, _neighbours(previous, pool, seconds=trem.delta_seconds)
        return [moment.text for moment in pool], None

    terms = []
    for view in present_views(previous, trem.current):
        texts, near = compared(view)
        summary = concept_coverage(texts, view_texts(previous, view), words, brief.rarity)
        terms.append(_normalised(summary, near))
    for view in present_views(coming, trem.next) if settings.lookahead and coming.moments else []:
        (texts, near), targets = compared(view), view_texts(coming, view)
        if trem.lambda_s:
            covered = concept_coverage(texts, targets, words, brief.rarity)
            terms.append(trem.lambda_s * _normalised(covered, near))
        if w is not None:
            rebuilt = reconstruction_scores(stack(texts, own), stack(targets, ahead), w)
            terms.append(trem.lambda_r * _normalised(rebuilt, near))
    coverage, keys = np.hstack(terms), [line_key(moment.text) for moment in pool]
    coverage[~np.array(standing_alone(pool))] = 0
    choices = lazy_greedy(coverage, budget.shares(pool), least_cost=budget.least_cost, keys=keys)
    return [(pool[row], gain) for row, gain in choices]


def _word_table(episodes: Sequence[Episode], settings: RecapSettings) -> Embedding:
    texts = [text for e in episodes for text in (*(m.text for m in e.moments), *e.synopsis)]
    words = sorted(set(content_words("\n".join(texts))))
    vectors = word_vectors(words, settings.trem.word_vectors, settings.encoder)
    return dict(zip(words, vectors, strict=True))


def _concept_vectors(found: Sequence[Concept], words: Embedding) -> Matrix:
    """A phrase is the mean of its words."""
    return unit_rows(np.array([sum(words[word] for word in concept) for concept in found]))


def _neighbours(episode: Episode, pool: Sequence[Moment], *, seconds: float) -> Matrix:
    """(pool, dialogue): 1 for N(R) of equation 10. Without subtitles, words stand for time."""
    by_words = np.cumsum(word_counts(episode.moments)) * WORD_MS
    times = {
        id(moment): estimate if moment.start_ms is None else moment.start_ms
        for moment, estimate in zip(episode.moments, by_words, strict=True)
    }
    spoken = [times[id(moment)] for moment in episode.moments if moment.kind == "dialogue"]
    distances = np.subtract.outer([times[id(moment)] for moment in pool], spoken)
    return np.asarray(np.abs(distances) < 1000 * seconds, dtype=np.float32)


def _normalised(term: Matrix, near: Matrix | None) -> Matrix:
    """The term by candidate, each taking the best of its neighbours, scaled to at most 1."""
    if near is not None:
        term = np.array([term[row > 0].max(axis=0, initial=0) for row in near])
    total = term.max(axis=0).sum()
    return term / total if total > 0 else term
