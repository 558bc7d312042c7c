"""Gold links in AligNarr's JSON, and the scores of predicted links against them."""

import json
import re
import unicodedata
from collections.abc import Sequence, Set
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from statistics import fmean

from narrspark.errors import InputError

Pair = tuple[int, int]  # (scene_index, sentence_index)


@dataclass(frozen=True, slots=True)
class Gold:
    links: frozenset[Pair]
    scene_count: int
    sentence_count: int


@dataclass(frozen=True, slots=True)
class Tally:
    """One film's links: predicted, in the gold, and in both. `cells` counts all its pairs."""

    hits: int
    predicted: int
    gold: int
    cells: int


@dataclass(frozen=True, slots=True)
class LinkScores:
    """`link_*` pool the links of all films. `paper_*` are AligNarr's (section 4): the mean of the
    classes "linked" and "not linked", averaged over films, so linking nothing scores about 0.5.
    """

    link_f1: float
    link_precision: float
    link_recall: float
    paper_f1: float
    paper_precision: float
    paper_recall: float


def read_gold(path: str | PathLike[str]) -> dict[str, Gold]:
    """The labels in one file or a folder of them, by their `movie_id` or else the file's stem."""
    path = Path(path)
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    files = [file for file in files if not file.name.startswith("._")]
    if not files:
        raise InputError(str(path), "holds no .json label files")
    return dict(map(_read_labels, files))


def tally(predicted: Set[Pair], gold: Gold) -> Tally:
    cells = gold.scene_count * gold.sentence_count
    return Tally(len(predicted & gold.links), len(predicted), len(gold.links), cells)


def score_links(films: Sequence[Tally]) -> LinkScores:
    pooled = _class_scores(
        sum(film.hits for film in films),
        sum(film.predicted for film in films),
        sum(film.gold for film in films),
    )
    classes = [_class_scores(film.hits, film.predicted, film.gold) for film in films]
    classes += [_unlinked_scores(film) for film in films]
    f1, precision, recall = (fmean(column) for column in zip(*classes, strict=True))
    return LinkScores(*pooled, f1, precision, recall)


def _class_scores(hits: int, predicted: int, gold: int) -> tuple[float, float, float]:
    """F1, precision and recall."""
    return 2 * hits / max(predicted + gold, 1), hits / max(predicted, 1), hits / max(gold, 1)


def _unlinked_scores(film: Tally) -> tuple[float, float, float]:
    in_either = film.predicted + film.gold - film.hits
    return _class_scores(
        film.cells - in_either, film.cells - film.predicted, film.cells - film.gold
    )


def _read_labels(path: Path) -> tuple[str, Gold]:
    try:
        labels = json.loads(path.read_text("utf-8-sig"))
        gold = Gold(
            frozenset(
                (_index(scene, "scene"), _index(sentence, "sent"))
                for scene, sentences in labels["scene"].items()
                for sentence in sentences
            ),
            int(labels["num_scenes"]),
            int(labels["num_summary_sentences"]),
        )
    except OSError as error:
        raise InputError(str(path), error.strerror or "cannot be read") from error
    except KeyError as error:
        raise InputError(str(path), f"not AligNarr labels: the key {error} is missing") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(str(path), f"not AligNarr labels: {error}") from error
    return unicodedata.normalize("NFC", str(labels.get("movie_id") or path.stem)), gold


def _index(label: str, prefix: str) -> int:
    match = re.fullmatch(rf"{prefix}([0-9]+)", label)
    if match is None:
        raise ValueError(f"expected a name like '{prefix}0', not {label!r}")
    return int(match[1])
