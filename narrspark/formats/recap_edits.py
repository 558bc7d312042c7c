"""Edited recaps from a CSV file, as `export recaps` or the report writes it."""

from dataclasses import dataclass, field
from datetime import datetime

from narrspark.errors import InputError
from narrspark.formats.cells import decision_time, unguarded, whole_number
from narrspark.formats.tables import known_table

_REQUIRED = ("series_id", "episode_id", "source_episode_id", "start_line")
_OPTIONAL = ("end_line", "text", "clip_index", "source", "decided_at")
_NEEDED = f"an edited recap needs the columns {', '.join(_REQUIRED)}"
_WITHDRAWN, _EMPTY = "withdrawn", "empty"


@dataclass(frozen=True)
class Quotation:
    """The sentence with this `text`, or else all from `start_line` to `end_line`.

    `number` is its row in a CSV file, or its clip's place in a timeline. Quotations in a row with
    one `clip` play as one.
    """

    number: int
    source_episode_id: str
    start_line: int
    end_line: int | None = None
    text: str = ""
    clip: str = ""


@dataclass(frozen=True)
class Stretch:
    """A timeline's clip, in the episode's stored times.

    When it was exported it had the times `exported` and was made of `lines`.
    """

    number: int
    source_episode_id: str
    span_ms: tuple[float, float]
    exported_ms: tuple[float, float] = (0, 0)
    lines: tuple[Quotation, ...] = ()


@dataclass
class EditedRecap:
    """The whole of one recap, in playing order. `number` is that of its first row or clip.

    By number, `problems` are the faults that stop it, and `skipped` what it can do without.
    """

    number: int
    series_id: str
    episode_id: str
    parts: list[Quotation | Stretch] = field(default_factory=list)
    is_withdrawn: bool = False
    decided_at: datetime | None = None
    problems: dict[int, str] = field(default_factory=dict)
    skipped: dict[int, str] = field(default_factory=dict)


def read_recap_rows(data: bytes, path: str) -> list[EditedRecap]:
    """A row that names no recap stops the import, since a missing row means a dropped line."""
    known, rows = known_table(data, path, _REQUIRED + _OPTIONAL)
    if not known:
        raise InputError(path, f"no header; {_NEEDED}")
    if missing := [name for name in _REQUIRED if name not in known]:
        raise InputError(path, f"no column {', '.join(missing)}; {_NEEDED}")
    recaps: dict[tuple[str, str], EditedRecap] = {}
    for row in rows:
        cells = {name: unguarded(cell) for name, cell in row.values.items()}
        if row.problem:
            raise InputError(path, f"line {row.number}: {row.problem}")
        ids = cells.get("series_id", ""), cells.get("episode_id", "").upper()
        if not all(ids):
            if any(map(cells.get, ("source_episode_id", "start_line", "text"))):
                raise InputError(path, f"line {row.number} has no series_id or no episode_id")
            continue
        recap = recaps.setdefault((ids[0].casefold(), ids[1]), EditedRecap(row.number, *ids))
        try:
            _add_row(recap, row.number, cells)
        except ValueError as error:
            recap.problems[row.number] = str(error)
    return list(recaps.values())


def _add_row(recap: EditedRecap, number: int, cells: dict[str, str]) -> None:
    times = (recap.decided_at, decision_time(cells.get("decided_at", "")))
    recap.decided_at = max(filter(None, times), default=None)
    source = cells.get("source", "").lower()
    recap.is_withdrawn |= source == _WITHDRAWN
    if source in (_WITHDRAWN, _EMPTY):
        return
    if not (episode_id := cells.get("source_episode_id", "").upper()):
        raise ValueError("the row has no source_episode_id")
    start_line = whole_number(cells, "start_line")
    end_line = whole_number(cells, "end_line") if cells.get("end_line") else None
    clip = str(whole_number(cells, "clip_index")) if cells.get("clip_index") else ""
    recap.parts.append(
        Quotation(number, episode_id, start_line, end_line, cells.get("text", ""), clip)
    )
