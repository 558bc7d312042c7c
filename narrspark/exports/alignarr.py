"""Links in the JSON of Mirza et al. (2021), which `narrspark evaluate` reads as gold."""

import json
from itertools import islice
from pathlib import Path

from narrspark.errors import UsageError
from narrspark.exports.export import Export, Exported
from narrspark.output.files import plain_name, replacing_file, replacing_folder
from narrspark.warehouse.stories import StoredStory


def export_alignarr(export: Export) -> Exported:
    """Write a file a film into a folder, or one film to a .json file."""
    films, out = map(export.confident, export.aligned(episodes=False)), export.out
    if out.suffix.lower() == ".json" and not out.is_dir():
        film, *others = islice(films, 2)
        if others:
            raise UsageError(f"{out} can hold one film; choose it with --film, or give a folder")
        with replacing_file(out) as path:
            _write(film, path)
        return Exported.of(out, 1, "films")
    taken: set[str] = set()
    with replacing_folder(out, kind="alignarr") as stage:
        for film in films:
            _write(film, stage / f"{plain_name(film.story_id, taken)}.json")
    return Exported.of(out, len(taken), "films")


def _write(film: StoredStory, path: Path) -> None:
    by_scene: dict[str, list[str]] = {}
    by_sentence: dict[str, list[str]] = {}
    for link in film.links:
        scene, sentence = f"scene{link['scene_index']}", f"sent{link['sentence_index']}"
        by_scene.setdefault(scene, []).append(sentence)
        by_sentence.setdefault(sentence, []).append(scene)
    labels = {
        "movie_id": film.story_id,
        "scene": by_scene,
        "summary": by_sentence,
        "num_scenes": len(film.scenes),
        "num_summary_sentences": len(film.sentences),
        "match_score": film.head["match_score"],
        "warnings": film.head["warnings"] or [],
    }
    path.write_text(json.dumps(labels) + "\n", "utf-8")
