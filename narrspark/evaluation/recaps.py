"""Recaps scored against the ones that were broadcast."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import accumulate
from pathlib import PurePosixPath
from statistics import fmean

import pyarrow.compute as pc
from pydantic import BaseModel, PositiveInt, ValidationError

from narrspark.errors import InputError, UsageError
from narrspark.evaluation.rouge import rouge
from narrspark.formats.decoding import decode, split_lines
from narrspark.formats.episodes.timing import spoken_words
from narrspark.formats.limits import Limits
from narrspark.records import Pick
from narrspark.sources.files import FileRef, read_bytes
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.tables import EPISODES, RECAPS

# Only this much of a recap is scored, so that a longer one gains nothing.
MAX_PICKS, MAX_WORDS = 10, 250
WINDOW_WORDS, CLIP_GAP = 50, 15
MIN_QUOTES, MIN_STORY_QUOTES = 2, 4
# A pick is found by its first words, at most this far past the start of its line.
_HEAD_WORDS, _SEARCH_WORDS = 3, 400

# An episode, and the first and last word of a clip in its file.
_Span = tuple[str, int, int]


class Quote(BaseModel):
    episode: str
    start_line: PositiveInt
    end_line: PositiveInt
    text: str


class GoldRecap(BaseModel):
    """The lines that `episode`'s broadcast recap quotes, and the descriptions nearest to them."""

    episode: str
    previous: str
    quotes: list[Quote]
    descriptions: list[str] = []


class WordIndex:
    """Places in an episode's file, counted in words. Cue numbers and times hold none."""

    def __init__(self, path: str) -> None:
        try:
            lines = split_lines(decode(read_bytes(FileRef(path), Limits()), path))
        except InputError as error:
            remedy = "if the series has moved, run `narrspark recap` on its new folder"
            raise InputError(path, f"{error.reason}; scoring needs this file: {remedy}") from error
        by_line = [
            [] if "-->" in line or line.strip().isdigit() else _words(line) for line in lines
        ]
        self._path = path
        self._words = [word for line in by_line for word in line]
        self._before = [0, *accumulate(map(len, by_line))]

    def span(self, start_line: int, end_line: int) -> tuple[int, int]:
        if max(start_line, end_line) >= len(self._before):
            raise InputError(self._path, f"has no line {end_line}; has it changed?")
        return self._before[start_line - 1], self._before[end_line]

    def find(self, words: list[str], line: int) -> tuple[int, int]:
        first, head = self.span(line, line)[0], words[:_HEAD_WORDS]
        places = range(first, first + _SEARCH_WORDS)
        start = next((i for i in places if self._words[i : i + len(head)] == head), first)
        return start, start + len(words)


def evaluate_recaps(
    snapshot: Snapshot, gold_path: str, series_id: str | None
) -> dict[str, float | int]:
    """Scores one series: the one given, the only one, or the gold file's namesake."""
    gold = read_gold(gold_path)
    own = pc.field("series_id") == choose_series(snapshot, gold_path, series_id)
    quoted = {quote.episode for recap in gold for quote in recap.quotes}
    texts = {
        row["episode_id"]: WordIndex(path)
        for row in snapshot.rows(EPISODES.name, filter=own)
        if row["episode_id"] in quoted
        and (path := row["transcript_path"] or row["subtitles_path"] or row["synopsis_path"])
    }
    picks = defaultdict(list)
    for row in snapshot.rows(RECAPS.name, [*(f.name for f in fields(Pick)), "episode_id"], own):
        episode_id = row.pop("episode_id")
        picks[episode_id].append(Pick(**row))
    scores = score_recaps(picks, gold, texts)
    if not scores["recaps"]:
        reason = f"none of its recaps quotes {MIN_QUOTES} lines from an episode in the warehouse"
        raise InputError(gold_path, reason)
    return scores


def read_gold(path: str) -> list[GoldRecap]:
    gold = []
    for number, line in enumerate(
        split_lines(decode(read_bytes(FileRef(path), Limits()), path)), 1
    ):
        try:
            gold += [GoldRecap.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors()[0]
            cause = " ".join(map(str, (*first["loc"], first["msg"].lower())))
            raise InputError(path, f"line {number} is not a recap's labels: {cause}") from error
    return gold


def score_recaps(
    picks: Mapping[str, Sequence[Pick]], gold: Sequence[GoldRecap], texts: Mapping[str, WordIndex]
) -> dict[str, float | int]:
    """Means over the recaps that quote two or more lines from the previous episode.

    `picks` and `texts` are by episode. Recaps whose previous episode has no text are `skipped`.
    """
    scores: defaultdict[str, list[float]] = defaultdict(list)
    skipped = 0
    for recap in gold:
        if sum(quote.episode == recap.previous for quote in recap.quotes) < MIN_QUOTES:
            continue
        if recap.previous not in texts:
            skipped += 1
            continue
        scored = list(_within_budget(picks.get(recap.episode, ())))
        picked = [" ".join(words) for _, words in scored]
        found = {"moment_recall": _moment_recall(scored, recap, texts[recap.previous])}
        found |= rouge(picked, [" ".join(_words(quote.text)) for quote in recap.quotes])
        if len(recap.descriptions) >= MIN_QUOTES:
            described = rouge(picked, [" ".join(_words(text)) for text in recap.descriptions])
            found |= {f"description_{name}": value for name, value in described.items()}
        for name, value in found.items():
            scores[name].append(value)
    means = {name: fmean(values) for name, values in scores.items()}
    story = story_recalls(hits) if (hits := story_hits(picks, gold, texts)) else {}
    return {**story, **means, "recaps": len(scores["moment_recall"]), "skipped": skipped}


def story_hits(
    picks: Mapping[str, Sequence[Pick]], gold: Sequence[GoldRecap], texts: Mapping[str, WordIndex]
) -> list[list[tuple[bool, bool]]]:
    """What `story_recalls` takes, for the recaps that quote enough to be scored."""
    hits = []
    for recap in gold:
        quotes = [quote for quote in recap.quotes if quote.episode in texts]
        if len(quotes) >= MIN_STORY_QUOTES:
            clips = _clip_spans(picks.get(recap.episode, ()), texts)
            hits.append([(_is_shown(q, clips, texts), q.episode != recap.previous) for q in quotes])
    return hits


def story_recalls(hits: Sequence[Sequence[tuple[bool, bool]]]) -> dict[str, float]:
    """Recall of the quotations from any episode, and of those from before the previous one.

    `hits` says for each recap's quotations whether each is shown, and whether it is older.
    """
    older = [shown for recap in hits for shown, is_older in recap if is_older]
    story = fmean(fmean(shown for shown, _ in recap) for recap in hits)
    return {"story_recall": story, "callback_recall": fmean(older or [0])}


def _clip_spans(picks: Sequence[Pick], texts: Mapping[str, WordIndex]) -> list[_Span]:
    """The first clips that fit. Picks that all but touch are one, whatever their `clip_index`."""
    clips: list[_Span] = []
    left = MAX_WORDS
    for pick in sorted(picks, key=lambda pick: pick.rank):
        source, words = pick.source_episode_id, _words(pick.text)[:left]
        if not words:
            continue
        # Nothing is quoted from an episode without a text, so its line serves as a place.
        place = texts[source].find(words, pick.start_line) if source in texts else None
        start, end = place or (pick.start_line, pick.start_line)
        near = (c for c in clips if c[0] == source and max(start - c[2], c[1] - end) <= CLIP_GAP)
        if clip := next(near, None):
            clips[clips.index(clip)] = source, min(start, clip[1]), max(end, clip[2])
        elif len(clips) < MAX_PICKS:
            clips.append((source, start, end))
        else:
            continue
        left -= len(words)
    return clips


def _is_shown(quote: Quote, clips: Sequence[_Span], texts: Mapping[str, WordIndex]) -> bool:
    low, high = texts[quote.episode].span(quote.start_line, quote.end_line)
    return any(
        source == quote.episode and max(start - high, low - end) <= WINDOW_WORDS
        for source, start, end in clips
    )


def _moment_recall(
    picks: Sequence[tuple[Pick, list[str]]], recap: GoldRecap, index: WordIndex
) -> float:
    """The share of the lines quoted from the previous episode that have a pick close by."""
    spans = [
        index.find(words, pick.start_line)
        for pick, words in picks
        if pick.source_episode_id == recap.previous
    ]
    quoted = [
        index.span(q.start_line, q.end_line) for q in recap.quotes if q.episode == recap.previous
    ]
    return fmean(
        any(max(start - high, low - end) <= WINDOW_WORDS for start, end in spans)
        for low, high in quoted
    )


def _within_budget(picks: Sequence[Pick]) -> Iterator[tuple[Pick, list[str]]]:
    used = 0
    for pick in sorted(picks, key=lambda pick: pick.rank)[:MAX_PICKS]:
        if words := _words(pick.text)[: MAX_WORDS - used]:
            used += len(words)
            yield pick, words


def _words(text: str) -> list[str]:
    return spoken_words(re.sub(r"<[^<>]*>", "", text))


def choose_series(snapshot: Snapshot, gold_path: str, series_id: str | None) -> str:
    known: set[str] = {row["series_id"] for row in snapshot.rows(EPISODES.name, ["series_id"])}
    if not known:
        raise InputError(snapshot.location, "holds no series; run `narrspark recap` first")
    wanted = series_id or (min(known) if len(known) == 1 else PurePosixPath(gold_path).stem)
    if wanted not in known:
        raise UsageError(
            f"no series {wanted!r}; name one of {', '.join(sorted(known))} with --series"
        )
    return wanted
