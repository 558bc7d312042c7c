"""A Spark SQL expression as DuckDB's, with the type and the column name that Spark gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from narrspark.sql import functions
from narrspark.sql.functions import AGGREGATES, COLLECTORS, comparable
from narrspark.sql.names import Names
from narrspark.sql.numbers import arithmetic, cast, number
from narrspark.sql.syntax import unsupported
from narrspark.sql.values import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    STRING,
    TIMESTAMP,
    VOID,
    NeedsSpark,
    Type,
    Value,
    converted,
    decimal,
    fits,
    named,
    slots,
    text,
    typed,
    unified,
)

_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "div": "/", "intdiv": "div", "mod": "%"}
# DuckDB's operator, and Spark's name for the column.
_COMPARISONS = {
    "eq": ("=", "({} = {})"),
    "neq": ("<>", "(NOT ({} = {}))"),
    "lt": ("<", "({} < {})"),
    "lte": ("<=", "({} <= {})"),
    "gt": (">", "({} > {})"),
    "gte": (">=", "({} >= {})"),
    "nullsafeeq": ("IS NOT DISTINCT FROM", "({} <=> {})"),
    "nullsafeneq": ("IS DISTINCT FROM", "(NOT ({} <=> {}))"),
}
_CASTS = {"INT": INT, "BIGINT": BIGINT, "DOUBLE": DOUBLE, "TEXT": STRING, "DATE": DATE}
# Names of columns, where they are not the call as it was typed.
_CALL_NAMES = {
    "if": "(IF({}, {}, {}))",
    "floor": "FLOOR({})",
    "ceil": "CEIL({})",
    "sqrt": "SQRT({})",
    "sort_array": "sort_array({}, true)",
    "split": "split({}, {}, -1)",
    "regexp_replace": "regexp_replace({}, {}, {}, 1)",
    "rlike": "RLIKE({}, {})",
    "array_agg": "collect_list({})",
}
_ORDER_BLIND = ("sort_array", "size", "array_contains")
_TESTS = (exp.Predicate, exp.RegexpLike, exp.Not)


@dataclass(frozen=True)
class Query:
    """A translated query, whose columns are c0, c1 and so on."""

    sql: str
    columns: Sequence[Value]


@dataclass(frozen=True)
class Scope:
    """`aggregated` is what an aggregate's arguments see, where that differs from `names`."""

    names: Names
    subquery: Callable[[exp.Expr, Names], Query]
    aggregated: Names | None = None

    def value(self, node: exp.Expr) -> Value:
        _check_precedence(node)
        if node.key in _ARITHMETIC:
            return arithmetic(_ARITHMETIC[node.key], *self._sides(node))
        if node.key in _COMPARISONS:
            sign, name = _COMPARISONS[node.key]
            left, right = _compared(self._sides(node))
            return Value(f"({left.sql} {sign} {right.sql})", BOOLEAN, named(name, left, right))
        match node:
            case exp.Column(this=exp.Identifier()):
                return self.names.find(node)
            case exp.Paren():
                return self.value(node.this)
            case exp.Null():
                return typed("NULL", VOID, "NULL")
            case exp.Boolean():
                return typed(node.sql(), BOOLEAN, node.sql().lower())
            case exp.RawString() | exp.Literal(is_string=True):
                return text(node.name)
            case exp.Literal():
                return number(node.name)
            case exp.Neg(this=exp.Literal(is_string=False)):
                return number(f"-{node.this.name}")
            case exp.Neg() if (value := self.value(node.this)).type.is_number:
                return typed(f"-{value.sql}", value.type, named("(- {})", value))
            case exp.Cast():
                return self._cast(node)
            case exp.Case():
                return self._case(node)
            case exp.DPipe():
                return _call("concat", self._sides(node))
            case exp.RegexpLike():
                return _call("rlike", self._sides(node))
            case exp.Bracket(expressions=[exp.Literal(is_int=True) as index]):
                items = self.value(node.this)
                item = _call("element_at", [items, number(str(int(index.name) + 1))])
                return replace(item, name=named(f"{{}}[{int(index.name)}]", items))
            case exp.Anonymous() | exp.Filter() | exp.Window():
                return self._function(node)
            case exp.Subquery():
                query = self._one_column(node)
                return typed(f"({query.sql})", query.columns[0].type)
        return self._test(node)

    def condition(self, node: exp.Expr) -> Value:
        value = self.value(node)
        if not fits(value.type, BOOLEAN):
            raise NeedsSpark(f"{value.type} as a condition")
        return converted(value, BOOLEAN)

    def _test(self, node: exp.Expr) -> Value:
        match node:
            case exp.And() | exp.Or():
                parts = [self.condition(node.this), self.condition(node.expression)]
                return _boolean(f"({{}} {node.key.upper()} {{}})", parts)
            case exp.Not(this=exp.Is(expression=exp.Null())):
                # Spark names `x IS NOT NULL` and `NOT x IS NULL` apart; sqlglot reads them alike.
                return Value(f"(NOT {self.value(node.this).sql})", BOOLEAN)
            case exp.Not():
                return _boolean("(NOT {})", [self.condition(node.this)])
            case exp.Is(expression=exp.Null()) if not node.args.get("negate"):
                return _boolean("({} IS NULL)", [self.value(node.this)])
            case exp.Between():
                parts = _compared([self.value(node.args[key]) for key in ("this", "low", "high")])
                return replace(_boolean("({} BETWEEN {} AND {})", parts), name=None)
            case exp.In() if node.expressions:
                parts = _compared([self.value(part) for part in (node.this, *node.expressions)])
                return _boolean(f"({{}} IN ({slots(len(node.expressions))}))", parts)
            case exp.In() if node.args.get("query"):
                value, query = self.value(node.this), self._one_column(node.args["query"])
                if all(fits(comparable(v).type, BIGINT) for v in (value, *query.columns)) or (
                    value.type == query.columns[0].type
                ):
                    return Value(f"({value.sql} IN ({query.sql}))", BOOLEAN)
            case exp.Exists():
                return Value(f"(EXISTS ({self.subquery(node.this, self.names).sql}))", BOOLEAN)
            case exp.Like() | exp.ILike():
                return self._like(node)
        raise unsupported(node)

    def _like(self, node: exp.Expr) -> Value:
        sides = self._sides(node)
        if {side.type for side in sides} != {STRING}:
            raise unsupported(node)
        subject, form = (_call("lower", [s]) for s in sides) if node.key == "ilike" else sides
        sql = f"{subject.sql} LIKE {form.sql} ESCAPE '\\'"
        return Value(f"(NOT {sql})" if node.args.get("negate") else f"({sql})", BOOLEAN)

    def _cast(self, node: exp.Cast) -> Value:
        value, sizes = self.value(node.this), [int(p.name) for p in node.to.expressions]
        kind: Type | None = None if sizes else _CASTS.get(node.to.this.name)
        if node.to.is_type("decimal") and len(sizes) == 2:
            kind = decimal(*sizes)
        if kind is None:
            raise unsupported(node)
        name = named(f"CAST({{}} AS {str(kind).upper()})", value)
        # Spark has other names for the cast of a column, and for DATE '...'.
        plain = isinstance(node.this.unnest(), exp.Column) or kind == DATE
        return replace(cast(value, kind), name=None if plain else name, literal=None)

    def _case(self, node: exp.Case) -> Value:
        branches, default = node.args["ifs"], node.args.get("default")
        tests = [
            exp.EQ(this=node.this.copy(), expression=b.this.copy()) if node.this else b.this
            for b in branches
        ]
        results = [*(branch.args["true"] for branch in branches), *filter(None, [default])]
        values = unified([self.value(result) for result in results])
        parts = [v for pair in zip(map(self.condition, tests), values, strict=False) for v in pair]
        parts += values[len(tests) :]
        form = f"CASE{' WHEN {} THEN {}' * len(tests)}{' ELSE {}' * bool(default)} END"
        return typed(form.format(*(p.sql for p in parts)), values[0].type, named(form, *parts))

    def _function(self, node: exp.Expr) -> Value:
        call, clauses, scope = node, "", self
        if isinstance(call, exp.Window):
            call, clauses = call.this, self._over(call)
        elif is_aggregate(call.this if isinstance(call, exp.Filter) else call):
            scope = Scope(self.aggregated or self.names, self.subquery)
        if isinstance(call, exp.Filter):
            test = scope.condition(call.expression.this)
            call, clauses = call.this, f" FILTER (WHERE {test.sql}){clauses}"
        if not isinstance(call, exp.Anonymous):
            raise unsupported(node)
        name, parts, distinct = call.name.lower(), call.expressions, False
        match parts:
            case [exp.Distinct() as wrapper]:
                parts, distinct = wrapper.expressions, True
            case [exp.Star()] if name == "count":
                parts = [exp.Literal.number(1)]
            case [exp.Column(table="") as unit, start, end] if name == "timestampdiff":
                return functions.time_between(unit.name.lower(), *map(self.value, (start, end)))
            case [value] if name == "round":
                parts = [value, exp.Literal.number(0)]
        arguments = [scope.value(part) for part in parts]
        if name not in AGGREGATES and not clauses and not distinct:
            return _call(name, arguments)
        if name in COLLECTORS and (node.parent and node.parent.name.lower()) not in _ORDER_BLIND:
            raise NeedsSpark(f"the order of {name}, outside sort_array")
        found = functions.over_rows(name, arguments, distinct=distinct, clauses=clauses)
        form = f"{name}({'DISTINCT ' * distinct}{slots(len(arguments))})"
        return replace(
            found, name=None if clauses else named(_CALL_NAMES.get(name, form), *arguments)
        )

    def _over(self, node: exp.Window) -> str:
        parts = []
        if keys := node.args.get("partition_by"):
            parts.append(f"PARTITION BY {', '.join(self.value(key).sql for key in keys)}")
        if order := node.args.get("order"):
            parts.append(order_by([(self.value(key.this), key) for key in order.expressions]))
        if frame := node.args.get("spec"):
            bounds = [frame.args.get(side) for side in ("start", "end")]
            plain = all(isinstance(b, str) or (b and b.is_int) for b in bounds)
            if frame.text("kind").lower() != "rows" or not plain:
                raise unsupported(node)
            parts.append(frame.sql())
        return f" OVER ({' '.join(parts)})"

    def _sides(self, node: exp.Expr) -> list[Value]:
        return [self.value(node.this), self.value(node.expression)]

    def _one_column(self, node: exp.Expr) -> Query:
        query = self.subquery(node, self.names)
        if len(query.columns) != 1:
            raise unsupported(node)
        return query


def is_aggregate(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in AGGREGATES


def order_by(keys: Sequence[tuple[Value, exp.Expr]]) -> str:
    return "ORDER BY " + ", ".join(
        f"{comparable(value).sql} {'DESC' if key.args.get('desc') else 'ASC'} "
        f"NULLS {'FIRST' if key.args.get('nulls_first') else 'LAST'}"
        for value, key in keys
    )


def _call(name: str, arguments: Sequence[Value]) -> Value:
    value = functions.scalar(name, arguments)
    form = _CALL_NAMES.get(name, f"{name}({slots(len(arguments))})")
    if name.startswith("substr") and len(arguments) == 2:
        form = f"{name}({{}}, {{}}, 2147483647)"
    return Value(value.sql, value.type, named(form, *arguments))


def _boolean(form: str, parts: Sequence[Value]) -> Value:
    """For what DuckDB spells as Spark names it."""
    return Value(form.format(*(part.sql for part in parts)), BOOLEAN, named(form, *parts))


def _compared(values: Sequence[Value]) -> list[Value]:
    """A string literal beside a time or a whole number is read as one."""
    kind = values[0].type
    if kind in (TIMESTAMP, DATE, INT, BIGINT):
        kind = BIGINT if kind == INT else kind
        values = [cast(v, kind) if isinstance(v.literal, str) else v for v in values]
    return unified([comparable(value) for value in values])


def _check_precedence(node: exp.Expr) -> None:
    """Without brackets, sqlglot groups these otherwise than Spark."""
    sides = (node.args.get("this"), node.args.get("expression"), node.args.get("high"))
    if isinstance(node, exp.Predicate | exp.RegexpLike):
        clash = any(isinstance(side, _TESTS) for side in sides)
    else:
        clash = isinstance(node, exp.DPipe) and any(isinstance(s, exp.Add | exp.Sub) for s in sides)
    if clash:
        raise unsupported(node)
