"""What a warehouse's methods return. Each prints briefly, and most have `to_pandas`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from narrspark.display import data_frame
from narrspark.records import Notice, Rejection

if TYPE_CHECKING:
    import pandas as pd

Tell = Callable[[Notice], None]
"""Takes each notice as it arises."""

_INCOMPLETE = ("without_summary", "unanswered", "unplaced_corrections", "lapsed_edits")
_NOTICE_COLUMNS = ("level", "code", "subject", "text")


@dataclass(frozen=True, repr=False)
class Run:
    """A finished job. `summary` is a line for people, and `counts` has the figures by name.

    An import's `problems` say, by line of its file, why that line was not taken.
    """

    run_id: str
    summary: str
    counts: Counter[str]
    rejections: tuple[Rejection, ...]
    notices: tuple[Notice, ...]
    seconds: float
    table_format: str
    problems: dict[int, str] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        """Whether it would pass `--strict`."""
        return not (self.rejections or self.problems or any(map(self.counts.get, _INCOMPLETE)))

    def faults(self) -> list[Notice]:
        """The rejections and the lines not taken, as warnings, and then the other warnings."""
        return [
            *(Notice("rejected", r.title_id, f"{r.path}: {r.reason}") for r in self.rejections),
            *(Notice("not_taken", f"line {line}", cause) for line, cause in self.problems.items()),
            *(notice for notice in self.notices if notice.level == "warning"),
        ]

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each fault, and then for each note."""
        notes = (notice for notice in self.notices if notice.level == "note")
        return data_frame(map(asdict, [*self.faults(), *notes]), _NOTICE_COLUMNS)

    def __repr__(self) -> str:
        warnings = sum(notice.level == "warning" for notice in self.notices)
        return f"<Run: {self.summary}; warnings: {warnings:,}>"


@dataclass(frozen=True)
class Estimate:
    """What a run would send to a language model. Stored answers are not counted."""

    requests: int
    summary: str


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Figures by measure, `overall` and for each labelled story. Recaps have only the first."""

    overall: dict[str, float]
    stories: dict[str, dict[str, float]] = field(default_factory=dict)

    def to_pandas(self) -> "pd.DataFrame":
        named = [*self.stories.items(), ("overall", self.overall)]
        rows = [{"story": name, **figures} for name, figures in named]
        return data_frame(rows, ["story", *self.overall])

    def __repr__(self) -> str:
        figures = (f"{name} {round(value, 3)}" for name, value in self.overall.items())
        return f"<Evaluation: {', '.join(figures)}>"


@dataclass(frozen=True, repr=False)
class Fitted:
    """A model in the file `path`, which is a copy of the present one unless it `is_new`.

    `figures` score the links' labels before and after. `remarks` are for people.
    """

    path: str
    is_new: bool
    remarks: tuple[str, ...]
    figures: dict[str, dict[str, float]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Fitted {self.path}: {'a new model' if self.is_new else 'the present model'}>"
