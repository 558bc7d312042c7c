"""A warehouse's films and episodes, one at a time."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from itertools import chain, repeat
from operator import itemgetter

import pyarrow as pa
import pyarrow.dataset as ds

from narrspark.errors import NarrsparkError
from narrspark.records import Element, Film, Notice, Scene, Sentence
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.spool import spooled
from narrspark.warehouse.table_files import StoredTable
from narrspark.warehouse.tables import EPISODE, FILM, StoryTables, Table, owner_of, tables_of


@dataclass(frozen=True)
class StoredStory:
    """A film's or an episode's rows, in index order; links by sentence, then scene.

    An episode's `head` joins its rows of `episodes` and `episode_summaries`, and has a `title`.
    `lines` is empty unless it was asked for.
    """

    head: Row
    scenes: list[Row]
    sentences: list[Row]
    links: list[Row]
    lines: list[Row] = field(default_factory=list)

    @property
    def tables(self) -> StoryTables:
        return tables_of(self.head)

    @property
    def ids(self) -> dict[str, str]:
        return {column: self.head[column] for column in self.tables.ids}

    @property
    def story_id(self) -> str:
        return story_id_of(self.head)

    def film(self) -> Film:
        """The record that was aligned. It needs `lines`."""
        elements = defaultdict(list)
        for line in self.lines:
            row = {**line, "kind": "action"} if line["kind"] == "description" else line
            if row["start_line"] is None:  # format 1 kept only the lines of whole scenes
                scene = self.scenes[line["scene_index"]]
                row = row | {"start_line": scene["start_line"], "end_line": scene["end_line"]}
            elements[line["scene_index"]].append(Element(**_fields(Element, row)))
        return Film(
            tuple(
                Scene(**_fields(Scene, row), elements=tuple(elements[row["scene_index"]]))
                for row in self.scenes
            ),
            tuple(Sentence(**_fields(Sentence, row)) for row in self.sentences),
            tuple(self.head["reader_warnings"] or ()),
            kind="film" if self.tables is FILM else "episode",
            left_out=tuple(self.head["left_out"] or ()),
        )


def story_id_of(row: Row) -> str:
    """The movie_id, or SERIES/EPISODE."""
    return "/".join(row[column] for column in tables_of(row).ids)


def story_in(stored: Mapping[str, StoredTable], head: Row, *, lines: bool) -> StoredStory:
    """As a worker reads it, without its links."""
    tables = tables_of(head)

    def rows(table: Table, order: str) -> list[Row]:
        return sorted(stored[table.name].rows(story_id_of(head)), key=itemgetter(order))

    scenes, sentences = rows(tables.scenes, "scene_index"), rows(tables.sentences, "sentence_index")
    own_lines = rows(tables.lines, "line_index") if lines else []
    return StoredStory(head, scenes, sentences, [], own_lines)


def warnings_of(head: Row) -> list[Notice]:
    """A story's stored warnings with their codes, which follow from their order.

    First come the reader's doubts, then its lists of what it dropped, and then the aligner's.
    """
    read, dropped = (len(head[column] or ()) for column in ("reader_warnings", "left_out"))
    codes = chain(["reading"] * (read - dropped), ["left_out"] * dropped, repeat("doubtful_links"))
    name = owner_of(head).partition(":")[2]
    return [Notice(next(codes), name, text) for text in head["warnings"] or ()]


def doubts_of(head: Row) -> list[str]:
    """A story's warnings, but for those that only list dropped text, which nearly all have."""
    return [warning.text for warning in warnings_of(head) if warning.code != "left_out"]


def _fields(record: type, row: Row) -> Row:
    return {f.name: row[f.name] for f in fields(record) if f.name in row}


def stored_films(
    snapshot: Snapshot, movie_ids: Collection[str] | None = None, *, lines: bool = False
) -> Iterator[StoredStory]:
    """The given films, or all, in order of id. Each table is read once."""
    chosen = among(movie_ids)
    heads = sorted(snapshot.rows("movies", filter=chosen), key=itemgetter("movie_id"))
    return _stories(snapshot, FILM, heads, chosen, lines=lines)


def stored_episodes(
    snapshot: Snapshot, series_ids: Collection[str] | None = None, *, lines: bool = False
) -> Iterator[StoredStory]:
    """The episodes that have text, aligned or not, of the given series or all, in order."""
    chosen = among(series_ids, "series_id")
    name = itemgetter(*EPISODE.ids)
    aligned = {name(row): row for row in snapshot.rows(EPISODE.head.name, filter=chosen)}
    blank = dict.fromkeys(EPISODE.head.schema.names)
    heads = [
        {**blank, **row, **aligned.get(name(row), {}), "title": " ".join(name(row))}
        for row in snapshot.rows("episodes", filter=chosen)
    ]
    heads.sort(key=itemgetter("series_id", "position"))
    return (s for s in _stories(snapshot, EPISODE, heads, chosen, lines=lines) if s.scenes)


def _stories(
    snapshot: Snapshot,
    tables: StoryTables,
    heads: list[Row],
    chosen: ds.Expression | None,
    *,
    lines: bool,
) -> Iterator[StoredStory]:
    name = itemgetter(*tables.ids)
    parts = [
        (tables.scenes, ["scene_index"]),
        (tables.sentences, ["sentence_index"]),
        (tables.links, ["sentence_index", "scene_index"]),
        *([(tables.lines, ["line_index"])] if lines else []),
    ]
    with ExitStack() as stack:
        spools = [
            (stack.enter_context(spooled(snapshot.rows(t.name, filter=chosen), *tables.ids)), order)
            for t, order in parts
        ]
        for head in heads:
            found = (sorted(rows(name(head)), key=itemgetter(*order)) for rows, order in spools)
            yield StoredStory(head, *found)


def story_lines(snapshot: Snapshot, title_id: str, episode_id: str | None) -> list[Row]:
    """The lines of one episode of a series or, with no `episode_id`, of one film."""
    tables = EPISODE if episode_id else FILM
    own = ds.field(tables.ids[0]) == title_id
    own = own & (ds.field("episode_id") == episode_id) if episode_id else own
    return sorted(snapshot.rows(tables.lines.name, filter=own), key=itemgetter("line_index"))


def among(ids: Collection[str] | None, column: str = "movie_id") -> ds.Expression | None:
    """The filter for these titles' rows. None stands for all titles."""
    return None if ids is None else ds.field(column).isin(pa.array(ids, pa.string()))


def choose_films(snapshot: Snapshot, names: Sequence[str]) -> set[str] | None:
    """The ids of the films with these ids or, failing that, titles. None if no name is given."""
    movies = list(snapshot.rows("movies", ["movie_id", "title"]))
    if not movies:
        raise NarrsparkError(f"{snapshot.location} holds no films; add some with `narrspark align`")
    return {movie_id for name in names for movie_id in _called(name, movies)} or None


def _called(name: str, movies: list[Row]) -> list[str]:
    ids = [movie["movie_id"] for movie in movies]
    if name in ids:
        return [name]
    wanted = _folded(name)
    found = [
        movie["movie_id"]
        for movie in movies
        if wanted in (_folded(movie["movie_id"]), _folded(movie["title"] or ""))
    ]
    if not found:
        nearest = difflib.get_close_matches(name, ids, n=1, cutoff=0)[0]
        raise NarrsparkError(f"no film is called {name!r}; did you mean {nearest!r}?")
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("_", " ").casefold()
