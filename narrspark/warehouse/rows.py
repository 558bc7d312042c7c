"""Records as rows of the warehouse's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from narrspark.records import Alignment, Episode, Scene
from narrspark.warehouse.tables import ENTITIES, FILM, TABLES, StoryTables, tables_of

Row = dict[str, Any]
Rows = dict[str, list[Row]]
"""Rows by the name of their table."""


def episode_text_rows(series_id: str, episode: Episode, scenes: Sequence[Scene]) -> Rows:
    return text_rows({"series_id": series_id, "episode_id": episode.episode_id}, scenes)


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


def text_rows(ids: Mapping[str, str], scenes: Sequence[Scene]) -> Rows:
    """A story's scenes and lines. What is action in a film is a description in an episode."""
    tables = tables_of(ids)
    renamed = {} if tables is FILM else {"action": "description"}
    scene_columns = [name for name in tables.scenes.schema.names if hasattr(Scene, name)]
    elements = [(index, e) for index, scene in enumerate(scenes) for e in scene.elements]
    return {
        tables.scenes.name: [
            {**ids, "scene_index": index, **{name: getattr(scene, name) for name in scene_columns}}
            for index, scene in enumerate(scenes)
        ],
        tables.lines.name: [
            {
                **ids,
                "scene_index": scene_index,
                "line_index": line_index,
                **{name: getattr(element, name) for name in element.__slots__},
                "kind": renamed.get(element.kind, element.kind),
            }
            for line_index, (scene_index, element) in enumerate(elements)
        ],
    }
