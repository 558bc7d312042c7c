"""Bags of words as sparse matrices, and BM25 over them."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Terms = Sequence[Sequence[str]]  # the terms of each text


def vocabulary(texts: Terms) -> dict[str, int]:
    """A column for each term, in order of first use."""
    return {term: column for column, term in enumerate(dict.fromkeys(chain.from_iterable(texts)))}


def count_terms(texts: Terms, columns: Mapping[str, int]) -> csr_array:
    """Counts (texts, terms). Terms without a column are left out."""
    cells = [(r, columns[term]) for r, text in enumerate(texts) for term in text if term in columns]
    rows, cols = np.array(cells, dtype=np.intp).reshape(-1, 2).T
    return csr_array((np.ones(len(cells)), (rows, cols)), shape=(len(texts), len(columns)))


def inverse_frequency(counts: csr_array) -> NDArray[np.float64]:
    """Lucene's IDF of each term, which unlike Okapi's stays positive in a tiny collection."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.log1p((counts.shape[0] - holders + 0.5) / (holders + 0.5))


def bm25_weights(counts: csr_array, *, k1: float = 1.5, b: float = 0.75) -> csr_array:
    """What each term of a query adds to each text's score (Robertson and Zaragoza 2009)."""
    lengths = counts.sum(axis=1)
    damping = k1 * (1 - b + b * lengths / (lengths.mean() or 1))
    weights = counts.copy()
    saturated = counts.data * (k1 + 1) / (counts.data + damping.repeat(np.diff(counts.indptr)))
    weights.data = saturated * inverse_frequency(counts)[counts.indices]
    return weights


def bm25(documents: Terms, queries: Terms) -> NDArray[np.float64]:
    """Scores (documents, queries)."""
    columns = vocabulary(documents)
    weights = bm25_weights(count_terms(documents, columns))
    return (weights @ count_terms(queries, columns).T).toarray()
