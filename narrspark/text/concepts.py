"""Concepts: nouns, verbs, adjectives and their phrases (Yu et al. 2016, section 4.1)."""

import re
from functools import cache, lru_cache
from typing import Any

from narrspark.text.tokens import content_words

Concept = tuple[str, ...]

_TOKEN = re.compile(r"n't\b|\w+?(?=n't\b)|'\w+|\w+|[^\w\s]")
_CONCEPT_TAGS = ("NN", "VB", "JJ")
_PHRASE_CHUNKS = ("NP", "VP")


@cache
def _parser() -> Any:
    from textblob.en import parser

    return parser


def tag(sentence: str) -> list[tuple[str, str]]:
    """Each token with its Penn Treebank tag, from the Brill tagger that TextBlob ships."""
    tokens = _TOKEN.findall(sentence.replace("’", "'"))
    return [(token, label) for token, label in _parser().find_tags(tokens)]


@lru_cache(maxsize=1 << 12)
def concepts(sentence: str) -> tuple[Concept, ...]:
    """Each concept as its lower-case words, less stop words. A phrase follows its single words."""
    known = set(content_words(sentence))
    phrases: list[list[str]] = []
    singles: list[Concept] = []
    for token, label, chunk, *_ in _parser().find_chunks([list(pair) for pair in tag(sentence)]):
        if not chunk.startswith("I-") or not phrases:
            phrases.append([])
        kept = [word for word in content_words(token) if word in known]
        if label.startswith(_CONCEPT_TAGS):
            singles += [(word,) for word in kept]
            if chunk.endswith(_PHRASE_CHUNKS):
                phrases[-1] += kept
    return (*singles, *(tuple(phrase) for phrase in phrases if len(phrase) > 1))
