"""Whether a script holds what a sentence says at all.

The signals only rank a film's passages, and some passage always comes first. These measures are
absolute, so they can leave a sentence unlinked and tell that a summary is another film's.
"""

from collections import Counter
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from narrspark.alignment.matrices import Matrix, cosines
from narrspark.alignment.signals import scene_membership
from narrspark.alignment.story import Story
from narrspark.text.bm25 import Terms, count_terms, inverse_frequency, vocabulary
from narrspark.text.tokens import stems
from narrspark.text.truecasing import INNER_WORD, WORD

MIN_MATCH = 0.4
# Unrelated texts seldom pass this cosine.
_RELATED = 0.3
# A name that the script uses this often counts as half known.
_HALF_KNOWN = 2
# In the match score, the summary's other words weigh as much as this many names.
_WORDS_WEIGHT = 20
# A sentence seldom has more than this share of its words in one passage of the right script.
_FULL_COVERAGE = 0.45


def scene_coverage(story: Story) -> Matrix:
    """(scenes, sentences): the share of a sentence's words, by IDF, that the scene holds."""
    counts, queries = _counts(story)
    return _coverage(scene_membership(story) @ counts, queries)


def has_any_support(story: Story) -> NDArray[np.bool_]:
    """For each sentence, whether the script shares a word with it, or something of its meaning.

    In a very short script, order alone would otherwise be enough for a link.
    """
    known = set(chain.from_iterable(story.terms))
    supported = np.array([not known.isdisjoint(terms) for terms in story.sentences.terms])
    if story.vectors is not None and story.sentences.vectors is not None:
        supported |= cosines(story.vectors, story.sentences.vectors).max(axis=0) > _RELATED
    return supported


def unknown_names(story: Story) -> Matrix:
    """For each sentence, the share of its names that the script never uses.

    A name counts for less the more sentences have it: that is a character whom the draft calls
    something else, and no sign that the event is missing.
    """
    known = set(chain.from_iterable(story.terms))
    names = [set(found) for found in _names(story)]
    spread = Counter(chain.from_iterable(names))
    unknown = [sum(1 / spread[name] for name in sorted(found - known)) for found in names]
    return np.array(unknown) / (np.array([len(found) for found in names]) + 0.5)


def match_score(story: Story) -> float:
    """From 0 to 1: how many of the summary's names and words the script shares."""
    uses = Counter(chain.from_iterable(story.terms))
    known = [uses[name] / (uses[name] + _HALF_KNOWN) for found in _names(story) for name in found]
    words = min(1.0, _coverage(*_counts(story)).max(axis=0).mean() / _FULL_COVERAGE)
    return float((sum(known) + _WORDS_WEIGHT * words) / (len(known) + _WORDS_WEIGHT))


def _names(story: Story) -> Terms:
    """The stems of each sentence's words that have a capital in mid-sentence somewhere."""
    inner = INNER_WORD.findall("\n".join(story.sentences.texts))
    names = {word for word in inner if word[0].isupper()}
    return [
        stems(" ".join(word for word in WORD.findall(text) if word in names))
        for text in story.sentences.texts
    ]


def _counts(story: Story) -> tuple[csr_array, csr_array]:
    columns = vocabulary(story.sentences.terms)
    return count_terms(story.terms, columns), count_terms(story.sentences.terms, columns)


def _coverage(counts: csr_array, queries: csr_array) -> Matrix:
    asked = csr_array(queries.sign() * inverse_frequency(counts))
    return (counts.sign() @ asked.T).toarray() / asked.sum(axis=1).clip(min=1e-9)
