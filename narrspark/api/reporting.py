"""A warehouse for people to read: as pages, or one story at a time."""

import difflib
from collections.abc import Mapping
from dataclasses import MISSING, fields
from os import PathLike
from pathlib import Path
from typing import Any

from narrspark.api.results import Tell
from narrspark.api.videos import stored_library
from narrspark.errors import NarrsparkError
from narrspark.evaluation.links import Gold, Labels, read_labels
from narrspark.evaluation.stored_links import match_labels, misfit, stories_among, story_gold
from narrspark.exports.options import checked_options
from narrspark.output.files import local_output
from narrspark.records import Alignment, Entity, Link, Notice
from narrspark.report.site import write_report
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import among
from narrspark.warehouse.tables import ENTITIES, EPISODE, FILM


def report(
    location: str,
    out: str,
    gold: str | PathLike[str] | None,
    series: str | None,
    cutting: Mapping[str, Any],
    tell: Tell,
) -> Path:
    """`cutting` has the options of an export that say which videos play."""
    folder, snapshot = local_output(out, warehouse=location), open_warehouse(location)
    labels = _gold(read_labels(gold), snapshot, series, tell) if gold else {}
    library = stored_library(snapshot, checked_options("recaps", cutting), tell)
    return write_report(snapshot, folder, labels, library)


def stored_alignment(location: str, story_id: str) -> Alignment:
    snapshot = open_warehouse(location)
    story = next(stories_among(snapshot, [story_id], lines=True), None)
    if story is None:
        heads = (row for t in (FILM, EPISODE) for row in snapshot.rows(t.head.name, t.ids))
        near = difflib.get_close_matches(story_id, ["/".join(h.values()) for h in heads], n=1)
        hint = f"; did you mean {near[0]!r}?" if near else ""
        raise NarrsparkError(f"{location} has no film or episode {story_id!r}{hint}")
    film, head = story.film(), story.head
    entities = snapshot.rows(ENTITIES.name, filter=among([story_id]))
    return Alignment(
        scenes=film.scenes,
        sentences=film.sentences,
        entities=tuple(_record(Entity, row) for row in entities),
        links=tuple(_record(Link, row) for row in story.links),
        match_score=head["match_score"] or 0.0,
        solver_status=head["solver_status"] or "skipped",
        warnings=tuple(head["warnings"] or ()),
    )


def _record(kind: Any, row: Row) -> Any:
    """The dataclass `kind`, whose fields that an older format left null take their defaults."""
    defaults = {field.name for field in fields(kind) if field.default is not MISSING}
    names = (f.name for f in fields(kind) if f.name not in defaults or row.get(f.name) is not None)
    return kind(**{n: tuple(row[n]) if isinstance(row[n], list) else row[n] for n in names})


def _gold(
    labels: Mapping[str, Labels], snapshot: Snapshot, series: str | None, tell: Tell
) -> dict[str, Gold]:
    """Unlike `evaluate`, this lays a film's labels over its copy in every collection."""
    names = {
        row["movie_id"]: row["movie_id"].rpartition("/")[2]
        for row in snapshot.rows("movies", ["movie_id"])
    }
    matched = {movie_id: labels[name] for movie_id, name in names.items() if name in labels}
    if others := {name: labels[name] for name in labels.keys() - names.values()}:
        try:
            matched |= match_labels(snapshot, others, within=series)
        except NarrsparkError as error:
            if not matched:
                tell(Notice("labels", "", str(error)))
    gold = {}
    for story in stories_among(snapshot, matched):
        gold[story.story_id] = story_gold(story, matched[story.story_id])
        if reason := misfit(story, matched[story.story_id]):
            tell(Notice("labels", "", reason))
    return gold
