"""An aligned film as rows of the warehouse's tables."""

from dataclasses import asdict
from typing import Any

from narrspark.records import Alignment

Row = dict[str, Any]


def film_rows(
    movie_id: str,
    alignment: Alignment,
    *,
    title: str | None = None,
    script_path: str | None = None,
    summary_path: str | None = None,
) -> dict[str, list[Row]]:
    """Rows by table name. The job adds `run_id` and `work_key` to `movies`."""
    tables: dict[str, list[Row]] = {
        "movies": [
            {
                "title": title or movie_id,
                "script_path": script_path,
                "summary_path": summary_path,
                "scene_count": len(alignment.scenes),
                "sentence_count": len(alignment.sentences),
                "link_count": len(alignment.links),
                "match_score": alignment.match_score,
                "solver_status": alignment.solver_status,
                "warnings": alignment.warnings,
            }
        ],
        "scenes": [
            {
                "scene_index": index,
                "heading": scene.heading,
                "start_line": scene.start_line,
                "end_line": scene.end_line,
                "characters": scene.characters,
                "text": scene.text,
            }
            for index, scene in enumerate(alignment.scenes)
        ],
        "summary_sentences": [
            {"sentence_index": index, **asdict(sentence)}
            for index, sentence in enumerate(alignment.sentences)
        ],
        "entities": [asdict(entity) for entity in alignment.entities],
        "alignments": [asdict(link) for link in alignment.links],
    }
    return {name: [{"movie_id": movie_id, **row} for row in rows] for name, rows in tables.items()}
