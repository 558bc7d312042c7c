"""The warehouse's tables. docs/tables.md describes each column."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

FORMAT_VERSION = 3

_TEXT, _INT, _LONG, _REAL = pa.string(), pa.int32(), pa.int64(), pa.float64()
_TEXTS, _FLAG = pa.list_(_TEXT), pa.bool_()
_TIME = pa.timestamp("us", tz="UTC")


@dataclass(frozen=True)
class Table:
    """`key` is the column that names a row's title, owner or run."""

    name: str
    key: str
    schema: pa.Schema

    @cached_property
    def key_columns(self) -> tuple[str, ...]:
        """Rows are replaced together for each value of these."""
        by_episode = self.key == "series_id" and "episode_id" in self.schema.names
        return (self.key, "episode_id") if by_episode else (self.key,)

    @property
    def holds_binary(self) -> bool:
        return pa.binary() in self.schema.types

    @property
    def batch_rows(self) -> int:
        """How many rows to hold at once. A binary value may be all of a film's vectors."""
        return 16 if self.holds_binary else 4096

    def key_values(self, key: str) -> list[str]:
        """The value of each key column in a key such as SERIES/EPISODE."""
        return key.rsplit("/", len(self.key_columns) - 1)


def _table(name: str, /, **columns: pa.DataType) -> Table:
    return Table(name, key=next(iter(columns)), schema=pa.schema(columns))


MOVIES = _table(
    "movies",
    movie_id=_TEXT,
    title=_TEXT,
    script_path=_TEXT,
    summary_path=_TEXT,
    scene_count=_INT,
    sentence_count=_INT,
    link_count=_INT,
    match_score=_REAL,
    solver_status=_TEXT,
    warnings=_TEXTS,
    run_id=_TEXT,
    work_key=_TEXT,
    subtitles_path=_TEXT,
    llm_status=_TEXT,
    reader_warnings=_TEXTS,
    settings=_TEXT,
    left_out=_TEXTS,
)
SCENES = _table(
    "scenes",
    movie_id=_TEXT,
    scene_index=_INT,
    heading=_TEXT,
    start_line=_INT,
    end_line=_INT,
    characters=_TEXTS,
    text=_TEXT,
    setting=_TEXT,
    location=_TEXT,
    time_of_day=_TEXT,
    start_ms=_LONG,
    end_ms=_LONG,
    probably_cut=_FLAG,
)
_LINE = {
    "scene_index": _INT,
    "kind": _TEXT,
    "speaker": _TEXT,
    "text": _TEXT,
    "start_line": _INT,
    "end_line": _INT,
    "start_ms": _LONG,
    "end_ms": _LONG,
    "line_index": _INT,
    "time_estimated": _FLAG,
}
_SENTENCE = {"sentence_index": _INT, "line": _INT, "text": _TEXT}
_LINK = {
    "scene_index": _INT,
    "sentence_index": _INT,
    "score": _REAL,
    "confidence": _REAL,
    "evidence": _TEXT,
    "source": _TEXT,
    "start_ms": _LONG,
    "end_ms": _LONG,
}
FILM_LINES = _table("film_lines", movie_id=_TEXT, **_LINE)
SUMMARY_SENTENCES = _table("summary_sentences", movie_id=_TEXT, **_SENTENCE)
ENTITIES = _table(
    "entities",
    movie_id=_TEXT,
    entity_id=_TEXT,
    name=_TEXT,
    aliases=_TEXTS,
    speakers=_TEXTS,
    is_character=_FLAG,
    in_summary=_FLAG,
)
ALIGNMENTS = _table("alignments", movie_id=_TEXT, **_LINK)
EPISODES = _table(
    "episodes",
    series_id=_TEXT,
    episode_id=_TEXT,
    position=_INT,
    transcript_path=_TEXT,
    subtitles_path=_TEXT,
    synopsis_path=_TEXT,
    warnings=_TEXTS,
    run_id=_TEXT,
    work_key=_TEXT,
    llm_status=_TEXT,
    notes=_TEXTS,
    settings=_TEXT,
)
_EPISODE = {"series_id": _TEXT, "episode_id": _TEXT}
EPISODE_SCENES = _table(
    "episode_scenes",
    **_EPISODE,
    scene_index=_INT,
    heading=_TEXT,
    start_line=_INT,
    end_line=_INT,
    start_ms=_LONG,
    end_ms=_LONG,
    characters=_TEXTS,
    text=_TEXT,
)
EPISODE_LINES = _table("episode_lines", **_EPISODE, **_LINE)
EPISODE_SUMMARIES = _table(
    "episode_summaries",
    **_EPISODE,
    summary_path=_TEXT,
    scene_count=_INT,
    sentence_count=_INT,
    link_count=_INT,
    match_score=_REAL,
    solver_status=_TEXT,
    warnings=_TEXTS,
    run_id=_TEXT,
    work_key=_TEXT,
    llm_status=_TEXT,
    reader_warnings=_TEXTS,
    settings=_TEXT,
    left_out=_TEXTS,
)
PATH_COLUMNS = ("transcript_path", "subtitles_path", "synopsis_path")
EPISODE_SENTENCES = _table("episode_sentences", **_EPISODE, **_SENTENCE)
EPISODE_ALIGNMENTS = _table("episode_alignments", **_EPISODE, **_LINK)
RECAPS = _table(
    "recaps",
    series_id=_TEXT,
    episode_id=_TEXT,
    rank=_INT,
    source_episode_id=_TEXT,
    start_line=_INT,
    kind=_TEXT,
    speaker=_TEXT,
    text=_TEXT,
    start_ms=_LONG,
    end_ms=_LONG,
    gain=_REAL,
    sets_up=_TEXT,
    clip_index=_INT,
    time_estimated=_FLAG,
    beat=_TEXT,
    source=_TEXT,
)
BEATS = _table(
    "beats",
    **_EPISODE,
    beat_index=_INT,
    text=_TEXT,
    source=_TEXT,
    start_line=_INT,
    end_line=_INT,
    start_ms=_LONG,
    end_ms=_LONG,
    quotation=_TEXT,
    weight=_REAL,
    content=_TEXT,
    work_key=_TEXT,
)
EPISODE_TEXTS = _table(
    "episode_texts",
    **_EPISODE,
    parse_key=_TEXT,
    content=pa.binary(),
    outline=_TEXT,
)
RECONSTRUCTIONS = _table(
    "reconstructions",
    series_id=_TEXT,
    dimensions=_INT,
    matrix=pa.binary(),
    objective=pa.list_(_REAL),
)
EMBEDDINGS = _table(
    "embeddings",
    owner=_TEXT,
    embedding_key=_TEXT,
    encoder=_TEXT,
    scene_indexes=pa.list_(_INT),
    vectors=pa.binary(),
)
CORRECTIONS = _table(
    "corrections",
    owner=_TEXT,
    movie_id=_TEXT,
    series_id=_TEXT,
    episode_id=_TEXT,
    scene_index=_INT,
    sentence_index=_INT,
    verdict=_TEXT,
    scene=_TEXT,
    sentence=_TEXT,
    run_id=_TEXT,
    decided_at=_TIME,
    trace=_TEXT,
)
RECAP_EDITS = _table(
    "recap_edits",
    owner=_TEXT,
    **_EPISODE,
    withdrawn=_FLAG,
    decided_at=_TIME,
    run_id=_TEXT,
    content=_TEXT,
)
REJECTIONS = _table("rejections", owner=_TEXT, run_id=_TEXT, path=_TEXT, reason=_TEXT)
RUNS = _table(
    "runs",
    run_id=_TEXT,
    job=_TEXT,
    started_at=_TIME,
    finished_at=_TIME,
    settings=_TEXT,
    versions=_TEXT,
    counts=_TEXT,
)

FILM_TABLES = (MOVIES, SCENES, FILM_LINES, SUMMARY_SENTENCES, ENTITIES, ALIGNMENTS)
SERIES_TABLES = (
    EPISODES,
    EPISODE_SCENES,
    EPISODE_LINES,
    EPISODE_SUMMARIES,
    EPISODE_SENTENCES,
    EPISODE_ALIGNMENTS,
    RECAPS,
    BEATS,
    EPISODE_TEXTS,
    RECONSTRUCTIONS,
)
OWNED_TABLES = (EMBEDDINGS, CORRECTIONS, RECAP_EDITS, REJECTIONS)
TABLES = {table.name: table for table in (*FILM_TABLES, *SERIES_TABLES, *OWNED_TABLES, RUNS)}


@dataclass(frozen=True)
class StoryTables:
    """The tables that hold one kind of aligned story, and the columns that name a story."""

    kind: str
    ids: tuple[str, ...]
    head: Table
    scenes: Table
    lines: Table
    sentences: Table
    links: Table


FILM = StoryTables("film", ("movie_id",), MOVIES, SCENES, FILM_LINES, SUMMARY_SENTENCES, ALIGNMENTS)
EPISODE = StoryTables(
    "episode",
    ("series_id", "episode_id"),
    EPISODE_SUMMARIES,
    EPISODE_SCENES,
    EPISODE_LINES,
    EPISODE_SENTENCES,
    EPISODE_ALIGNMENTS,
)


def tables_of(row: Mapping[str, Any]) -> StoryTables:
    """By the ids that the row has."""
    return FILM if row.get("movie_id") is not None else EPISODE


def owner_of(row: Mapping[str, Any]) -> str:
    if tables_of(row) is FILM:
        return film_owner(row["movie_id"])
    return episode_owner(row["series_id"], row["episode_id"])


def name_in(owner: str) -> str:
    """What people call an owner: its id, without its kind."""
    return owner.partition(":")[2]


def film_owner(movie_id: str) -> str:
    """The `owner` of a film's rows in the tables that films and series share."""
    return f"film:{movie_id}"


def episode_owner(series_id: str, episode_id: str) -> str:
    return f"episode:{series_id}/{episode_id}"


def series_owner(series_id: str) -> str:
    return f"series:{series_id}"
