"""Which of a script's words are worth embedding.

Embedding costs by the word. A few words of every passage link far better than whole passages
where the words already point, since the encoder earns most where they point nowhere.
"""

from collections import Counter

import numpy as np

from narrspark.alignment.story import Story, condensed
from narrspark.encoders.sentences import unit_rows
from narrspark.text.tokens import content_words, stem
from narrspark.text.word_vectors import stem_vectors

# A script of up to this many words is embedded whole, and a longer one keeps half as many at least.
SHORT_SCRIPT = 5000
# How much nearness to a word of the summary counts, against a word's rarity.
_NEARNESS = 4
# Words outside the table are mostly names and slips, which cost several tokens and say little.
_UNKNOWN = -0.5
# A word in fewer passages than this is no more telling for it.
_RARE = 4


def passage_keywords(story: Story, share: float) -> list[str]:
    """For each passage, its words that are rare or near the summary's: `share` of the script."""
    length = sum(passage.text.count(" ") + 1 for passage in story.passages)
    if share == 1 or length <= SHORT_SCRIPT:
        return ["" if story.retells[p.scene_index] else condensed(p) for p in story.passages]
    vectors = unit_rows(stem_vectors(list(story.columns)))
    asked = np.unique(story.sentences.holds.indices)
    nearness = (vectors @ vectors[asked].T).max(axis=1, initial=0)
    nearness[~vectors.any(axis=1)] = _UNKNOWN
    nearness[asked] = 1
    holders = np.bincount(story.counts.indices, minlength=len(vectors))
    rarity = np.log(len(story.passages) / holders.clip(min=_RARE)).tolist()
    bonus = (_NEARNESS * nearness).round(6).tolist()

    worths = []
    for passage, terms in zip(story.passages, story.terms, strict=True):
        written = {stem(word): word for word in content_words(passage.text)}
        counts = ((written[term], story.columns[term], n) for term, n in Counter(terms).items())
        worths.append({word: rarity[c] * n**0.5 + bonus[c] for word, c, n in counts})
    ranked = sorted((worth for each in worths for worth in each.values()), reverse=True)
    least = min(ranked[: max(int(share * length), SHORT_SCRIPT // 2)], default=0)
    return [_best(each, least) for each in worths]


def _best(worths: dict[str, float], least: float) -> str:
    """Every passage keeps its two best words."""
    least = min([least, *sorted(worths.values())[-2:]])
    return " ".join(word for word, worth in worths.items() if worth >= least)
