"""What speaks for a unit of the summary being told in a passage.

Each signal is a (passages, units) matrix whose columns are standardised, so that weights fitted on
one film, or with one encoder, hold for another.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from narrspark.alignment.matrices import Matrix, cosines, group_max
from narrspark.alignment.story import Story, Units
from narrspark.encoders.sentences import Vectors, unit_rows
from narrspark.text.bm25 import bm25, bm25_weights, count_terms, vocabulary

# A passage's share in the blend with its neighbours, by distance from it.
_BLEND = np.exp(-np.abs(np.arange(-5, 6)) / 1.5)

Signals = dict[str, Matrix]


def signals(story: Story) -> tuple[Signals, Signals]:
    """The signals of the sentences, and those of the clauses."""
    columns = vocabulary(story.terms)
    counts = count_terms(story.terms, columns)
    in_scene = bm25_weights(scene_membership(story) @ counts)
    nearby = bm25_weights(_neighbours(len(story.passages), np.ones(3)) @ counts)

    def of(units: Units) -> Signals:
        queries = count_terms(units.terms, columns).T
        found = {
            "scene_words": (in_scene @ queries).toarray()[story.scenes],
            "nearby_words": (nearby @ queries).toarray(),
            "characters": bm25(story.entities, units.entities),
        }
        if story.vectors is not None and units.vectors is not None:
            found |= _meaning(story, story.vectors, units.vectors)
        return {name: standardised(matrix) for name, matrix in found.items()}

    return of(story.sentences), of(story.clauses)


def scene_membership(story: Story) -> csr_array:
    """(scenes, passages), with a one where the scene holds the passage."""
    count = len(story.passages)
    cells = (story.scenes, np.arange(count))
    return csr_array((np.ones(count), cells), shape=(story.scene_count, count))


def evenly_weighted(found: Signals) -> Matrix:
    """A rough score that owes nothing to labels. Fitted weights also add up to about 2."""
    return 2 * np.mean(list(found.values()), axis=0)


def standardised(scores: Matrix) -> Matrix:
    """Columns with mean 0 and deviation 1. A constant column becomes zeros."""
    return (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-6)


def _meaning(story: Story, passages: Vectors, units: Vectors) -> Signals:
    """The cosine to a scene's best passage, and to a passage blended with its neighbours.

    The second takes out what a film's texts all share, so that a passage which resembles
    everything, such as one that only names the leads, gains nothing.
    """
    best = group_max(cosines(passages, units), story.scenes, story.scene_count)
    blended = _neighbours(len(passages), _BLEND) @ _centred(passages)
    return {
        "scene_meaning": best[story.scenes],
        "nearby_meaning": cosines(unit_rows(blended), _centred(units)),
    }


def _centred(vectors: Vectors) -> Vectors:
    """The mean is shrunk, or a summary's only sentence would vanish."""
    return unit_rows(vectors - vectors.sum(axis=0) / (len(vectors) + 1))


def _neighbours(count: int, weights: Matrix) -> csr_array:
    """(count, count), with `weights` centred on the diagonal."""
    offsets = np.arange(len(weights)) - len(weights) // 2
    inside = np.abs(offsets) < count
    return csr_array(diags_array(weights[inside], offsets=offsets[inside], shape=(count, count)))
