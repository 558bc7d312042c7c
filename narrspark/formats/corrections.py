"""A person's verdicts on links, from a CSV file."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from narrspark.errors import InputError
from narrspark.formats.cells import decision_time, unguarded, whole_number
from narrspark.formats.tables import known_table

_FILM, _EPISODE = ("movie_id",), ("series_id", "episode_id")
_REQUIRED = ("scene_index", "sentence_index", "verdict")
_TEXTS = ("scene_text", "sentence_text")
_QUOTED = ("heading", *_TEXTS)
_COLUMNS = (*_FILM, *_EPISODE, *_REQUIRED, *_QUOTED, "decided_at")
_NEEDED = (
    "corrections need the columns movie_id (or series_id and episode_id), scene_index, "
    "sentence_index and verdict"
)
Decision = Literal["yes", "no", "withdrawn"]
_VERDICTS: dict[str, Decision] = {
    "yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no",
    "withdrawn": "withdrawn", "withdraw": "withdrawn",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Correction:
    """`ids` holds `movie_id`, or else `series_id` and `episode_id`. `line` is the file's row.

    A row may quote the `heading`, the `scene` and the `sentence` that were judged. One that quotes
    the last two needs no indices.
    """

    line: int
    ids: dict[str, str]
    scene_index: int | None
    sentence_index: int | None
    verdict: Decision
    heading: str = ""
    scene: str = ""
    sentence: str = ""
    decided_at: datetime | None = None

    @property
    def quotes_both(self) -> bool:
        return bool(self.scene and self.sentence)


def read_corrections(data: bytes, path: str) -> tuple[list[Correction], dict[int, str]]:
    """The usable rows, and by row the problem with each other. One with no verdict is skipped."""
    known, rows = known_table(data, path, _COLUMNS)
    if not known:
        raise InputError(path, f"no header; {_NEEDED}")
    ids = _EPISODE if known.intersection(_EPISODE) and not known.issuperset(_FILM) else _FILM
    required = ("verdict",) if known.issuperset(_TEXTS) else _REQUIRED
    if missing := [name for name in (*ids, *required) if name not in known]:
        raise InputError(path, f"no column {', '.join(missing)}; {_NEEDED}")
    corrections, problems = [], {}
    for row in rows:
        if row.problem:
            problems[row.number] = row.problem
        elif row.values.get("verdict"):
            try:
                corrections.append(_correction(row.number, row.values))
            except ValueError as error:
                problems[row.number] = str(error)
    problems |= _contradictions(corrections)
    return [x for x in corrections if x.line not in problems], dict(sorted(problems.items()))


def _correction(line: int, cells: dict[str, str]) -> Correction:
    verdict = _VERDICTS.get(cells["verdict"].lower())
    if verdict is None:
        raise ValueError(f"the verdict {cells['verdict'][:40]!r} is not yes, no or withdrawn")
    ids = {name: unguarded(cells[name]) for name in _FILM + _EPISODE if cells.get(name)}
    if tuple(ids) not in (_FILM, _EPISODE):
        raise ValueError("the row needs either a movie_id, or a series_id and an episode_id")
    if "episode_id" in ids:
        ids["episode_id"] = ids["episode_id"].upper()
    quoted = [unguarded(cells.get(name, "")) for name in _QUOTED]
    needs_indices = not all(map(cells.get, _TEXTS))
    scene, sentence = (
        whole_number(cells, column) if needs_indices or cells.get(column) else None
        for column in ("scene_index", "sentence_index")
    )
    heading, scene_text, sentence_text = quoted
    decided_at = decision_time(cells.get("decided_at", ""))
    return Correction(
        line, ids, scene, sentence, verdict, heading, scene_text, sentence_text, decided_at
    )


def _contradictions(corrections: list[Correction]) -> dict[int, str]:
    """Rows that disagree on a pair, where no time tells which is the newer."""
    by_pair = defaultdict(list)
    for x in corrections:
        quoted = (x.scene, x.sentence) if x.quotes_both else ()
        by_pair[*x.ids.values(), x.scene_index, x.sentence_index, *quoted, x.decided_at].append(x)
    problems: dict[int, str] = {}
    for rivals in by_pair.values():
        lines = {x.verdict: x.line for x in rivals}
        if len(lines) > 1:
            problem = "the pair is both " + " and ".join(
                f"{verdict} (line {lines[verdict]})"
                for verdict in get_args(Decision)
                if verdict in lines
            )
            problems |= dict.fromkeys((x.line for x in rivals), problem)
    return problems
