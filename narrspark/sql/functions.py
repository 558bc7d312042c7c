"""The functions that are translated, each for the types on which it was compared with Spark."""

import re
from collections.abc import Sequence

from narrspark.sql.numbers import cast, rounded
from narrspark.sql.patterns import pattern
from narrspark.sql.values import (
    BIGINT,
    BINARY,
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
    array,
    converted,
    decimal,
    fits,
    guarded,
    typed,
    unified,
)


def _recased(function: str, special: str) -> str:
    """DuckDB maps one letter to one, and knows only the older alphabets as Spark does."""
    rare = rf"{special}\x{{1c80}}-\x{{1fff}}\x{{2c00}}-\x{{2dff}}\x{{a640}}-\x{{abff}}"
    rare += r"\x{10000}-\x{1efff}"
    found = f"regexp_matches({{0}}, '[{rare.replace('{', '{{').replace('}', '}}')}]')"
    return guarded(f"{function}({{0}})", unless=found, reason="the case of a rare letter")


def _counted(sql: str, count: str) -> str:
    return guarded(sql, unless=f"{count} < 0", reason="a negative position or length")


_TEXTS = array(STRING)
_FROM = "CASE WHEN {1} = 0 THEN 1 ELSE {1} END"
# Names, their arguments' types, the result's type, and DuckDB's spelling.
_SCALARS: list[tuple[str, list[Type], Type, str]] = [
    ("lower lcase", [STRING], STRING, _recased("lower", "İΣ")),
    ("upper ucase", [STRING], STRING, _recased("upper", r"ßŉǰƛɤΐΰև\x{fb00}-\x{fb17}")),
    ("length len char_length character_length", [STRING], INT, "length({0})"),
    ("length", [BINARY], INT, "octet_length({0})"),
    ("trim", [STRING], STRING, "trim({0}, ' ')"),
    ("ltrim", [STRING], STRING, "ltrim({0}, ' ')"),
    ("rtrim", [STRING], STRING, "rtrim({0}, ' ')"),
    ("substr substring", [STRING, INT], STRING, f"substr({{0}}, {_FROM})"),
    (
        "substr substring",
        [STRING, INT, INT],
        STRING,
        _counted(f"substr({{0}}, {_FROM}, {{2}})", "least({1}, {2})"),
    ),
    ("left", [STRING, INT], STRING, _counted("left({0}, {1})", "{1}")),
    ("right", [STRING, INT], STRING, _counted("right({0}, {1})", "{1}")),
    ("instr", [STRING, STRING], INT, "instr({0}, {1})"),
    ("replace", [STRING, STRING, STRING], STRING, "replace({0}, {1}, {2})"),
    ("contains", [STRING, STRING], BOOLEAN, "contains({0}, {1})"),
    ("startswith", [STRING, STRING], BOOLEAN, "starts_with({0}, {1})"),
    ("endswith", [STRING, STRING], BOOLEAN, "ends_with({0}, {1})"),
    ("sqrt", [DOUBLE], DOUBLE, "sqrt({0})"),
    ("to_date", [TIMESTAMP], DATE, "{0}"),
    *(
        (unit, [TIMESTAMP], INT, f"{unit}({{0}})")
        for unit in ("year", "month", "day", "hour", "minute", "second")
    ),
    (
        "array_join",
        [_TEXTS, STRING],
        STRING,
        "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL "
        "THEN coalesce(array_to_string({0}, {1}), '') END",
    ),
]
_MICROSECONDS = {"second": 10**6, "minute": 60 * 10**6, "hour": 3600 * 10**6, "day": 86400 * 10**6}
_OF_DOUBLES = {"avg": "avg", "mean": "avg", "stddev": "stddev_samp", "median": "median"}
COLLECTORS = ("collect_list", "array_agg", "collect_set")
AGGREGATES = {
    *("count", "count_if", "sum", "min", "max", "min_by", "max_by", "bool_and", "bool_or"),
    *_OF_DOUBLES,
    *COLLECTORS,
}


def scalar(name: str, arguments: Sequence[Value]) -> Value:
    kinds = [argument.type for argument in arguments]
    for names, wanted, result, sql in _SCALARS:
        if name in names.split() and len(kinds) == len(wanted) and all(map(fits, kinds, wanted)):
            return typed(sql.format(*(a.sql for a in map(converted, arguments, wanted))), result)
    if not arguments:
        raise _unknown(name, arguments)
    if arguments[0].type.element and name != "coalesce":
        return _of_array(name, arguments)
    match name, arguments:
        case ("coalesce", _) | ("nvl" | "ifnull", [_, _]):
            return _of_one_type("coalesce", arguments)
        case ("greatest" | "least", [_, _, *_]):
            return _of_one_type(name, arguments)
        case "nullif", [one, other]:
            return typed(_of_one_type(name, [one, other]).sql, one.type)
        case "if", [test, *results] if test.type == BOOLEAN and len(results) == 2:
            yes, no = unified(results)
            return typed(f"CASE WHEN {test.sql} THEN {yes.sql} ELSE {no.sql} END", yes.type)
        case "concat", _:
            return typed(" || ".join(cast(part, STRING).sql for part in arguments), STRING)
        case "concat_ws", [Value(literal=str()) as glue, parts] if parts.type == _TEXTS:
            return typed(f"coalesce(array_to_string({parts.sql}, {glue.sql}), '')", STRING)
        case "concat_ws", [Value(literal=str()), _, *_]:
            return typed(f"concat_ws({', '.join(cast(a, STRING).sql for a in arguments)})", STRING)
        case "abs", [value] if value.type.is_number:
            return typed(f"abs({value.sql})", value.type)
        case "floor" | "ceil", [value] if value.type.is_number:
            whole = decimal(min(value.type.digits - value.type.scale + 1, MOST_DIGITS), 0)
            kind = whole if value.type.name == "decimal" else BIGINT
            return typed(f"{name}({value.sql})", kind)
        case "round", [value, Value(literal=int(places))]:
            return rounded(value, places)
    return _matching(name, arguments)


def _matching(name: str, arguments: Sequence[Value]) -> Value:
    subject, *others = arguments
    match name if subject.type == STRING else None, others:
        case "rlike", [regex]:
            sql = f"regexp_matches({subject.sql}, {pattern(regex, yes_or_no=True)})"
            return typed(sql, BOOLEAN)
        case "split", [regex]:
            sql = f"string_split_regex({subject.sql}, {pattern(regex, repeated=True)})"
            return typed(sql, _TEXTS)
        case "regexp_extract", [regex, Value(literal=int(group))] if 0 <= group <= 9:
            sql = f"regexp_extract({subject.sql}, {pattern(regex)}, {group})"
            if group <= re.compile(regex.literal).groups:
                return typed(sql, STRING)
        case "regexp_replace", [regex, Value(literal=str(plain)) as new] if not re.search(
            r"[$\\]", plain
        ):
            old = pattern(regex, repeated=True)
            return typed(f"regexp_replace({subject.sql}, {old}, {new.sql}, 'g')", STRING)
    raise _unknown(name, arguments)


def _of_array(name: str, arguments: Sequence[Value]) -> Value:
    items, *others = arguments
    element = items.type.element
    assert element is not None
    match name, others:
        case "size" | "array_size" | "cardinality", []:
            return typed(f"len({items.sql})", INT)
        case "sort_array", []:
            return typed(f"list_sort({items.sql}, 'ASC', 'NULLS FIRST')", items.type)
        case "array_contains", [item] if item.type == element:
            found = f"list_contains({items.sql}, {item.sql})"
            unsure = f"list_count({items.sql}) < len({items.sql}) AND NOT {found}"
            return typed(f"CASE WHEN {unsure} THEN NULL ELSE {found} END", BOOLEAN)
        case "get", [Value(literal=int(index))] if index >= 0:
            return typed(f"({items.sql})[{index + 1}]", element)
        case "element_at" | "try_element_at", [Value(literal=int(position))] if position:
            sql = f"({items.sql})[{position}]"
            beyond = f"len({items.sql}) < {abs(position)}"
            checked = guarded(sql, unless=beyond, reason="[INVALID_ARRAY_INDEX] past the end")
            return typed(checked if name == "element_at" else sql, element)
    raise _unknown(name, arguments)


def time_between(unit: str, start: Value, end: Value) -> Value:
    if unit not in _MICROSECONDS or {start.type, end.type} != {TIMESTAMP}:
        raise _unknown("timestampdiff", [start, end])
    return typed(f"(epoch_us({end.sql}) - epoch_us({start.sql})) // {_MICROSECONDS[unit]}", BIGINT)


def over_rows(name: str, arguments: Sequence[Value], *, distinct: bool, clauses: str) -> Value:
    """An aggregate or a window function. `clauses` are its FILTER and OVER."""

    def call(function: str, kind: Type, *values: Value) -> Value:
        listed = ", ".join(value.sql for value in values)
        return typed(f"{function}({'DISTINCT ' * distinct}{listed}){clauses}", kind)

    match name, arguments:
        case "count", [value]:
            return call(name, BIGINT, value)
        case "count", [_, _, *_]:
            present = " AND ".join(f"{value.sql} IS NOT NULL" for value in arguments)
            row = ", ".join(value.sql for value in arguments)
            return call(name, BIGINT, Value(f"CASE WHEN {present} THEN row({row}) END", BOOLEAN))
        case "count_if", [test] if test.type == BOOLEAN:
            return call("count", BIGINT, Value(f"nullif({test.sql}, false)", BOOLEAN))
        case "bool_and" | "bool_or", [test] if test.type == BOOLEAN:
            return call(name, BOOLEAN, test)
        case "sum", [value] if value.type.name == "decimal":
            digits = min(value.type.digits + 10, MOST_DIGITS)
            return call(name, decimal(digits, value.type.scale), value)
        case "sum", [value] if value.type.is_number:
            return call(name, DOUBLE if value.type == DOUBLE else BIGINT, value)
        case _, [value] if name in _OF_DOUBLES and value.type in (INT, BIGINT, DOUBLE):
            return call(_OF_DOUBLES[name], DOUBLE, converted(value, DOUBLE))
        case ("min" | "max", [value]) | ("lag" | "lead", [value] | [value, Value(literal=1)]):
            return call(name, comparable(value).type, value)
        case "min_by" | "max_by", [value, key]:
            return call(f"arg_{name[:3]}_null", value.type, value, comparable(key))
        case ("row_number" | "rank" | "dense_rank", []) | ("ntile", [Value(literal=int())]):
            return call(name, INT, *arguments)
        case _, [value] if name in COLLECTORS:
            distinct = distinct or name == "collect_set"
            found = call("list", array(value.type), comparable(value))
            kept = f"list_filter({found.sql}, lambda item: item IS NOT NULL)"
            return typed(f"coalesce({kept}, [])", found.type)
    raise _unknown(name, arguments)


def comparable(value: Value) -> Value:
    """The engines place the nulls inside arrays differently."""
    if value.type.element:
        raise NeedsSpark("comparing or sorting arrays")
    return value


def _of_one_type(function: str, arguments: Sequence[Value]) -> Value:
    values = unified(arguments)
    return typed(f"{function}({', '.join(value.sql for value in values)})", values[0].type)


def _unknown(name: str, arguments: Sequence[Value]) -> NeedsSpark:
    return NeedsSpark(f"the function {name}({', '.join(str(a.type) for a in arguments)})")
