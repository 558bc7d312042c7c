"""Contextual vectors of word pieces, from BERT or a model like it."""

from collections.abc import Iterator, Sequence
from typing import Any

from narrspark.encoders import runtimes
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.sentences import Vectors, unit_rows
from narrspark.encoders.settings import EncoderSettings
from narrspark.text.tokens import content_words


def token_vectors(
    texts: Sequence[str], settings: EncoderSettings, device: Device = CPU
) -> Iterator[tuple[int, Vectors]]:
    """(index of a text, unit vectors of its word pieces), in any order.

    A vector sums the last four layers. Stop words and punctuation give context but get no vector.
    A film's vectors would fill 100 MB, so they are handed over one text at a time.
    """
    for index, encoding, vectors in runtimes.outputs("tokens", texts, settings, device):
        yield index, unit_rows(vectors[_content_pieces(encoding, texts[index])])


def _content_pieces(encoding: Any, text: str) -> list[int]:
    def is_content(word: int) -> bool:
        start, end = encoding.word_to_chars(word)
        # BERT makes a word of each half of a contraction.
        in_contraction = text[start - 1 : start] in ("'", "’") or text[end : end + 2] in (
            "'t",
            "’t",
        )
        return bool(content_words(text[start:end])) and not in_contraction

    pieces = enumerate(encoding.word_ids)
    return [position for position, word in pieces if word is not None and is_content(word)]
