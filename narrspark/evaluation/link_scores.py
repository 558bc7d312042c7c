"""The scores of predicted links against gold ones."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from statistics import fmean

from narrspark.evaluation.links import Gold, Pair


@dataclass(frozen=True, slots=True)
class Tally:
    """One film's links: predicted, in the gold, and in both. `cells` counts all its pairs.

    `found` counts the gold that the hits cover, which may be more or fewer for spans.
    """

    hits: int
    predicted: int
    gold: int
    cells: int
    found: int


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


def tally(predicted: Set[Pair], gold: Gold) -> Tally:
    cells = gold.scene_count * gold.sentence_count
    hits = predicted & gold.links
    wanted = [frozenset([pair]) for pair in gold.links] if gold.spans is None else gold.spans
    found = sum(not hits.isdisjoint(span) for span in wanted)
    return Tally(len(hits), len(predicted), len(wanted), cells, found)


def score_links(films: Sequence[Tally]) -> LinkScores:
    counts = [(film.hits, film.predicted, film.found, film.gold) for film in films]
    pooled = _class_scores(*map(sum, zip(*counts, strict=True)))
    classes = [_class_scores(*each) for each in counts]
    classes += [_unlinked_scores(film) for film in films]
    f1, precision, recall = (fmean(column) for column in zip(*classes, strict=True))
    return LinkScores(*pooled, f1, precision, recall)


def _class_scores(hits: int, predicted: int, found: int, gold: int) -> tuple[float, float, float]:
    """F1, precision and recall."""
    precision, recall = hits / max(predicted, 1), found / max(gold, 1)
    return 2 * precision * recall / (precision + recall or 1), precision, recall


def _unlinked_scores(film: Tally) -> tuple[float, float, float]:
    in_neither = film.cells - (film.predicted + film.gold - film.found)
    return _class_scores(
        in_neither, film.cells - film.predicted, in_neither, film.cells - film.gold
    )
