"""The stretch of a scene around its evidence that fits a model's window."""

import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from narrspark.errors import NarrsparkError
from narrspark.llm.requests import estimate_tokens

TokenCounter = Callable[[str], int]

SPECIAL_TOKENS = 8  # for separators, and a prefix such as "passage: "
_MARGIN = 1.2
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]{4}")
_BREAK = re.compile(r"[.!?…。]( +)|(\n)")
_MOST_CHARACTERS_A_TOKEN = 8


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def estimated_tokens(text: str) -> int:
    """More than BERT's or GPT-2's tokenizer makes of English. Gibberish costs them dearly."""
    return math.ceil(_MARGIN * estimate_tokens(text)) + 3 * len(_UNSPEAKABLE.findall(text))


def token_counter(model: str | Path | None) -> TokenCounter:
    """By a tokenizer.json, or that of a model's folder or name. With none, by estimate."""
    if model is None:
        return lru_cache(maxsize=1 << 14)(estimated_tokens)
    from tokenizers import Tokenizer

    from narrspark.encoders.models import resolve

    file = Path(model) if Path(model).is_file() else resolve(str(model)) / "tokenizer.json"
    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # the library raises no narrower kind
        raise NarrsparkError(f"{file}: cannot load this tokenizer: {error}") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lru_cache(maxsize=1 << 14)(lambda t: len(tokenizer.encode(t, add_special_tokens=False)))


@lru_cache(maxsize=512)
def sentence_spans(text: str) -> list[Span]:
    breaks = [found.span(1 if found[1] else 2) for found in _BREAK.finditer(text)]
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), len(text)]
    return list(map(Span, starts, ends))


def passage(text: str, around: Span, budget: int, count: TokenCounter) -> Span:
    """Whole sentences, where they are short enough, of at most `budget` tokens together.

    It takes `around` from its start, and then grows on both sides in turn.
    """
    reach = budget * _MOST_CHARACTERS_A_TOKEN
    if len(text) <= reach and count(text) <= budget:
        return Span(0, len(text))
    near = (s for s in sentence_spans(text) if s.start - reach < around.start < s.end + reach)
    pieces = [piece for span in near for piece in _pieces(text, span, budget // 4, count)]
    first = last = next((i for i, piece in enumerate(pieces) if piece.end > around.start), 0)
    grown, used = [pieces[first]], count(pieces[first].of(text))
    while first > 0 or last + 1 < len(pieces):
        before, after = around.start - pieces[first].start, pieces[last].end - around.end
        if last + 1 < len(pieces) and (first == 0 or after <= before):
            added, last = Span(pieces[last].end, pieces[last + 1].end), last + 1
        else:
            added, first = Span(pieces[first - 1].start, pieces[first].start), first - 1
        used += count(added.of(text))
        if used > budget:
            break
        grown.append(Span(pieces[first].start, pieces[last].end))
    # Tokens need not add up across pieces.
    return next((s for s in reversed(grown) if count(s.of(text)) <= budget), grown[0])


def _pieces(text: str, span: Span, most: int, count: TokenCounter) -> Iterator[Span]:
    start, end = span
    if end - start <= most // 4 or count(text[start:end]) <= most:
        yield span
        return
    middle = (start + end) // 2
    space = text.rfind(" ", (start + middle) // 2 + 1, middle)
    yield from _pieces(text, Span(start, middle if space < 0 else space), most, count)
    yield from _pieces(text, Span(middle if space < 0 else space + 1, end), most, count)
