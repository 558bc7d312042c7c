"""The warehouse's tables. docs/tables.md describes each column."""

from dataclasses import dataclass

import pyarrow as pa

FORMAT_VERSION = 1

_TEXT, _INT, _LONG, _REAL = pa.string(), pa.int32(), pa.int64(), pa.float64()
_TEXTS = pa.list_(_TEXT)
_TIME = pa.timestamp("us", tz="UTC")


@dataclass(frozen=True)
class Table:
    """Rows are replaced together for each value of the `key` column."""

    name: str
    key: str
    schema: pa.Schema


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
)
SUMMARY_SENTENCES = _table(
    "summary_sentences", movie_id=_TEXT, sentence_index=_INT, line=_INT, text=_TEXT
)
ENTITIES = _table("entities", movie_id=_TEXT, entity_id=_TEXT, name=_TEXT, aliases=_TEXTS)
ALIGNMENTS = _table(
    "alignments",
    movie_id=_TEXT,
    scene_index=_INT,
    sentence_index=_INT,
    score=_REAL,
    confidence=_REAL,
    evidence=_TEXT,
)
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
)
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
)
EPISODE_TEXTS = _table(
    "episode_texts", series_id=_TEXT, episode_id=_TEXT, parse_key=_TEXT, content=pa.binary()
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

FILM_TABLES = (MOVIES, SCENES, SUMMARY_SENTENCES, ENTITIES, ALIGNMENTS)
SERIES_TABLES = (EPISODES, RECAPS, EPISODE_TEXTS, RECONSTRUCTIONS)
TABLES = {t.name: t for t in (*FILM_TABLES, *SERIES_TABLES, EMBEDDINGS, REJECTIONS, RUNS)}


def film_owner(movie_id: str) -> str:
    """The `owner` of a film's rows in the tables that films and series share."""
    return f"film:{movie_id}"


def series_owner(series_id: str) -> str:
    return f"series:{series_id}"
