"""Which scenes a search may return."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from narrspark.errors import NarrsparkError
from narrspark.text.tokens import words
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import among, choose_films

Key = tuple[str, int]  # a movie_id, and the index of one of its scenes or sentences


@dataclass(frozen=True)
class Scope:
    """`scenes` has the indexes allowed in each of `movies`."""

    movies: dict[str, Row]
    scenes: dict[str, Sequence[int]]


def choose_scope(snapshot: Snapshot, films: Sequence[str], character: str | None) -> Scope:
    chosen = choose_films(snapshot, films)
    movies = {row["movie_id"]: row for row in snapshot.rows("movies", filter=among(chosen))}
    if character is None:
        return Scope(movies, {key: range(row["scene_count"]) for key, row in movies.items()})
    scenes = _speaking(snapshot, chosen, character)
    if not scenes:
        raise NarrsparkError(f"no one called {character!r} speaks in the films searched")
    return Scope({movie_id: movies[movie_id] for movie_id in scenes}, scenes)


def _speaking(snapshot: Snapshot, films: set[str] | None, name: str) -> dict[str, Sequence[int]]:
    """Scenes with a speaker whose cue holds the name, or is another name for the same person."""
    parts = cache(_name_parts)
    wanted = parts(name)
    aliases: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
    for entity in snapshot.rows("entities", filter=among(films)):
        names = {parts(alias) for alias in (entity["name"], *(entity["aliases"] or ()))}
        if wanted in names:
            aliases[entity["movie_id"]] |= names
    scenes = defaultdict(list)
    for row in snapshot.rows("scenes", ["movie_id", "scene_index", "characters"], among(films)):
        cues = map(parts, row["characters"] or ())
        if wanted and any(wanted <= cue or cue in aliases[row["movie_id"]] for cue in cues):
            scenes[row["movie_id"]].append(row["scene_index"])
    return dict(scenes)


def _name_parts(name: str) -> frozenset[str]:
    """Possessives stay distinct, so that Wren is not WREN'S MOTHER."""
    return frozenset(words(re.sub("['’]", "", name)))
