"""How alike sentences are in their words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def likeness(sentences: Sequence[Sequence[str]]) -> NDArray[np.float32]:
    """The cosine between each two sentences, given as distinct terms. One shared term is little."""
    columns: dict[str, int] = {}
    indices = [columns.setdefault(term, len(columns)) for terms in sentences for term in terms]
    sizes = np.array([len(terms) for terms in sentences])
    values = np.repeat(np.maximum(sizes, 2).astype(np.float32) ** -0.5, sizes)
    shape = (len(sentences), max(len(columns), 1))
    rows = sparse.csr_array((values, np.array(indices, int), np.append(0, sizes.cumsum())), shape)
    return np.asarray((rows @ rows.T).toarray())
