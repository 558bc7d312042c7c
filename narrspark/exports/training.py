"""Training data: aligned pairs, and scenes labelled by salience."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from narrspark.exports.row_files import write_rows
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory

_TEXT, _INT, _REAL = pa.string(), pa.int32(), pa.float64()
_PAIR_IDS = {
    "movie_id": _TEXT,
    "scene_index": _INT,
    "sentence_index": _INT,
    "start_line": _INT,
    "end_line": _INT,
    "sentence_line": _INT,
    "score": _REAL,
    "confidence": _REAL,
}
_PAIR_TEXTS = dict.fromkeys(["title", "heading", "scene_text", "sentence_text", "evidence"], _TEXT)
_SALIENCE = {
    "movie_id": _TEXT,
    "title": _TEXT,
    "scenes": pa.list_(_TEXT),
    "labels": pa.list_(_INT),
    "summary": _TEXT,
}

Splits = Mapping[str, str]  # each movie_id's split


def export_pairs(
    films: Iterable[StoredStory], out: Path, *, text: bool = True, splits: Splits | None = None
) -> int:
    """Write a row for each link, and count them."""
    columns = _PAIR_IDS | _PAIR_TEXTS if text else _PAIR_IDS
    return _write(([_pair(f, link) for link in f.links] for f in films), columns, out, splits)


def export_salience(
    films: Iterable[StoredStory], out: Path, *, splits: Splits | None = None
) -> int:
    """Write a row for each film, and count them. A scene is salient if it has a link."""
    return _write(([_salience(film)] for film in films), _SALIENCE, out, splits)


def _write(
    groups: Iterable[list[Row]], columns: dict[str, pa.DataType], out: Path, splits: Splits | None
) -> int:
    if splits is not None:
        columns = columns | {"split": _TEXT}
        groups = ([row | {"split": splits[row["movie_id"]]} for row in rows] for rows in groups)
    return write_rows(groups, pa.schema(columns), out)


def _pair(film: StoredStory, link: Row) -> Row:
    scene, sentence = film.scenes[link["scene_index"]], film.sentences[link["sentence_index"]]
    return link | {
        "start_line": scene["start_line"],
        "end_line": scene["end_line"],
        "sentence_line": sentence["line"],
        "title": film.head["title"],
        "heading": scene["heading"],
        "scene_text": scene["text"],
        "sentence_text": sentence["text"],
    }


def _salience(film: StoredStory) -> Row:
    linked = {link["scene_index"] for link in film.links}
    return {
        "movie_id": film.story_id,
        "title": film.head["title"],
        "scenes": [scene["text"] for scene in film.scenes],
        "labels": [int(scene["scene_index"] in linked) for scene in film.scenes],
        "summary": "\n".join(sentence["text"] for sentence in film.sentences),
    }
