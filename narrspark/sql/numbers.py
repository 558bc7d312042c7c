"""Literals, arithmetic, rounding and casts, as Spark does them in ANSI mode."""

from dataclasses import replace
from decimal import Decimal

from narrspark.sql.values import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    MOST_DIGITS,
    STRING,
    TIMESTAMP,
    NeedsSpark,
    Type,
    Value,
    converted,
    decimal,
    fits,
    guarded,
    named,
    typed,
    unified,
)

_LEAST_QUOTIENT_SCALE = 6
_ISO_TIME = r"\d{4}-\d\d-\d\d( ([01]\d|2[0-3]):\d\d:\d\d)?"


def number(spelling: str) -> Value:
    if "e" in spelling.lower():
        return typed(f"'{spelling}'", DOUBLE)
    exact = Decimal(spelling)
    if "." not in spelling and -(2**63) <= exact < 2**63:
        kind = INT if -(2**31) <= exact < 2**31 else BIGINT
        return replace(typed(f"'{exact}'", kind, str(int(exact))), literal=int(exact))
    scale = len(spelling.partition(".")[2])
    kind = decimal(max(len(exact.as_tuple().digits), scale), scale)
    return typed(f"'{exact:f}'", kind, str(exact if exact else abs(exact)))


def arithmetic(sign: str, left: Value, right: Value) -> Value:
    kinds = {left.type.name, right.type.name}
    if not (left.type.is_number and right.type.is_number) or (
        sign == "div" and not kinds <= {"int", "bigint"}
    ):
        raise NeedsSpark(f"{left.type} {sign} {right.type}")
    name = named(f"({{}} {sign} {{}})", left, right)
    if "decimal" in kinds and "double" not in kinds:
        sql, kind = _decimal_arithmetic(sign, _as_decimal(left), _as_decimal(right))
    else:
        widened = {"/": DOUBLE, "div": BIGINT}.get(sign, unified([left, right])[0].type)
        left, right = converted(left, widened), converted(right, widened)
        sql, kind = f"{left.sql} {'//' if sign == 'div' else sign} {right.sql}", widened
    if sign in ("/", "div", "%"):
        by_zero = f"{right.sql} = 0 AND {left.sql} IS NOT NULL"
        sql = guarded(sql, unless=by_zero, reason="[DIVIDE_BY_ZERO] division by zero")
    return typed(sql, kind, name)


def _as_decimal(value: Value) -> Value:
    """A whole literal takes no more digits than it has."""
    digits = value.type.digits if value.literal is None else len(str(abs(value.literal)))
    return converted(value, decimal(digits, value.type.scale))


def _decimal_arithmetic(sign: str, left: Value, right: Value) -> tuple[str, Type]:
    """The result types are those of Spark's DecimalPrecision rule."""
    one, other = left.type, right.type
    if sign == "/":
        return _quotient(left, right)
    if sign == "%":
        raise NeedsSpark("the remainder of a decimal")
    if sign == "*":
        kind = decimal(one.digits + other.digits + 1, one.scale + other.scale)
    else:
        both = unified([left, right])[0].type
        kind = decimal(both.digits + 1, both.scale)
    return f"{converted(left, decimal(MOST_DIGITS, one.scale)).sql} {sign} {right.sql}", kind


def _quotient(left: Value, right: Value) -> tuple[str, Type]:
    """DuckDB divides decimals as doubles, so this divides their digits, and rounds half up."""
    one, other = left.type, right.type
    whole = one.digits - one.scale + other.scale
    scale = max(_LEAST_QUOTIENT_SCALE, min(one.scale + other.digits + 1, MOST_DIGITS - whole))
    shift = scale + other.scale - one.scale
    if shift < 0:
        raise NeedsSpark(f"{one} / {other}")
    above, below = (
        f"CAST(replace(CAST({side.sql} AS string), '.', '') AS hugeint)" for side in (left, right)
    )
    size = f"(abs({above}) * {2 * 10**shift} + abs({below})) // (abs({below}) * 2)"
    digits = f"CAST({size} * sign({above}) * sign({below}) AS decimal({MOST_DIGITS},0))"
    unit = f"CAST('{Decimal(10) ** -scale:f}' AS decimal({MOST_DIGITS},{scale}))"
    return f"{digits} * {unit}", decimal(min(whole + scale, MOST_DIGITS), scale)


def rounded(value: Value, places: int) -> Value:
    """Spark rounds a double's shortest spelling half up, so that 1.005 gives 1.01."""
    kind = value.type
    if not kind.is_number or places < 0:
        raise NeedsSpark(f"round({kind}, {places})")
    if kind == DOUBLE:
        return converted(cast(value, decimal(MOST_DIGITS, places)), DOUBLE)
    if kind.name != "decimal":
        return value
    scale = min(kind.scale, places)
    digits = min(kind.digits - kind.scale + 1 + scale, MOST_DIGITS)
    return typed(f"round({value.sql}, {scale})", decimal(digits, scale))


def cast(value: Value, kind: Type) -> Value:
    given, sql = value.type, value.sql
    if fits(given, kind):
        return converted(value, kind)
    if given.is_number and kind in (INT, BIGINT):
        sql = f"trunc({sql})"
    elif given == DOUBLE and kind.name == "decimal":
        sql = f"CAST({sql} AS string)"
    elif given.is_number and kind.name == "decimal":
        sql = f"round({sql}, {kind.scale})"
    elif given == STRING and kind in (INT, BIGINT, DATE, TIMESTAMP):
        form = r"-?\d+" if kind.is_number else _ISO_TIME
        odd = f"NOT regexp_full_match({sql}, '{form}')"
        sql = guarded(sql, unless=odd, reason=f"an unusual string as {kind}")
    elif (given, kind) not in (
        (BOOLEAN, INT),
        (TIMESTAMP, DATE),
        *((plain, STRING) for plain in (INT, BIGINT, BOOLEAN, DATE)),
    ):
        raise NeedsSpark(f"a cast of {given} to {kind}")
    return typed(sql, kind, value.name)
