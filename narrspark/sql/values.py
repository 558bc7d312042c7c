"""Translated expressions, and Spark's rules for their types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import pyarrow as pa

from narrspark.errors import NarrsparkError

MOST_DIGITS = 38


class NeedsSpark(NarrsparkError):
    """DuckDB's answer might not be Spark's. The message names the construct."""


@dataclass(frozen=True)
class Type:
    """A type under Spark's name. Whole numbers have the digits that they take as decimals."""

    name: str
    digits: int = 0
    scale: int = 0
    element: "Type | None" = None

    def __str__(self) -> str:
        if self.name == "decimal":
            return f"decimal({self.digits},{self.scale})"
        return f"array<{self.element}>" if self.element else self.name

    @property
    def sql(self) -> str:
        if self.element:
            return f"{self.element.sql}[]"
        return {"void": "int", "binary": "blob"}.get(self.name, str(self))

    @property
    def is_number(self) -> bool:
        return self.name in ("int", "bigint", "decimal", "double")


INT, BIGINT, DOUBLE = Type("int", 10), Type("bigint", 20), Type("double")
STRING, BINARY, BOOLEAN = Type("string"), Type("binary"), Type("boolean")
TIMESTAMP, DATE, VOID = Type("timestamp"), Type("date"), Type("void")
_FROM_ARROW = {
    pa.int32(): INT,
    pa.int64(): BIGINT,
    pa.float64(): DOUBLE,
    pa.string(): STRING,
    pa.binary(): BINARY,
    pa.bool_(): BOOLEAN,
    pa.timestamp("us", tz="UTC"): TIMESTAMP,
}


@dataclass(frozen=True)
class Value:
    """An expression in DuckDB's SQL.

    `name` is what Spark calls it as a result column, if that is known. `literal` is set where
    the query spells out a number or a string.
    """

    sql: str
    type: Type
    name: str | None = None
    literal: Any = None


def array(element: Type) -> Type:
    return Type("array", element=element)


def decimal(digits: int, scale: int) -> Type:
    if not 0 <= scale <= digits <= MOST_DIGITS:
        raise NeedsSpark(f"a decimal of {digits} digits")
    return Type("decimal", digits, scale)


def from_arrow(kind: pa.DataType) -> Type:
    return array(from_arrow(kind.value_type)) if pa.types.is_list(kind) else _FROM_ARROW[kind]


def typed(sql: str, kind: Type, name: str | None = None) -> Value:
    """With Spark's type, since DuckDB's own may be wider or narrower."""
    return Value(f"CAST({sql} AS {kind.sql})", kind, name)


def text(literal: str) -> Value:
    quoted = literal.replace("'", "''")
    return replace(typed(f"'{quoted}'", STRING, literal), literal=literal)


def named(template: str, *parts: Value) -> str | None:
    """A column name made of its parts' names, if all are known."""
    names = [part.name for part in parts]
    return None if None in names else template.format(*names)


def slots(count: int) -> str:
    return ", ".join(["{}"] * count)


def fits(given: Type, wanted: Type) -> bool:
    """Whether Spark converts `given` to `wanted` unasked."""
    widens = (given, wanted) == (INT, BIGINT) or (given.is_number and wanted == DOUBLE)
    return widens or given in (wanted, VOID)


def converted(value: Value, kind: Type) -> Value:
    if value.type == kind:
        return value
    # DuckDB's direct cast of a long decimal can miss the nearest double.
    by_text = value.type.name == "decimal" and kind == DOUBLE
    return typed(f"CAST({value.sql} AS string)" if by_text else value.sql, kind, value.name)


def unified(values: Sequence[Value]) -> list[Value]:
    """The values in the one type that holds them all."""
    kind = reduce(_wider, (value.type for value in values))
    return [converted(value, kind) for value in values]


def _wider(one: Type, other: Type) -> Type:
    if fits(one, other):
        return other
    if fits(other, one):
        return one
    if one.is_number and other.is_number:
        scale = max(one.scale, other.scale)
        return decimal(max(one.digits - one.scale, other.digits - other.scale) + scale, scale)
    raise NeedsSpark(f"{one} mixed with {other}")


def guarded(sql: str, *, unless: str, reason: str) -> str:
    """`sql`, but the query fails, and so goes to Spark, on a row where the engines differ."""
    return f"CASE WHEN {unless} THEN error('{reason}') ELSE {sql} END"
