"""Sentence fusion on a word graph (Filippova 2010), and a language model to judge its fluency."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import networkx as nx

from narrspark.text.concepts import tag
from narrspark.text.tokens import content_words

MIN_PATH_WORDS = 8
PATHS_TRIED = 60
# Weights of the unigram, bigram and trigram estimates.
INTERPOLATION = (0.1, 0.3, 0.6)

_START, _END = ("<s>", "", 0), ("</s>", "", 0)
_Node = tuple[str, str, object]


def fuse(sentences: Sequence[str]) -> Iterator[str]:
    """New sentences along the cheapest paths through the words that `sentences` share."""
    graph = nx.DiGraph()
    frequency: Counter[_Node] = Counter()
    links: Counter[tuple[_Node, _Node]] = Counter()
    for sentence in sentences:
        path = [_START, *_nodes(sentence), _END]
        frequency.update(path)
        links.update(pairwise(path))
    for (left, right), count in links.items():
        # Filippova's weight: low for a strong link between frequent words.
        strength = count * frequency[left] * frequency[right]
        graph.add_edge(left, right, weight=(frequency[left] + frequency[right]) / strength)
    for path in islice(nx.shortest_simple_paths(graph, _START, _END, "weight"), PATHS_TRIED):
        nodes = path[1:-1]
        if len(nodes) >= MIN_PATH_WORDS and any(label.startswith("VB") for _, label, _ in nodes):
            text = re.sub(r" (?=[,.;:!?']|n't)", "", " ".join(word for word, _, _ in nodes))
            yield text[0].upper() + text[1:]


def _nodes(sentence: str) -> list[_Node]:
    """Content words merge by word and tag; other tokens only before the same next word."""
    tagged = tag(sentence)
    seen: Counter[_Node] = Counter()
    nodes: list[_Node] = []
    for (word, label), (following, _) in pairwise([*tagged, ("", "")]):
        word = word if label.startswith("NNP") or word == "I" else word.lower()
        context = None if content_words(word) else following.lower()
        seen[word, label, context] += 1
        nodes.append((word, label, (context, seen[word, label, context])))
    return nodes


class TrigramModel:
    """An interpolated trigram model of the given sentences."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self._counts: Counter[tuple[str, ...]] = Counter()
        self._contexts: Counter[tuple[str, ...]] = Counter()
        for sentence in sentences:
            for trigram in _trigrams(sentence):
                for start in range(3):
                    self._counts[trigram[start:]] += 1
                    self._contexts[trigram[start:-1]] += 1

    def quality(self, sentence: str) -> float:
        """1 / (1 - mean log2 probability), from 0 to 1 (Banerjee et al. 2015)."""
        logs = [math.log2(self._probability(trigram)) for trigram in _trigrams(sentence)]
        return 1 / (1 - sum(logs) / len(logs))

    def _probability(self, trigram: tuple[str, ...]) -> float:
        grams = (trigram[2:], trigram[1:], trigram)
        seen = sum(
            weight * self._counts[gram] / max(self._contexts[gram[:-1]], 1)
            for weight, gram in zip(INTERPOLATION, grams, strict=True)
        )
        return max(seen, INTERPOLATION[0] / (self._contexts[()] + 1))


def _trigrams(sentence: str) -> list[tuple[str, ...]]:
    tokens = ["<s>", "<s>", *re.findall(r"\w+", sentence.lower()), "</s>"]
    return [tuple(tokens[i : i + 3]) for i in range(len(tokens) - 2)]
