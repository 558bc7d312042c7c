"""The passage of a scene that best supports a link."""

import numpy as np

from narrspark.alignment.matrices import Matrix, Pair, cosines, standardised
from narrspark.alignment.passages import Passage
from narrspark.alignment.story import Story
from narrspark.text.bm25 import bm25_weights


def passage_support(story: Story) -> Matrix:
    """(passages, sentences), by each passage's own text: the signals also credit its neighbours."""
    support = standardised((bm25_weights(story.counts) @ story.sentences.holds.T).toarray())
    if story.vectors is not None and story.sentences.vectors is not None:
        support += standardised(cosines(story.vectors, story.sentences.vectors))
    return support


def best_passages(story: Story, support: Matrix, pair: Pair) -> list[Passage]:
    """The scene's passages, the most telling for the sentence first."""
    rows = np.flatnonzero(story.scenes == pair[0])
    return [story.passages[row] for row in rows[np.argsort(-support[rows, pair[1]], kind="stable")]]
