"""Bags of words as sparse matrices, and BM25 over them."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Terms = Sequence[Sequence[str]]  # the terms of each text


def vocabulary(texts: Terms) -> dict[str, int]:
    """A column for each term, in order of first use."""
    return {term: column for column, term in enumerate(dict.fromkeys(chain.from_iterable(texts)))}


def count_terms(texts: Terms, columns: Mapping[str, int]) -> csr_array:
    """Counts (texts, terms). Terms without a column are left out."""
    cols = np.fromiter(map(columns.get, chain.from_iterable(texts), repeat(-1)), dtype=np.intp)
    rows = np.repeat(np.arange(len(texts)), np.fromiter(map(len, texts), dtype=np.intp))
    cells = rows[cols >= 0], cols[cols >= 0]
    return csr_array((np.ones(len(cells[0])), cells), shape=(len(texts), len(columns)))


def inverse_frequency(counts: csr_array) -> NDArray[np.float64]:
    return idf(np.bincount(counts.indices, minlength=counts.shape[1]), counts.shape[0])


def idf(holders: NDArray[np.int64], texts: int) -> NDArray[np.float64]:
    """Lucene's IDF of each term, which unlike Okapi's stays positive in a tiny collection."""
    return np.log1p((texts - holders + 0.5) / (holders + 0.5))


def saturated(
    counts: NDArray[np.float64], lengths: NDArray[np.float64], *, k1: float = 1.5, b: float = 0.75
) -> NDArray[np.float64]:
    """BM25's damped counts. `lengths` are those of their texts, as shares of the mean length."""
    return counts * (k1 + 1) / (counts + k1 * (1 - b + b * lengths))


def bm25_weights(counts: csr_array, *, k1: float = 1.5, b: float = 0.75) -> csr_array:
    """What each term of a query adds to each text's score (Robertson and Zaragoza 2009)."""
    lengths = counts.sum(axis=1)
    shares = (lengths / (lengths.mean() or 1)).repeat(np.diff(counts.indptr))
    weights = counts.copy()
    weights.data = saturated(counts.data, shares, k1=k1, b=b)
    weights.data *= inverse_frequency(counts)[counts.indices]
    return weights


def bm25(documents: Terms, queries: Terms) -> NDArray[np.float64]:
    """Scores (documents, queries)."""
    columns = vocabulary(documents)
    weights = bm25_weights(count_terms(documents, columns))
    return (weights @ count_terms(queries, columns).T).toarray()


def coverage(counts: csr_array, queries: csr_array) -> NDArray[np.float64]:
    """(texts, queries): the share of a query's terms, by IDF, that the text holds."""
    asked = csr_array(queries * inverse_frequency(counts))
    return (counts.sign() @ asked.T).toarray() / asked.sum(axis=1).clip(min=1e-9)
