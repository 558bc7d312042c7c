"""Remakes text/word_vectors.npz: distilled from a sentence encoder, and then taught.

The teaching moves a summary's words towards those of the passages that show what it tells, and
lengthens the words that help. Refit the aligner afterwards, with `fit_links`.
"""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import embedding, normalize

from benchmarks.gold_films import data_folder
from benchmarks.passage_labels import told_films
from narrspark.alignment.matrices import standardised
from narrspark.encoders.models import resolve
from narrspark.encoders.sentences import encode
from narrspark.encoders.settings import EncoderSettings
from narrspark.encoders.taught import PUBLIC
from narrspark.text import word_vectors
from narrspark.text.bm25 import bm25, bm25_weights, count_terms, inverse_frequency
from narrspark.text.tokens import STOP_WORDS, stem, stems

DIMENSIONS = 96
# These were chosen on ten of the teaching films, held out from the rest.
EPOCHS, HIDDEN, DROPPED_WORDS = 3, 128, 0.3
OWN_RATE, LENGTH_RATE, SHARED_RATE = 0.002, 0.01, 0.001
# Shared words get their say too, so that the vectors learn what those do not tell.
TOPIC_WEIGHT, WORDS_WEIGHT = 7.0, 0.7
# Over this many passages, one's part in another's topic falls to 1/e, as in the aligner.
BLEND_REACH = 1.5


class Table(torch.nn.Module):
    """Each stem's distilled vector, with a change of its own and one that like words share.

    The shared change comes from a small network, so it also reaches words that no label holds.
    """

    def __init__(self, encoded):
        super().__init__()
        self.components = torch.tensor(encoded @ np.linalg.eigh(encoded.T @ encoded)[1][:, ::-1])
        self.own = torch.zeros(len(encoded), DIMENSIONS, requires_grad=True)
        self.log_length = torch.zeros(len(encoded), 1, requires_grad=True)
        last = torch.nn.Linear(HIDDEN, DIMENSIONS + 1)
        torch.nn.init.zeros_(last.weight)
        torch.nn.init.zeros_(last.bias)
        self.shared = torch.nn.Sequential(
            torch.nn.Linear(encoded.shape[1], HIDDEN), torch.nn.GELU(), last
        )

    def forward(self, rows):
        # The factors of 10 bring the components' small values to the network's scale and back.
        change, log_length = self.shared(10 * self.components[rows]).split(DIMENSIONS, dim=1)
        distilled = normalize(self.components[rows, :DIMENSIONS])
        vectors = distilled + embedding(rows, self.own, sparse=True) + change / 10
        return vectors * (embedding(rows, self.log_length, sparse=True) + log_length).exp()


@dataclass(frozen=True)
class Lesson:
    """One film. `rows` are its stems in the table, and the columns of `shown` and `told`.

    `shared_words` and `right` are (sentences, passages).
    """

    rows: torch.Tensor
    shown: torch.Tensor
    told: torch.Tensor
    shared_words: torch.Tensor
    right: torch.Tensor


def film_lesson(story, tellings, table_rows):
    told = [stems(each.text) for each in tellings]
    names = {term for term, column in story.columns.items() if story.is_name[column]}
    used = {term for terms in story.terms + told for term in terms}
    columns = {term: n for n, term in enumerate(sorted(used.intersection(table_rows) - names))}
    counts = count_terms(story.terms, columns)
    asked = count_terms(told, columns).sign() * inverse_frequency(counts)
    nearby = [[*chain(*story.terms[max(n - 1, 0) : n + 2])] for n in range(len(story.terms))]
    right = [np.isin(np.arange(len(nearby)), each.passages) for each in tellings]
    return Lesson(
        rows=torch.tensor([table_rows[term] for term in columns]),
        shown=torch.tensor(bm25_weights(counts).toarray()).float().to_sparse(),
        told=torch.tensor(asked.toarray()).float().to_sparse(),
        shared_words=torch.tensor(standardised(bm25(nearby, told)).T).float(),
        right=torch.tensor(np.array(right)),
    )


def surprise(table, lesson):
    """The negative log chance that a sentence picks a right passage, among all of its film's."""
    vectors = table(lesson.rows)
    kept = torch.rand(len(vectors), 1) > DROPPED_WORDS
    places = torch.arange(len(lesson.shown))
    blend = torch.exp(-(places[:, None] - places).abs() / BLEND_REACH)
    topics = normalize(blend @ centred(lesson.shown @ (vectors * kept)))
    likeness = centred(lesson.told @ vectors) @ topics.T
    logits = TOPIC_WEIGHT * likeness + WORDS_WEIGHT * lesson.shared_words
    right = logits.masked_fill(~lesson.right, -torch.inf)
    return (logits.logsumexp(dim=1) - right.logsumexp(dim=1)).mean()


def centred(vectors):
    return normalize(normalize(vectors) - normalize(vectors).mean(dim=0))


def commonest_words():
    """For each stem in the encoder's vocabulary, its commonest word."""
    commonest = {}
    for word in (resolve(PUBLIC) / "vocab.txt").read_text("utf-8").split():
        if word.isascii() and word.isalpha() and len(word) > 2 and word not in STOP_WORDS:
            commonest.setdefault(stem(word), word)
    return commonest


def teach(table, lessons):
    own = [{"params": [table.own]}, {"params": [table.log_length], "lr": LENGTH_RATE}]
    optimisers = (
        torch.optim.SparseAdam(own, lr=OWN_RATE),
        torch.optim.Adam(table.shared.parameters(), lr=SHARED_RATE),
    )
    for _ in range(EPOCHS):
        for index in torch.randperm(len(lessons)):
            surprise(table, lessons[index]).backward()
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()


def main():
    torch.manual_seed(0)
    words = commonest_words()
    encoded = encode(list(words.values()), EncoderSettings(model=PUBLIC))
    table, rows = Table(encoded - encoded.mean(axis=0)), {s: n for n, s in enumerate(words)}
    teach(table, [film_lesson(*film, rows) for film in told_films(data_folder())])
    vectors = table(torch.arange(len(words))).detach().numpy()
    steps = vectors / (word_vectors.STEP * np.median(np.linalg.norm(vectors, axis=1)))
    np.savez_compressed(
        Path(word_vectors.__file__).with_name(word_vectors.FILE_NAME),
        stems=np.frombuffer(" ".join(words).encode(), dtype=np.uint8),
        vectors=steps.round().clip(-127, 127).astype(np.int8),
    )


if __name__ == "__main__":
    main()
