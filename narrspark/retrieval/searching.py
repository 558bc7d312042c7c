"""Scenes of films and episodes, found by what happens in them."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike

from narrspark.errors import NarrsparkError, UsageError
from narrspark.retrieval.index import open_index
from narrspark.retrieval.meaning import likely_passages
from narrspark.retrieval.ranking import Match, rank
from narrspark.retrieval.scope import Scope, choose_scope
from narrspark.retrieval.strength import JUDGED, is_weak
from narrspark.warehouse.reader import Snapshot, open_warehouse

LONGEST_QUERY = 5000  # characters
# tantivy reports a damaged or vanished file as a ValueError.
_INDEX_ERRORS = (ValueError, OSError, sqlite3.DatabaseError)


@dataclass(frozen=True)
class Hit:
    """A film's scene has a `movie_id`, and an episode's a `series_id` and an `episode_id`.

    `sentences` are the scene's aligned ones, the nearest to the query in wording first. The times
    are the scene's, where subtitles give them. `weak` is true of all a query's hits if none
    matches it well.
    """

    movie_id: str | None
    title: str
    scene_index: int
    heading: str | None
    start_line: int
    end_line: int
    characters: list[str]
    score: float
    sentences: list[str]
    excerpt: str
    series_id: str | None = None
    episode_id: str | None = None
    start_ms: int | None = None
    end_ms: int | None = None
    weak: bool = False


def search(
    warehouse: str | PathLike[str],
    text: str,
    *,
    films: str | Sequence[str] = (),
    series: str | Sequence[str] = (),
    character: str | None = None,
    limit: int = 10,
    weak: bool = False,
) -> list[Hit]:
    """The best scenes for `text`, or none if nothing matches well and `weak` is not set.

    `films` and `series` name the titles to search, and `character` someone who must speak in the
    scene. The first search builds an index in narrspark's cache, and later ones keep it current.
    """
    if not text.strip():
        raise UsageError("give some text to search for")
    if len(text) > LONGEST_QUERY:
        raise UsageError(f"the text to search for is over {LONGEST_QUERY:,} characters")
    if limit < 1:
        raise UsageError("the limit must be at least 1")
    films, series = ([names] if isinstance(names, str) else names for names in (films, series))
    text = text.encode(errors="replace").decode()  # A terminal's stray bytes arrive as surrogates.
    attempt = partial(_search, open_warehouse(warehouse), text, films, series, character, limit)
    try:
        hits = attempt(rebuild=False)
    except BaseException as error:
        if not _is_index_fault(error):
            raise
        try:
            hits = attempt(rebuild=True)
        except _INDEX_ERRORS:
            raise NarrsparkError(
                f"cannot keep a search index ({error}); free some space, or set NARRSPARK_CACHE"
            ) from error
    return [hit for hit in hits if weak or not hit.weak]


def _is_index_fault(error: BaseException) -> bool:
    """Some damage makes tantivy panic, which raises a class that cannot be imported."""
    return isinstance(error, _INDEX_ERRORS) or type(error).__name__ == "PanicException"


def _search(
    snapshot: Snapshot,
    text: str,
    films: Sequence[str],
    series: Sequence[str],
    character: str | None,
    limit: int,
    *,
    rebuild: bool,
) -> list[Hit]:
    scope = choose_scope(snapshot, open_index(snapshot, rebuild=rebuild), films, series, character)
    limit = min(limit, scope.scene_count)  # tantivy reserves memory for as many hits as asked
    ranking = rank(scope, text, max(limit, JUDGED))
    weak = is_weak(ranking, scope, text)
    return [_hit(match, scope, text, weak=weak) for match in ranking.matches[:limit]]


def _hit(match: Match, scope: Scope, text: str, *, weak: bool) -> Hit:
    row = dict(match.scene.row)
    linked = zip(match.scene.sentences, match.wording.sentences, strict=True)
    return Hit(
        excerpt=likely_passages(row.pop("text"), text)[0].text,
        sentences=[sentence[0] for sentence, _ in sorted(linked, key=lambda pair: -pair[1])],
        score=round(match.score, 4),
        weak=weak,
        **{"movie_id": None, **scope.stories[match.scene.owner].head, **row},
    )
