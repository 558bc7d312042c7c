"""ROUGE recall on stemmed words (Lin 2004)."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from narrspark.text.tokens import stem

MAX_SKIP = 4

Grams = Counter[tuple[str, ...]]


def rouge(summary: Sequence[str], reference: Sequence[str]) -> dict[str, float]:
    """The share of the reference's units that the summary has. No unit spans two sentences."""
    found, wanted = _units(summary), _units(reference)
    return {
        name: (found[name] & units).total() / max(units.total(), 1)
        for name, units in wanted.items()
    }


def _units(sentences: Sequence[str]) -> dict[str, Grams]:
    unigrams, bigrams, skip_bigrams = Grams(), Grams(), Grams()
    for sentence in sentences:
        words = [stem(word) for word in re.findall(r"[^\W_]+", sentence.lower())]
        unigrams.update(zip(words))
        bigrams.update(pairwise(words))
        for distance in range(1, MAX_SKIP + 2):
            skip_bigrams.update(zip(words, words[distance:], strict=False))
    return {"rouge_1": unigrams, "rouge_2": bigrams, "rouge_su4": unigrams + skip_bigrams}
