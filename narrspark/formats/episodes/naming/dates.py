"""Air dates in file names, whose order of day and month only the whole series can tell."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

_MONTH_NAMES = (
    "jan january januar januari janvier enero gennaio janeiro",
    "feb february februar februari février fevrier febrero febbraio fevereiro",
    "mar march märz maart mars marzo março",
    "apr april avril abril aprile",
    "may mai mei mayo maggio maio",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august augustus août aout agosto",
    "sep sept september septembre septiembre settembre setembro",
    "oct october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember décembre decembre diciembre dicembre dezembro",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = f"(?:{'|'.join(_MONTHS)})"
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(\d\d?)(?:st|nd|rd|th|er)?"
DATE = re.compile(
    rf"(?<![^\W_])(?:({_YEAR})[ ._-](\d\d?|{_MONTH})[ ._-](\d\d?)|({_YEAR})([01]\d)([0-3]\d)"
    rf"|(\d\d?)[ ._-](\d\d?)[ ._-]({_YEAR})|([0-3]\d)([0-3]\d)({_YEAR})"
    rf"|{_DAY}[ ._-]*(?:de )?({_MONTH})[ ,._-]*(?:de )?({_YEAR})"
    rf"|({_MONTH})[ ._-]+{_DAY}[ ,._-]+({_YEAR})"
    r"|(\d\d?)[.-](\d\d?)[.-](\d\d)|(\d\d)([01]\d)([0-3]\d))(?![^\W_])",
    re.IGNORECASE,
)
_YEARLESS = re.compile(
    rf"(?<![^\W_])(?:({_MONTH})[ ._-]+{_DAY}|{_DAY}[ ._-]+({_MONTH}))(?![^\W_])", re.IGNORECASE
)
# Where the year, the month and the day stand.
_DATE_ORDERS = ((0, 1, 2), (2, 1, 0), (2, 0, 1))


def air_dates(names: Sequence[str]) -> dict[str, date] | None:
    """The dates in those names that hold one. None if the order of day and month stays in doubt.

    An order must fit every name, and not scatter them over decades. Then whole weeks decide.
    """
    marks = {name: DATE.search(name) for name in names}
    fields = {name: list(filter(None, mark.groups())) for name, mark in marks.items() if mark}
    options = {name: [_date(own, order) for order in _DATE_ORDERS] for name, own in fields.items()}
    options = {name: dates for name, dates in options.items() if any(dates)}
    readings = []
    for index in range(len(_DATE_ORDERS)):
        reading = {
            name: dates[index] or (next(filter(None, dates)) if _is_plain(fields[name]) else None)
            for name, dates in options.items()
        }
        if all(reading.values()):
            readings.append({name: day for name, day in reading.items() if day})
    shortest = min(map(_days_spanned, readings), default=0)
    readings = [r for r in readings if _days_spanned(r) <= max(366, 5 * shortest)]
    readings = [reading for reading in readings if _is_weekly(reading)] or readings
    orders = {tuple(sorted(reading, key=reading.__getitem__)) for reading in readings}
    return min(readings, key=_days_spanned) if len(orders) == 1 else None


def without_years(names: Sequence[str]) -> list[str]:
    """Names such as "Dec 28" and "Jan 4". One month alone may be a word of the title."""
    marks = {name: _YEARLESS.search(name) for name in names if not has_date(name)}
    months = {name: (mark[1] or mark[4]).lower() for name, mark in marks.items() if mark}
    return list(months) if len(set(months.values())) > 1 and 2 * len(months) > len(names) else []


def has_date(name: str) -> bool:
    return DATE.search(name) is not None


def _is_plain(fields: Sequence[str]) -> bool:
    return len(fields[0]) == 4 or not all(map(str.isdigit, fields))


def _date(fields: Sequence[str], order: tuple[int, int, int]) -> date | None:
    year, month, day = (fields[index] for index in order)
    if len(year) < max(2, *(len(field) for field in fields if field.isdigit())):
        return None
    try:
        century = 0 if len(year) == 4 else 1900 if int(year) >= 50 else 2000
        number = int(month) if month.isdigit() else _MONTHS[month.lower()]
        return date(century + int(year), number, int(day))
    except (ValueError, KeyError):
        return None


def _is_weekly(dates: dict[str, date]) -> bool:
    return all((b - a).days % 7 == 0 for a, b in pairwise(dates.values()))


def _days_spanned(dates: dict[str, date]) -> int:
    return (max(dates.values()) - min(dates.values())).days if dates else 0
