"""AligNarr's similarity matrices (Mirza et al. 2021, section 2.2), each (scenes, sentences)."""

from collections.abc import Iterable, Sequence

import numpy as np
from rank_bm25 import BM25Okapi

from narrspark.alignment.matrices import Matrix, cosines, group_max, group_sum
from narrspark.encoders.sentences import Vectors
from narrspark.text.bm25 import Terms, bm25, count_terms, vocabulary
from narrspark.text.names import ENTITY_ID

WORD_THRESHOLD = 0.5
CONTEXT_THRESHOLD = 0.7
# In fewer scenes, most terms are in half of them, and Okapi's IDF is zero or less.
OKAPI_MIN_SCENES = 5


def document_relevance(scenes: Terms, sentences: Terms) -> Matrix:
    if len(scenes) < OKAPI_MIN_SCENES or not any(scenes):
        return bm25(scenes, sentences)
    index = BM25Okapi(scenes)
    return np.column_stack([index.get_scores(query) for query in sentences]).clip(min=0)


def sentence_similarity(
    script: Vectors, scene_indexes: Sequence[int], summary: Vectors, *, scenes: int
) -> Matrix:
    """The best cosine between a summary sentence and any sentence of the scene."""
    return group_max(cosines(script, summary), scene_indexes, scenes).clip(min=0)


def entity_overlap(scenes: Sequence[str], sentences: Sequence[str]) -> Matrix:
    """How many entities two texts share, once `Names.mark` has put in their ids."""
    in_scenes = [sorted(set(ENTITY_ID.findall(text))) for text in scenes]
    in_sentences = [sorted(set(ENTITY_ID.findall(text))) for text in sentences]
    columns = vocabulary(in_sentences)
    return (count_terms(in_scenes, columns) @ count_terms(in_sentences, columns).T).toarray()


def word_overlap(scenes: Terms, sentences: Terms, words: Sequence[str], vectors: Vectors) -> Matrix:
    """The sum, over a sentence's words, of the cosine to the scene's most similar word.

    `vectors` has a row for each of `words`. A word without a vector still matches itself.
    """
    rows = {word: row for row, word in enumerate(words)}
    asked = vocabulary(sentences)
    asked_rows = [rows[word] for word in asked]
    likeness = cosines(vectors, vectors[asked_rows])
    likeness[asked_rows, np.arange(len(asked))] = 1
    likeness[likeness <= WORD_THRESHOLD] = 0
    best = [likeness[[rows[word] for word in scene]].max(axis=0, initial=0) for scene in scenes]
    return np.array(best) @ count_terms(sentences, asked).sign().T


def contextual_overlap(
    script: Iterable[tuple[Sequence[int], Vectors]], summary: Sequence[Vectors], *, scenes: int
) -> Matrix:
    """The sum, over a sentence's tokens, of the cosine to the scene's most similar token.

    `script` yields a distinct sentence's scenes and its tokens' vectors. Section 4 reads as if
    each sentence of the scene added its own match, but the published scores are too small for that.
    """
    asked = np.concatenate(summary)
    best = np.zeros((scenes, len(asked)))
    for scene_indexes, tokens in script:
        rows = list(scene_indexes)
        best[rows] = np.maximum(best[rows], cosines(tokens, asked).max(axis=0, initial=0))
    best[best <= CONTEXT_THRESHOLD] = 0
    owners = np.repeat(np.arange(len(summary)), [len(tokens) for tokens in summary])
    return group_sum(best.T, owners, len(summary)).T
