"""A Spark SQL query as DuckDB's, with every name resolved by Spark's rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from sqlglot import exp

from narrspark.errors import NarrsparkError
from narrspark.sql.expressions import Query, Scope, is_aggregate, order_by
from narrspark.sql.names import Column, Names, matching
from narrspark.sql.syntax import parse, unsupported
from narrspark.sql.values import TIMESTAMP, NeedsSpark, Value, from_arrow, unified
from narrspark.warehouse.tables import TABLES
from narrspark.warehouse.views import JOINED_VIEWS, unknown_view


@dataclass(frozen=True)
class _Source:
    """What follows FROM."""

    sql: str
    columns: Sequence[Column]


@dataclass(frozen=True)
class Translator:
    """`tables` collects the stored tables that the translated queries read."""

    tables: set[str] = field(default_factory=set)
    _common: Mapping[str, Query] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=count)

    def query(self, node: exp.Expr, outer: Names) -> Query:
        translator = self
        for common in _listed(node, "with_"):
            found = _renamed(translator.query(common.this, outer), common)
            known = {**translator._common, common.alias.lower(): found}
            translator = replace(translator, _common=known)
        match node:
            case exp.Subquery():
                return self.query(node.this, outer)
            case exp.Select():
                return translator._select(node, outer)
            case exp.SetOperation():
                return translator._combined(node, outer)
        raise unsupported(node)

    def view(self, name: str) -> Query:
        if name.lower() in JOINED_VIEWS:
            return replace(self, _common={}).query(parse(JOINED_VIEWS[name.lower()]), Names())
        if name.lower() not in TABLES:
            raise unknown_view(name)
        table = TABLES[name.lower()]
        self.tables.add(table.name)
        columns = [Value(f'"{c.name}"', from_arrow(c.type), c.name) for c in table.schema]
        in_utc = [
            replace(c, sql=f"make_timestamp(epoch_us({c.sql}))") if c.type == TIMESTAMP else c
            for c in columns
        ]
        return Query(f'SELECT {_numbered(in_utc)} FROM "{table.name}"', columns)

    def _select(self, node: exp.Select, outer: Names) -> Query:
        source = self._source(node, outer)
        scope = Scope(outer.behind(source.columns), self.query)
        outputs = self._outputs(node, source, outer)
        values = [value for _, value in outputs]
        results = [Column("", value) for value in values]
        sql = f"SELECT {'DISTINCT ' * bool(node.args.get('distinct'))}{_numbered(values)}"
        sql += f" FROM {source.sql}"
        if where := node.args.get("where"):
            sql += f" WHERE {scope.condition(where.this).sql}"
        keys = self._group_keys(node, outputs, outer.behind(results).behind(source.columns))
        if keys:
            sql += f" GROUP BY {', '.join(keys)}"
            _check_grouped(values, source.columns, keys)
        if having := node.args.get("having"):
            grouped = [column for column in source.columns if column.value.sql in keys]
            names = scope.names.behind(results).behind(grouped)
            sql += f" HAVING {Scope(names, self.query, scope.names).condition(having.this).sql}"
        sorting = Scope(scope.names.behind(results), self.query, scope.names)
        return Query(sql + _ending(node, values, sorting), values)

    def _outputs(
        self, node: exp.Select, source: _Source, outer: Names
    ) -> list[tuple[exp.Expr, Value]]:
        """Each result column, with the node that it comes from. It may use an earlier alias."""
        outputs: list[tuple[exp.Expr, Value]] = []
        aliases: list[Column] = []
        for part in node.expressions:
            if isinstance(part, exp.Star | exp.Column) and part.is_star:
                outputs += [(part, value) for value in _starred(part, source.columns)]
                continue
            scope = Scope(outer.behind(aliases).behind(source.columns), self.query)
            inner = part.unalias()
            if _is_explode(inner):
                again = any(_is_explode(earlier) for earlier, _ in outputs)
                if again or node.args.get("group") or node.find(exp.Window):
                    raise NeedsSpark("explode beside another, a window or GROUP BY")
                value = _exploded(inner, scope)
            else:
                value = scope.value(inner)
            if isinstance(part, exp.Alias):
                value = replace(value, name=part.alias)
                aliases.append(Column("", value))
            elif any(
                matching(aliases, c.name) and not matching(source.columns, c.name)
                for c in part.find_all(exp.Column)
            ):
                value = replace(value, name=None)
            outputs.append((inner, value))
        return outputs

    def _group_keys(
        self, node: exp.Select, outputs: Sequence[tuple[exp.Expr, Value]], names: Names
    ) -> list[str]:
        group = node.args.get("group")
        if group and group.args.get("all"):
            if any(part.find(exp.Query, exp.Window) for part, _ in outputs):
                raise unsupported(group)
            return [v.sql for part, v in outputs if not any(map(is_aggregate, part.walk()))]
        values, scope = [value for _, value in outputs], Scope(names, self.query)
        return [_key(key, values, scope).sql for key in _listed(node, "group")]

    def _combined(self, node: exp.SetOperation, outer: Names) -> Query:
        sides = [self.query(side, outer) for side in (node.this, node.expression)]
        word = f"{node.key.upper()}{'' if node.args.get('distinct') else ' ALL'}"
        source = self._subquery(self._stacked(sides, word), "")
        values = [column.value for column in source.columns]
        ending = _ending(node, values, Scope(outer.behind(source.columns), self.query))
        return Query(f"SELECT {_numbered(values)} FROM {source.sql}{ending}", values)

    def _stacked(self, queries: Sequence[Query], word: str) -> Query:
        if len({len(query.columns) for query in queries}) > 1:
            raise NeedsSpark("rows of different lengths")
        sources = [self._subquery(query, "") for query in queries]
        columns = zip(*([column.value for column in s.columns] for s in sources), strict=True)
        rows = list(zip(*map(unified, columns), strict=True))
        parts = (f"SELECT {_numbered(r)} FROM {s.sql}" for r, s in zip(rows, sources, strict=True))
        return Query(f" {word} ".join(parts), rows[0])

    def _source(self, node: exp.Select, outer: Names) -> _Source:
        start, joins = node.args.get("from_"), node.args.get("joins") or []
        source = self._table(start.this, outer) if start else _Source("(SELECT 1)", [])
        # sqlglot reads a comma as CROSS JOIN, though it binds less tightly.
        crossed = [join.kind == "CROSS" for join in joins]
        if crossed != sorted(crossed):
            raise NeedsSpark("a join after a comma or CROSS JOIN")
        for join in joins:
            source = self._joined(source, join, outer)
        for lateral in node.args.get("laterals") or []:
            if not (lateral.args.get("view") and _is_explode(lateral.this)):
                raise unsupported(lateral)
            value = _exploded(lateral.this, Scope(Names((source.columns,)), self.query))
            rows = _renamed(Query(f"SELECT {value.sql} AS c0", [value]), lateral)
            added = self._subquery(rows, lateral.alias)
            side = "LEFT" if lateral.args.get("outer") else "INNER"
            sql = f"{source.sql} {side} JOIN LATERAL {added.sql} ON true"
            source = _Source(sql, [*source.columns, *added.columns])
        return source

    def _table(self, node: exp.Expr, outer: Names) -> _Source:
        match node:
            case exp.Table(this=exp.Identifier()):
                query = self._common.get(node.name.lower()) or self.view(node.name)
                return self._subquery(_renamed(query, node), node.alias_or_name)
            case exp.Values():
                scope = Scope(Names(), self.query)
                rows = [
                    [
                        replace(scope.value(v), name=f"col{i}")
                        for i, v in enumerate(r.expressions, 1)
                    ]
                    for r in node.expressions
                ]
                query = self._stacked(
                    [Query(f"SELECT {_numbered(r)}", r) for r in rows], "UNION ALL"
                )
            case _:
                query = self.query(node, outer)
        return self._subquery(_renamed(query, node), node.alias)

    def _subquery(self, query: Query, name: str) -> _Source:
        alias = f"t{next(self._numbers)}"
        values = [Value(f"{alias}.c{i}", v.type, v.name) for i, v in enumerate(query.columns)]
        return _Source(f"({query.sql}) AS {alias}", [Column(name, value) for value in values])

    def _joined(self, left: _Source, join: exp.Join, outer: Names) -> _Source:
        right = self._table(join.this, outer)
        filters = join.kind in ("SEMI", "ANTI")
        if filters and join.side not in ("", "LEFT"):
            raise unsupported(join)
        columns = [*left.columns, *right.columns]
        on = join.args.get("on")
        tests = [Scope(outer.behind(columns), self.query).condition(on).sql] if on else []
        merged, used = [], []
        for name in join.args.get("using") or []:
            pair = [_shared(side.columns, name) for side in (left, right)]
            one, other = unified([column.value for column in pair])
            tests.append(f"{one.sql} = {other.sql}")
            either = replace(one, sql=f"coalesce({one.sql}, {other.sql})")
            merged.append(Column("", either) if join.side == "FULL" else pair[join.side == "RIGHT"])
            used += pair
        kept = left.columns if filters else columns
        hidden = [replace(c, hidden=True) for c in used if c in kept and c not in merged]
        rest = [column for column in kept if column not in used]
        word = join.kind if filters else join.side or "INNER"
        sql = f"{left.sql} {word} JOIN {right.sql} ON {' AND '.join(tests) or 'true'}"
        return _Source(sql, [*merged, *hidden, *rest])


def _check_grouped(values: Sequence[Value], columns: Sequence[Column], keys: Sequence[str]) -> None:
    selected = {value.sql for value in values}
    for column in columns:
        if column.value.sql in selected and column.value.sql not in keys:
            raise NarrsparkError(
                f"[MISSING_AGGREGATION] Add `{column.value.name}` to GROUP BY, or aggregate it."
            )


def _shared(columns: Sequence[Column], name: exp.Identifier) -> Column:
    Names((columns,)).find(exp.Column(this=name.copy()))  # names an unknown or ambiguous one
    return matching(columns, name.name)[0]


def _starred(star: exp.Expr, columns: Sequence[Column]) -> list[Value]:
    table = star.text("table").lower()
    chosen = [c for c in columns if (c.table.lower() == table if table else not c.hidden)]
    if not chosen:
        raise unsupported(star)
    # Spark lists a table's hidden columns before its others.
    return [column.value for column in sorted(chosen, key=lambda column: not column.hidden)]


def _is_explode(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == "explode"


def _exploded(node: exp.Expr, scope: Scope) -> Value:
    items = [scope.value(part) for part in node.expressions]
    if len(items) != 1 or items[0].type.element is None:
        raise unsupported(node)
    return Value(f"unnest({items[0].sql})", items[0].type.element, "col")


def _ending(node: exp.Expr, values: Sequence[Value], scope: Scope) -> str:
    """ORDER BY, LIMIT and OFFSET."""
    keys = []
    for key in _listed(node, "order"):
        every = isinstance(key.this, exp.Var) and key.this.name.upper() == "ALL"
        keys += [(value, key) for value in (values if every else [_key(key.this, values, scope)])]
    if node.args.get("distinct") and not {v.sql for v, _ in keys} <= {v.sql for v in values}:
        raise NeedsSpark("DISTINCT rows in the order of something else")
    sql = f" {order_by(keys)}" if keys else ""
    for word in ("limit", "offset"):
        if clause := node.args.get(word):
            if not clause.expression.is_int:
                raise unsupported(clause)
            sql += f" {word} {clause.expression.to_py()}"
    return sql


def _key(node: exp.Expr, values: Sequence[Value], scope: Scope) -> Value:
    """A key to group or sort by, which may be a result column's number."""
    if not node.unnest().is_int:
        return scope.value(node)
    if not (node.is_int and 1 <= node.to_py() <= len(values)):
        raise NeedsSpark(f"column number {node.sql()}")
    return values[node.to_py() - 1]


def _renamed(query: Query, node: exp.Expr) -> Query:
    names = node.alias_column_names
    if not names:
        return query
    if len(names) != len(query.columns):
        raise unsupported(node.args["alias"])
    return Query(query.sql, [replace(v, name=n) for v, n in zip(query.columns, names, strict=True)])


def _listed(node: exp.Expr, clause: str) -> list[exp.Expr]:
    return node.args[clause].expressions if node.args.get(clause) else []


def _numbered(values: Sequence[Value]) -> str:
    return ", ".join(f"{value.sql} AS c{index}" for index, value in enumerate(values))
