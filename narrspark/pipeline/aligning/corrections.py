"""Finding a stored verdict's pair again by its content, after a script or summary was edited."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from narrspark.records import Film, Verdict
from narrspark.warehouse.rows import Row

# The share of words, in order, that an edited text must keep. One word can turn a sentence.
_SAME_SCENE, _SAME_SENTENCE = 0.6, 0.75
_CLEAR_LEAD = 0.05


def place(corrections: Sequence[Row], film: Film) -> tuple[list[Row], list[Verdict]]:
    """The rows with their pairs' present indices, null where there is none, and their verdicts.

    Of several rows for one pair the last counts, and the others go.
    """
    if not corrections:
        return [], []
    scenes = [_story_words(scene.text) for scene in film.scenes]
    headings = [scene.text.partition("\n")[0] for scene in film.scenes]
    sentences = [sentence.text.casefold().split() for sentence in film.sentences]
    placed: dict[tuple[object, object], Row] = {}
    for row in corrections:
        alike = _likest(_story_words(row["scene"]), scenes, _SAME_SCENE)
        heading = row["scene"].partition("\n")[0]
        scene = _nearest([i for i in alike if headings[i] == heading] or alike, row["scene_index"])
        alike = _likest(row["sentence"].casefold().split(), sentences, _SAME_SENTENCE)
        sentence = _nearest(alike, row["sentence_index"])
        if scene is None or sentence is None:
            placed[row["scene"], row["sentence"]] = {
                **row,
                "scene_index": None,
                "sentence_index": None,
            }
        else:
            placed[scene, sentence] = {**row, "scene_index": scene, "sentence_index": sentence}
    rows = list(placed.values())
    fitting = (row for row in rows if row["scene_index"] is not None)
    return rows, [
        Verdict(r["scene_index"], r["sentence_index"], r["verdict"] == "yes") for r in fitting
    ]


def _story_words(scene: str) -> list[str]:
    """Without the first line, since short scenes in one place share little else."""
    first, _, rest = scene.casefold().partition("\n")
    return (rest or first).split()


def _likest(words: list[str], candidates: Sequence[list[str]], least: float) -> list[int]:
    """All exact copies, or else the one candidate that is like enough, and clearly the likest."""
    if copies := [index for index, candidate in enumerate(candidates) if candidate == words]:
        return copies
    likeness = [Indel.normalized_similarity(words, candidate) for candidate in candidates]
    best = max(likeness, default=0.0)
    close = [index for index, value in enumerate(likeness) if value > best - _CLEAR_LEAD]
    return close if best >= least and len(close) == 1 else []


def _nearest(indices: Sequence[int], last: int | None) -> int | None:
    if last is None:
        return indices[0] if len(indices) == 1 else None
    return min(indices, key=lambda index: abs(index - last), default=None)
