"""The best-match baseline, after Gorinski and Lapata (2015).

They classify pairs of sentences by lemma overlap and stem similarity, and link a scene wherever
one of its sentences matches. Their classifier is not public, so a fixed rule takes its place.
"""

import numpy as np
from scipy.sparse import csr_array

from narrspark.alignment.matrices import Matrix, group_max, linked_pairs
from narrspark.alignment.paper.solvers import Solution
from narrspark.alignment.passages import script_sentences
from narrspark.records import Film
from narrspark.text.bm25 import Terms, count_terms, inverse_frequency, vocabulary
from narrspark.text.tokens import lemmas, stems

# The number of scenes that a sentence takes.
MATCHES = 2


def similarity_matrix(film: Film) -> Matrix:
    """(scenes, sentences): the mean of the two measures, for the scene's best sentence."""
    sentences = script_sentences(film.scenes)
    script, summary = [text for _, text in sentences], [s.text for s in film.sentences]
    if not script:
        return np.zeros((len(film.scenes), len(summary)))
    overlap = _overlap([lemmas(text) for text in script], [lemmas(text) for text in summary])
    cosine = _cosine([stems(text) for text in script], [stems(text) for text in summary])
    owners = [scene for scene, _ in sentences]
    return group_max((overlap + cosine) / 2, owners, len(film.scenes))


def solve(scores: Matrix) -> Solution:
    """Each sentence's best scenes, with no regard for order."""
    ranks = np.argsort(np.argsort(-scores, axis=0, kind="stable"), axis=0)
    return Solution(linked_pairs((ranks < MATCHES) & (scores > 0)), "heuristic")


def _overlap(script: Terms, summary: Terms) -> Matrix:
    """The share of a summary sentence's distinct terms that a script sentence holds."""
    columns = vocabulary(summary)
    asked = count_terms(summary, columns).sign()
    shared = (count_terms(script, columns).sign() @ asked.T).toarray()
    return shared / asked.sum(axis=1).clip(min=1)


def _cosine(script: Terms, summary: Terms) -> Matrix:
    """Between TF-IDF vectors."""
    columns = vocabulary([*script, *summary])
    counts = count_terms([*script, *summary], columns)
    weighted = csr_array(counts * inverse_frequency(counts))
    lengths = np.sqrt(weighted.power(2).sum(axis=1)).clip(min=1e-9)
    products = (weighted[: len(script)] @ weighted[len(script) :].T).toarray()
    return products / np.outer(lengths[: len(script)], lengths[len(script) :])
