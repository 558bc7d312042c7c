"""Which column a name stands for. As in Spark, letter case does not count."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from narrspark.errors import NarrsparkError
from narrspark.sql.syntax import unsupported
from narrspark.sql.values import NeedsSpark, Value

_BUILT_IN = ("user", "session_user", "_metadata", "grouping__id", "all")


@dataclass(frozen=True)
class Column:
    """A `hidden` column was merged by USING, and answers only to its table's name."""

    table: str
    value: Value
    hidden: bool = False


@dataclass(frozen=True)
class Names:
    """What an expression can see: groups of columns, of which the first to have a name wins."""

    groups: tuple[Sequence[Column], ...] = ()

    def behind(self, columns: Sequence[Column]) -> "Names":
        return Names((columns, *self.groups))

    def find(self, node: exp.Column) -> Value:
        for group in self.groups:
            if found := matching(group, node.name, node.table):
                if len({column.value.sql for column in found}) > 1:
                    raise NarrsparkError(
                        f"[AMBIGUOUS_REFERENCE] More than one column is called `{node.name}`; "
                        "put its table's name in front."
                    )
                return replace(found[0].value, name=node.name, literal=None)
        raise self._missing(node)

    def _missing(self, node: exp.Column) -> NarrsparkError:
        name = node.name.lower()
        names = [column.value.name for group in self.groups for column in group]
        if name in _BUILT_IN or name.startswith("current_") or (None in names and node.this.quoted):
            return unsupported(node)
        known = list(dict.fromkeys(filter(None, names)))
        near = ", ".join(f"`{n}`" for n in difflib.get_close_matches(name, known, n=5, cutoff=0))
        spelled = ".".join(f"`{part.name}`" for part in node.parts)
        hint = f" The nearest are {near}." if near else ""
        return NarrsparkError(f"[UNRESOLVED_COLUMN] No column is called {spelled}.{hint}")


def matching(columns: Sequence[Column], name: str, table: str = "") -> list[Column]:
    if not (name + table).isascii():
        raise NeedsSpark(f"the name `{name}`")
    return [
        column
        for column in columns
        if (column.value.name or "").lower() == name.lower()
        and (column.table.lower() == table.lower() if table else not column.hidden)
    ]
