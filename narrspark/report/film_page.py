"""What a film's page shows."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory

Pairs = Set[tuple[int, int]]  # (scene_index, sentence_index)


@dataclass(frozen=True)
class Agreement:
    """How a film's links compare with gold."""

    right: int
    predicted: int
    gold: int

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.predicted + self.gold) if self.right else 0.0


@dataclass(frozen=True)
class FilmPage:
    """`gold` and `missed` hold only the gold links that fit the film, and so can be drawn."""

    film: StoredStory
    links_of_scene: dict[int, list[Row]]
    links_of_sentence: dict[int, list[Row]]
    gold: Pairs
    missed: list[tuple[int, int]]
    agreement: Agreement | None
    warnings: list[str]


def film_page(film: StoredStory, gold: Pairs | None) -> FilmPage:
    predicted = {(link["scene_index"], link["sentence_index"]) for link in film.links}
    fitting = {
        (scene, sentence)
        for scene, sentence in gold or ()
        if scene < len(film.scenes) and sentence < len(film.sentences)
    }
    warnings = list(film.head["warnings"] or ())
    if gold and fitting != gold:
        warnings.append("the gold links name scenes or sentences that this film does not have")
    return FilmPage(
        film,
        links_of_scene=_grouped(film.links, "scene_index"),
        links_of_sentence=_grouped(film.links, "sentence_index"),
        gold=fitting,
        missed=sorted(fitting - predicted),
        agreement=(
            None if gold is None else Agreement(len(predicted & gold), len(predicted), len(gold))
        ),
        warnings=warnings,
    )


def _grouped(links: list[Row], column: str) -> dict[int, list[Row]]:
    groups = defaultdict(list)
    for link in links:
        groups[link[column]].append(link)
    return groups
