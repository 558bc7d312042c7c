"""Training data: aligned pairs, and scenes labelled by salience."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

import pyarrow as pa

from narrspark.evaluation.links import Pair
from narrspark.exports.evidence import Evidence, placed_evidence
from narrspark.exports.export import Export, Exported
from narrspark.exports.negatives import hard_negatives, likest_span, rejected_pairs
from narrspark.exports.options import ExportOptions
from narrspark.exports.passages import SPECIAL_TOKENS, Span, TokenCounter, passage, token_counter
from narrspark.exports.row_files import write_rows
from narrspark.exports.splits import splits_of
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


def export_pairs(export: Export) -> Exported:
    """A row for each link."""
    options, rejected = export.options, rejected_pairs(export.snapshot)
    count = token_counter(options.tokenizer)
    stories, splits = export.aligned(lines=True), splits_of(export, export.stories())
    columns = _PAIRS | _split_column(splits) | _MORE_OF_PAIRS
    kept = {n: kind for n, kind in columns.items() if not (options.no_text and n in _QUOTING)}

    def rows(story: StoredStory) -> list[Row]:
        pairs = _pairs(story, rejected[owner_of(story.head)], options, count)
        return [pair | _about(story, splits) for pair in pairs]

    written = write_rows(map(rows, stories), pa.schema(kept), export.out)
    return Exported.of(export.out, written, "pairs")


def export_salience(export: Export) -> Exported:
    """A row for each film. A scene is salient if it has a link."""
    films = map(export.confident, export.aligned(episodes=False))
    splits = splits_of(export, export.stories(episodes=False))
    groups = ([_salience(film) | _about(film, splits)] for film in films)
    schema = pa.schema(_SALIENCE | _split_column(splits) | _FIT)
    return Exported.of(export.out, write_rows(groups, schema, export.out), "films")


def _split_column(splits: Mapping[str, str]) -> dict[str, pa.DataType]:
    return {"split": _TEXT} if splits else {}


def _about(story: StoredStory, splits: Mapping[str, str]) -> Row:
    return {
        **story.ids,
        "title": story.head["title"],
        "match_score": story.head["match_score"],
        "warnings": story.head["warnings"] or [],
        "split": splits.get(story.story_id),
    }


def _pairs(
    story: StoredStory, rejected: Collection[Pair], options: ExportOptions, count: TokenCounter
) -> Iterator[Row]:
    within_window = partial(_passage, options.max_tokens, count)
    negatives = hard_negatives(story, rejected, options.negatives)
    passages: dict[int, list[str]] = {}
    for evidence in placed_evidence(story):
        link = evidence.link
        if (link["confidence"] or 0) < options.min_confidence:
            continue
        index = link["sentence_index"]
        scene, sentence = story.scenes[link["scene_index"]], story.sentences[index]
        if index not in passages:
            others = [] if options.no_text else [story.scenes[n]["text"] for n in negatives[index]]
            passages[index] = [within_window(t, sentence, None).of(t) for t in others]
        start, end = within_window(scene["text"], sentence, evidence.span)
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


def _passage(
    window: int, count: TokenCounter, text: str, sentence: Row, around: Span | None
) -> Span:
    """It leaves room for the sentence, as a cross-encoder needs, up to half the window."""
    room = window - SPECIAL_TOKENS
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
