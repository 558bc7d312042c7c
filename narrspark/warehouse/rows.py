"""Records as rows of the warehouse's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from narrspark.records import Alignment, Episode, Scene
from narrspark.warehouse.tables import ENTITIES, EPISODE, FILM, TABLES, StoryTables

Row = dict[str, Any]
Rows = dict[str, list[Row]]
"""Rows by the name of their table."""


def film_rows(movie_id: str, alignment: Alignment, **head: Any) -> Rows:
    """`head` fills further columns of `movies`, such as its paths."""
    links = link_rows(FILM, alignment, {"title": movie_id, **head})
    return film_text_rows(movie_id, alignment.scenes) | with_ids({"movie_id": movie_id}, links)


def film_text_rows(movie_id: str, scenes: Sequence[Scene]) -> Rows:
    return with_ids({"movie_id": movie_id}, _text_rows(FILM, scenes))


def episode_text_rows(series_id: str, episode: Episode, scenes: Sequence[Scene]) -> Rows:
    """`scenes` hold an element for each of the episode's moments."""
    tables = _text_rows(EPISODE, scenes)
    for row, moment in zip(tables[EPISODE.lines.name], episode.moments, strict=True):
        row["kind"] = moment.kind
    return with_ids({"series_id": series_id, "episode_id": episode.episode_id}, tables)


def link_rows(tables: StoryTables, alignment: Alignment, head: Mapping[str, Any]) -> Rows:
    """All that aligning adds to a story's text, without the ids."""
    outcome = {
        "scene_count": len(alignment.scenes),
        "sentence_count": len(alignment.sentences),
        "link_count": len(alignment.links),
        "match_score": alignment.match_score if alignment.sentences else None,
        "solver_status": alignment.solver_status,
        "warnings": list(alignment.warnings),
    }
    entities = {ENTITIES.name: [asdict(entity) for entity in alignment.entities]}
    return {
        tables.head.name: [{**head, **outcome}],
        tables.sentences.name: [
            {"sentence_index": index, **asdict(sentence)}
            for index, sentence in enumerate(alignment.sentences)
        ],
        tables.links.name: [asdict(link) for link in alignment.links],
        **(entities if tables is FILM else {}),
    }


def with_ids(ids: Mapping[str, str], tables: Rows) -> Rows:
    """The rows with a story's ids, and with null in any column that they lack."""
    blanks = {name: dict.fromkeys(TABLES[name].schema.names) for name in tables}
    return {name: [{**blanks[name], **row, **ids} for row in rows] for name, rows in tables.items()}


def _text_rows(tables: StoryTables, scenes: Sequence[Scene]) -> Rows:
    scene_columns = [name for name in tables.scenes.schema.names if hasattr(Scene, name)]
    elements = [(index, e) for index, scene in enumerate(scenes) for e in scene.elements]
    return {
        tables.scenes.name: [
            {"scene_index": index, **{name: getattr(scene, name) for name in scene_columns}}
            for index, scene in enumerate(scenes)
        ],
        tables.lines.name: [
            {
                "scene_index": scene_index,
                "line_index": line_index,
                **{name: getattr(element, name) for name in element.__slots__},
            }
            for line_index, (scene_index, element) in enumerate(elements)
        ],
    }
