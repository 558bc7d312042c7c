"""A warehouse's links, film by film, against gold labels."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import pyarrow.dataset as ds

from narrspark.errors import NarrsparkError
from narrspark.evaluation.links import Gold, Pair, Tally, tally
from narrspark.warehouse.reader import Snapshot


def tally_warehouse(
    snapshot: Snapshot, labels: Mapping[str, Gold], *, collection: str | None = None
) -> tuple[dict[str, Tally], list[str]]:
    """A tally for each labelled film, by id, and warnings about the labels that do not fit.

    A film that the warehouse lacks counts as having no links, so a rejection lowers the score.
    """
    sizes = {
        row["movie_id"]: (row["scene_count"], row["sentence_count"])
        for row in snapshot.rows("movies", ["movie_id", "scene_count", "sentence_count"])
    }
    golds = {_movie_id(name, sizes, collection): gold for name, gold in labels.items()}
    if not golds.keys() & sizes.keys():
        raise NarrsparkError(
            f"{snapshot.location} holds none of the labelled films, such as {min(golds)!r}; "
            "a label file is named after its film's movie_id"
        )
    links: defaultdict[str, set[Pair]] = defaultdict(set)
    columns = ["movie_id", "scene_index", "sentence_index"]
    for row in snapshot.rows("alignments", columns, ds.field("movie_id").isin(list(golds))):
        links[row["movie_id"]].add((row["scene_index"], row["sentence_index"]))

    warnings = []
    for movie_id, gold in golds.items():
        if movie_id not in sizes:
            warnings.append(f"{movie_id} is not in the warehouse, and counts as having no links")
        elif sizes[movie_id] != (gold.scene_count, gold.sentence_count):
            scenes, sentences = sizes[movie_id]
            warnings.append(
                f"{movie_id} has {scenes} scenes and {sentences} sentences, but its labels count "
                f"{gold.scene_count} and {gold.sentence_count}, so their indices may not agree"
            )
    return {movie_id: tally(links[movie_id], gold) for movie_id, gold in golds.items()}, warnings


def _movie_id(name: str, stored: Collection[str], collection: str | None) -> str:
    """The id of the film that a label file names, behind its collection if it has one."""
    if collection:
        return name if name.startswith(f"{collection}/") else f"{collection}/{name}"
    if name in stored:
        return name
    matches = sorted(movie_id for movie_id in stored if movie_id.endswith(f"/{name}"))
    if len(matches) > 1:
        raise NarrsparkError(
            f"the labels of {name} fit {' and '.join(matches)}; choose one with --collection"
        )
    return matches[0] if matches else name
