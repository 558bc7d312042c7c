"""A warehouse's films, one at a time."""

import difflib
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

import pyarrow.dataset as ds

from narrspark.errors import NarrsparkError
from narrspark.report.spool import spooled
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row


@dataclass(frozen=True)
class StoredFilm:
    """A film's rows. Scenes and sentences are in index order, links by sentence, then scene."""

    movie: Row
    scenes: list[Row]
    sentences: list[Row]
    links: list[Row]

    @property
    def movie_id(self) -> str:
        return str(self.movie["movie_id"])


def stored_films(
    snapshot: Snapshot, movie_ids: Collection[str] | None = None
) -> Iterator[StoredFilm]:
    """The given films, or all, in order of id. Each table is read once."""
    chosen = among(movie_ids)
    with (
        spooled(snapshot.rows("scenes", filter=chosen), "movie_id") as scenes_of,
        spooled(snapshot.rows("summary_sentences", filter=chosen), "movie_id") as sentences_of,
        spooled(snapshot.rows("alignments", filter=chosen), "movie_id") as links_of,
    ):
        for movie in sorted(snapshot.rows("movies", filter=chosen), key=itemgetter("movie_id")):
            movie_id = movie["movie_id"]
            yield StoredFilm(
                movie,
                sorted(scenes_of(movie_id), key=itemgetter("scene_index")),
                sorted(sentences_of(movie_id), key=itemgetter("sentence_index")),
                sorted(links_of(movie_id), key=itemgetter("sentence_index", "scene_index")),
            )


def among(movie_ids: Collection[str] | None) -> ds.Expression | None:
    """The filter for these films' rows. None stands for all films."""
    return None if movie_ids is None else ds.field("movie_id").isin(list(movie_ids))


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
