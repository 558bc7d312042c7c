"""A person's verdicts on links, from a CSV file."""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from narrspark.errors import InputError
from narrspark.formats.decoding import decode
from narrspark.formats.tables import HEAD_LENGTH, column_key, find_header, table_rows

_FILM, _EPISODE = ("movie_id",), ("series_id", "episode_id")
_REQUIRED = ("scene_index", "sentence_index", "verdict")
_QUOTED = ("heading", "sentence_text")
_COLUMNS = {column_key(name): name for name in (*_FILM, *_EPISODE, *_REQUIRED, *_QUOTED)}
_NEEDED = (
    "corrections need the columns movie_id (or series_id and episode_id), scene_index, "
    "sentence_index and verdict"
)
_VERDICTS: dict[str, Literal["yes", "no"]] = {
    "yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no",
}  # fmt: skip
# Three digits behind the mark could as well be thousands.
_INDEX = re.compile(r"([0-9]{1,9})(?:[.,]00?)?")
# Exports put an apostrophe before text that a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"\A'(?=\s*[-=+@＝＋－＠])")


@dataclass(frozen=True, slots=True)
class Correction:
    """`ids` holds `movie_id`, or else `series_id` and `episode_id`. `line` is the file's row.

    A file made from exported pairs also quotes the `heading` and the `sentence` that were judged.
    """

    line: int
    ids: dict[str, str]
    scene_index: int
    sentence_index: int
    verdict: Literal["yes", "no"]
    heading: str = ""
    sentence: str = ""


def read_corrections(data: bytes, path: str) -> tuple[list[Correction], dict[int, str]]:
    """The usable rows, and by row the problem with each other. One with no verdict is skipped."""
    text = decode(data, path)
    header = find_header(text[:HEAD_LENGTH], lambda names: len(_known(names)))
    if header is None:
        raise InputError(path, f"no header; {_NEEDED}")
    known = _known(header.names)
    ids = _EPISODE if known.intersection(_EPISODE) and not known.issuperset(_FILM) else _FILM
    if missing := [name for name in (*ids, *_REQUIRED) if name not in known]:
        raise InputError(path, f"no column {', '.join(missing)}; {_NEEDED}")
    corrections, problems = [], {}
    for row in table_rows(io.StringIO(text), header):
        cells = {_COLUMNS.get(column_key(name), ""): x.strip() for name, x in row.values.items()}
        if row.problem:
            problems[row.number] = row.problem
        elif cells.get("verdict"):
            try:
                corrections.append(_correction(row.number, cells))
            except ValueError as error:
                problems[row.number] = str(error)
    problems |= _contradictions(corrections)
    return [x for x in corrections if x.line not in problems], dict(sorted(problems.items()))


def _known(names: Collection[str]) -> set[str]:
    return {_COLUMNS[key] for key in map(column_key, names) if key in _COLUMNS}


def _correction(line: int, cells: dict[str, str]) -> Correction:
    verdict = _VERDICTS.get(cells["verdict"].lower())
    if verdict is None:
        raise ValueError(f"the verdict {cells['verdict'][:40]!r} is neither yes nor no")
    ids = {
        name: _FORMULA_GUARD.sub("", cells[name]) for name in _FILM + _EPISODE if cells.get(name)
    }
    if tuple(ids) not in (_FILM, _EPISODE):
        raise ValueError("the row needs either a movie_id, or a series_id and an episode_id")
    if "episode_id" in ids:
        ids["episode_id"] = ids["episode_id"].upper()
    pair = _index(cells, "scene_index"), _index(cells, "sentence_index")
    return Correction(line, ids, *pair, verdict, *(cells.get(name, "") for name in _QUOTED))


def _index(cells: dict[str, str], column: str) -> int:
    if match := _INDEX.fullmatch(value := cells.get(column, "")):
        return int(match[1])
    raise ValueError(f"the {column} {value[:40]!r} is not a plain whole number, 0 or more")


def _contradictions(corrections: list[Correction]) -> dict[int, str]:
    by_pair = defaultdict(list)
    for x in corrections:
        by_pair[*x.ids.values(), x.scene_index, x.sentence_index].append(x)
    problems: dict[int, str] = {}
    for rivals in by_pair.values():
        lines = {x.verdict: x.line for x in rivals}
        if len(lines) > 1:
            problem = f"the pair is both yes (line {lines['yes']}) and no (line {lines['no']})"
            problems |= dict.fromkeys((x.line for x in rivals), problem)
    return problems
