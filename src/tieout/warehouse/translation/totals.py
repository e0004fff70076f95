"""A subquery that totals the rows matching the row around it, as a join to the totals of every key.

PostgreSQL and MySQL run such a subquery once for each row. With no index to find the matches, each run is a whole scan.
"""

from collections.abc import Mapping
from dataclasses import replace

from sqlglot import exp

from tieout.warehouse.translation.scope import Scope
from tieout.warehouse.translation.tables import Exports, Select, Tables
from tieout.warehouse.translation.values import Dialect, NativeTable, Value

_PLAIN_PARTS = {"expressions", "from_", "joins", "where"}


class _Correlated(Exception):
    """The subquery reads the row around it."""


class Totals(Tables):
    def __init__(self, dialect: Dialect, tables: Mapping[str, NativeTable]) -> None:
        super().__init__(dialect, tables)
        self._left_alone: set[int] = set()
        """Each is tried once, or nesting them would take exponential time."""

    def _as_join(self, node: exp.Expr, around: Scope) -> Value | None:
        """The subquery's value, with its join added to `around`. None where it is better left as it is, or must be."""
        node = node.unnest()
        if around.joins is None or self.dialect.name == "trino" or id(node) in self._left_alone:
            return None
        parts = {part for part, given in node.args.items() if given}
        if not isinstance(node, exp.Select) or "where" not in parts or parts - _PLAIN_PARTS:
            return None
        if len(node.expressions) != 1 or node.expressions[0].is_star or node.expressions[0].find(exp.Window, exp.Query):
            return None
        steps = len(self._steps)
        try:
            value, join = self._grouped(node, around)
        except _Correlated:
            del self._steps[steps:]
            self._left_alone.add(id(node))
            return None
        around.joins.append(join)
        return value

    def _grouped(self, node: exp.Select, around: Scope) -> tuple[Value, str]:
        scope, groups = Scope(Scope(around, _correlated)), Exports(next(self._aliases))
        body, where = self._sources(node, scope, None), node.args["where"].this.unnest()
        keys, tests = [], []
        for test in where.flatten() if isinstance(where, exp.And) else [where]:
            if key := _key(test, scope, around):
                keys.append(key)
            else:
                tests.append(self.condition(test, replace(scope, filtering=True)))
        if not keys or any(self._is_indexed(inner) for inner, _ in keys):
            raise _Correlated

        def lift(total: Value) -> Value:
            found = groups.export(total)
            return Value(f"coalesce({found.sql}, 0)", found.type) if total.sql.startswith("count(") else found

        value = self.value(node.expressions[0], replace(scope, lift=lift))
        if not scope.totals:
            raise _Correlated
        matches = " AND ".join(self.equal(groups.export(inner), outer, around).sql for inner, outer in keys)
        body += f" WHERE {' AND '.join(tests)}" * bool(tests) + f" GROUP BY {', '.join(each.sql for each, _ in keys)}"
        sql = self._written(Select(groups.columns, body))
        return Value(value.sql, value.type), f" LEFT JOIN ({sql}) {groups.name} ON {matches}"

    def _is_indexed(self, value: Value) -> bool:
        table, name = value.origin or ("", "")
        return bool(table) and any(each.name == name and each.indexed for each in self._tables[table].columns)


def _correlated(value: Value) -> Value:
    raise _Correlated


def _key(test: exp.Expr, scope: Scope, around: Scope) -> tuple[Value, Value] | None:
    """The subquery's own column, and the column of the row around it that it must equal."""
    sides = [test.left.unnest(), test.right.unnest()] if isinstance(test, exp.EQ) else []
    if not sides or not all(isinstance(side, exp.Column) for side in sides):
        return None
    for own, other in (sides, sides[::-1]):
        inner, shadow = (replace(scope, outer=None).find(side.text("table"), side.name) for side in (own, other))
        outer = replace(around, outer=None, aliases={}).find(other.text("table"), other.name)
        if inner and not shadow and outer and inner.type == outer.type:
            return inner, outer
    return None
