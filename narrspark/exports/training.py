"""Training data: aligned pairs, and scenes labelled by salience."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from narrspark.exports.evidence import Evidence, placed_evidence
from narrspark.exports.negatives import Pair, hard_negatives, likest_span
from narrspark.exports.passages import SPECIAL_TOKENS, Span, TokenCounter, passage, token_counter
from narrspark.exports.row_files import write_rows
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory
from narrspark.warehouse.tables import owner_of

_TEXT, _INT, _LONG, _REAL = pa.string(), pa.int32(), pa.int64(), pa.float64()
_FIT = {"match_score": _REAL, "warnings": pa.list_(_TEXT)}
_PAIRS = {
    "movie_id": _TEXT,
    "scene_index": _INT,
    "sentence_index": _INT,
    "start_line": _INT,
    "end_line": _INT,
    "sentence_line": _INT,
    "score": _REAL,
    "confidence": _REAL,
    **dict.fromkeys(["title", "heading", "scene_text", "sentence_text", "evidence"], _TEXT),
}
_MORE_OF_PAIRS = {
    "series_id": _TEXT,
    "episode_id": _TEXT,
    "source": _TEXT,
    "start_ms": _LONG,
    "end_ms": _LONG,
    "time_estimated": pa.bool_(),
    "evidence_start": _INT,
    "evidence_end": _INT,
    "evidence_start_line": _INT,
    "evidence_end_line": _INT,
    "passage": _TEXT,
    "passage_start": _INT,
    "passage_end": _INT,
    "negative_scene_indexes": pa.list_(_INT),
    "negative_passages": pa.list_(_TEXT),
    **_FIT,
}
_QUOTING = {"title", "heading", "scene_text", "sentence_text", "evidence"}
_QUOTING |= {"passage", "negative_passages"}
_SALIENCE = {
    "movie_id": _TEXT,
    "title": _TEXT,
    "scenes": pa.list_(_TEXT),
    "labels": pa.list_(_INT),
    "summary": _TEXT,
}

Splits = Mapping[str, str]  # each story's split, by its `story_id`


@dataclass(frozen=True)
class PairOptions:
    """`rejected` has the pairs that corrections say no to, by their story's `owner`."""

    text: bool = True
    min_confidence: float = 0
    negatives: int = 3
    max_tokens: int = 512
    count_tokens: TokenCounter = field(default_factory=lambda: token_counter(None))
    rejected: Mapping[str, Collection[Pair]] = field(default_factory=dict)


def export_pairs(
    stories: Iterable[StoredStory],
    out: Path,
    options: PairOptions | None = None,
    *,
    splits: Splits | None = None,
) -> int:
    """Write a row for each link, and count them. The stories need their lines."""
    options = options or PairOptions()
    columns = _PAIRS | _split_column(splits) | _MORE_OF_PAIRS
    kept = {name: kind for name, kind in columns.items() if options.text or name not in _QUOTING}
    groups = ([row | _about(s, splits) for row in _pairs(s, options)] for s in stories)
    return write_rows(groups, pa.schema(kept), out)


def export_salience(
    films: Iterable[StoredStory], out: Path, *, splits: Splits | None = None
) -> int:
    """Write a row for each film, and count them. A scene is salient if it has a link."""
    groups = ([_salience(film) | _about(film, splits)] for film in films)
    return write_rows(groups, pa.schema(_SALIENCE | _split_column(splits) | _FIT), out)


def _split_column(splits: Splits | None) -> dict[str, pa.DataType]:
    return {} if splits is None else {"split": _TEXT}


def _about(story: StoredStory, splits: Splits | None) -> Row:
    return {
        **story.ids,
        "title": story.head["title"],
        "match_score": story.head["match_score"],
        "warnings": story.head["warnings"] or [],
        "split": None if splits is None else splits[story.story_id],
    }


def _pairs(story: StoredStory, options: PairOptions) -> Iterator[Row]:
    rejected = options.rejected.get(owner_of(story.head), ())
    negatives = hard_negatives(story, rejected, options.negatives)
    passages: dict[int, list[str]] = {}
    for evidence in placed_evidence(story):
        link = evidence.link
        if (link["confidence"] or 0) < options.min_confidence:
            continue
        index = link["sentence_index"]
        scene, sentence = story.scenes[link["scene_index"]], story.sentences[index]
        if index not in passages:
            others = (story.scenes[other]["text"] for other in negatives[index] if options.text)
            passages[index] = [t[slice(*_passage(t, sentence, None, options))] for t in others]
        start, end = _passage(scene["text"], sentence, evidence.span, options)
        yield {
            **link,
            **_place(evidence),
            "start_line": scene["start_line"],
            "end_line": scene["end_line"],
            "sentence_line": sentence["line"],
            "heading": scene["heading"],
            "scene_text": scene["text"],
            "sentence_text": sentence["text"],
            "passage": scene["text"][start:end],
            "passage_start": start,
            "passage_end": end,
            "negative_scene_indexes": negatives[index],
            "negative_passages": passages[index],
        }


def _passage(text: str, sentence: Row, around: Span | None, options: PairOptions) -> Span:
    """It leaves room for the sentence, as a cross-encoder needs, up to half the window."""
    count, room = options.count_tokens, options.max_tokens - SPECIAL_TOKENS
    room -= min(count(sentence["text"]), room // 2)
    return passage(text, around or likest_span(text, sentence["text"]), room, count)


def _place(evidence: Evidence) -> Row:
    start, end = evidence.span or (None, None)
    lines = [line for line in evidence.lines if line["start_line"]]  # format 1 kept no numbers
    return {
        "time_estimated": evidence.time_estimated,
        "evidence_start": start,
        "evidence_end": end,
        "evidence_start_line": min((line["start_line"] for line in lines), default=None),
        "evidence_end_line": max((line["end_line"] for line in lines), default=None),
    }


def _salience(film: StoredStory) -> Row:
    linked = {link["scene_index"] for link in film.links}
    return {
        "scenes": [scene["text"] for scene in film.scenes],
        "labels": [int(scene["scene_index"] in linked) for scene in film.scenes],
        "summary": "\n".join(sentence["text"] for sentence in film.sentences),
    }
