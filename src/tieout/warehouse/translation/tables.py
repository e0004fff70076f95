"""The FROM clause: tables, steps, subqueries and joins. Every alias is made here, so none that a user chose is sent."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from sqlglot import exp

from tieout.warehouse.guard.names import fold
from tieout.warehouse.translation.expressions import Expressions, whole
from tieout.warehouse.translation.scope import Named, Relation, Scope, SortKey, named
from tieout.warehouse.translation.values import Dialect, NativeTable, Value

_SPELLED = {"sample": "A sample", "pivots": "PIVOT", "by_name": "BY NAME", "method": "This kind of join"}
_ALL_ROWS = 2**63 - 1


@dataclass(frozen=True)
class Select:
    """A query that has yet to be written out."""

    columns: list[Named]
    body: str
    """From FROM to HAVING."""
    distinct: bool = False
    order: Sequence[SortKey] = ()
    present: frozenset[str] = frozenset()
    """The SQL of values that are never missing."""
    limit: int | None = None
    offset: int = 0
    carried: Sequence[Value] = ()


@dataclass
class Exports:
    """The columns of a subquery that is written last, when it is known what is read from it."""

    name: str
    values: dict[Value, Value] = field(default_factory=dict)
    """Each as it is inside the subquery, and as it is outside."""

    def export(self, value: Value) -> Value:
        return self.values.setdefault(value, Value(f"{self.name}._c{len(self.values) + 1}", value.type))

    @property
    def columns(self) -> list[Named]:
        return [("", each) for each in self.values or [whole(1)]]


class Tables(Expressions):
    def __init__(self, dialect: Dialect, tables: Mapping[str, NativeTable]) -> None:
        super().__init__(dialect)
        self._tables = tables
        self._aliases = (f"_t{number}" for number in count(1))
        self._steps: list[str] = []

    @abstractmethod
    def _query(self, node: exp.Expr, outer: Scope, lateral: Exports | None = None) -> Select: ...

    def _written(self, select: Select, *, in_order: bool = True) -> str:
        columns = ", ".join(f"{value.sql} AS _c{at}" for at, (_, value) in enumerate(select.columns, 1))
        sql = f"SELECT {'DISTINCT ' * select.distinct}{columns}{select.body}"
        limit = None if select.limit == _ALL_ROWS and self.dialect.name == "trino" else select.limit
        if in_order or limit is not None or select.offset:
            sql += self.order_by(select.order, select.present)
        if self.dialect.is_mysql and select.offset and limit is None:
            limit = _ALL_ROWS
        cuts = ["" if limit is None else f" LIMIT {limit}", f" OFFSET {select.offset}" * bool(select.offset)]
        return sql + "".join(reversed(cuts) if self.dialect.name == "trino" else cuts)

    def _as_table(self, select: Select) -> tuple[str, Callable[[str], Relation]]:
        """Its SQL, and what it offers under an alias."""
        values = [value for _, value in select.columns]
        needed = [*select.carried, *(key.value for key in select.order)]
        values += [value for value in dict.fromkeys(needed) if value not in values]

        def offered(alias: str) -> Relation:
            def outside(value: Value) -> Value:
                return Value(f"{alias}._c{values.index(value) + 1}", value.type, origin=value.origin)

            columns = [(name, outside(value)) for name, value in select.columns]
            order = [replace(key, value=outside(key.value)) for key in select.order]
            return Relation("", columns, order, [outside(value) for value in select.carried])

        return self._written(replace(select, columns=[("", each) for each in values]), in_order=False), offered

    def _from(self, select: Select) -> Select:
        """The same rows, selected from a subquery."""
        (sql, offered), alias = self._as_table(select), next(self._aliases)
        inner = offered(alias)
        return Select(inner.columns, f" FROM ({sql}) {alias}", order=inner.order, carried=inner.carried)

    def _define(self, cte: exp.CTE, scope: Scope) -> None:
        """Every step is moved to the front of the statement, where all engines allow one."""
        sql, offered = self._as_table(self._query(cte.this, Scope(scope, self._out_of_reach)))
        name = next(self._aliases)
        self._steps.append(f"{name} AS ({sql})")
        scope.ctes[fold(cte.alias)] = lambda alias: (f"{name} {alias}", _renamed(offered(alias), cte))

    def _out_of_reach(self, value: Value) -> Value:
        raise self.dialect.refusal("A table of a subquery that reads the row outside that subquery", "Use a join.")

    def _require_only(self, node: exp.Expr, parts: set[str]) -> None:
        for part in (part for part, given in node.args.items() if given and part not in parts):
            raise self.dialect.refusal(_SPELLED.get(part, part.upper()))

    def _sources(self, node: exp.Select, scope: Scope, lateral: Exports | None) -> str:
        if not (from_ := node.args.get("from_")):
            return f" FROM {lateral.name}" if lateral else ""
        passes_on = lateral if reads_one_subquery(node) else None
        sql, relation = self._source(from_.this, Scope(scope.outer, ctes=scope.ctes), passes_on)
        sql = f"{lateral.name} CROSS JOIN {sql}" if lateral and not passes_on else sql
        scope.relations, scope.columns = [relation], list(relation.columns)
        after_comma = False
        for join in node.args.get("joins") or ():
            if after_comma and join.side in ("RIGHT", "FULL"):  # A comma binds less tightly than JOIN.
                raise self.dialect.refusal(f"{join.side} JOIN after a comma", "Use CROSS JOIN.")
            after_comma |= not (join.kind or join.args.get("on") or join.args.get("using"))
            sql += self._join(join, sql, scope)
        return f" FROM {sql}"

    def _join(self, join: exp.Join, before: str, scope: Scope) -> str:
        self._require_only(join, {"this", "on", "side", "kind", "using"})
        if join.kind not in ("", "INNER", "OUTER", "CROSS") or (join.side == "FULL" and self.dialect.is_mysql):
            raise self.dialect.refusal(f"{join.side or join.kind} JOIN")
        tests: list[str] = []
        if not isinstance(join.this, exp.Lateral):
            sql, relation = self._source(join.this, Scope(scope.outer, ctes=scope.ctes))
        elif self.dialect.name == "postgresql":
            sql, relation = self._source(join.this, scope)
            sql = f"LATERAL {sql}"
        else:
            # The subquery is joined to the distinct values that it reads, and carries them out to be matched again.
            lateral, position = Exports(next(self._aliases)), len(self._steps)
            sql, relation = self._source(join.this, Scope(scope, lateral.export), lateral)
            read = self._written(Select(lateral.columns, f" FROM {before}", distinct=True))
            self._steps.insert(position, f"{lateral.name} AS ({read})")
            tests += (self.same(*pair).sql for pair in zip(lateral.values, relation.carried, strict=True))
        columns, filtering = list(relation.columns), replace(scope, filtering=True)
        for name in (each.name for each in join.args.get("using") or ()):
            left, right = named(scope.columns, name), named(columns, name)
            assert left is not None and right is not None  # The guard has found both.
            tests.append(self.equal(left, right, filtering).sql)
            merged = {"RIGHT": right, "FULL": self.call("coalesce", left, right)}.get(join.side, left)
            scope.columns = [(each, merged if value is left else value) for each, value in scope.columns]
            columns = [each for each in columns if each[1] is not right]
        scope.relations, scope.columns = [*scope.relations, relation], [*scope.columns, *columns]
        if on := join.args.get("on"):
            tests.append(self.condition(on, replace(scope, filtering=True)))
        return f" {join.side or 'INNER'} JOIN {sql} ON {' AND '.join(tests)}" if tests else f" CROSS JOIN {sql}"

    def _source(self, node: exp.Expr, scope: Scope, lateral: Exports | None = None) -> tuple[str, Relation]:
        alias = next(self._aliases)
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            self._require_only(node, {"this", "db", "catalog", "alias"})
            if name := node.meta.get("stored"):
                sql, relation = self._stored(name, alias)
            else:
                sql, relation = next(s.ctes[fold(node.name)] for s in scope.outward() if fold(node.name) in s.ctes)(
                    alias
                )
            return sql, _renamed(replace(relation, name=node.name), node)
        if self.dialect.name == "mariadb" and lateral is None:
            scope = Scope(scope, self._out_of_reach)
        sql, offered = self._as_table(self._query(node.this if isinstance(node, exp.Lateral) else node, scope, lateral))
        return f"({sql}) {alias}", _renamed(offered(alias), node)

    def _stored(self, name: str, alias: str) -> tuple[str, Relation]:
        table, columns = self._tables[name], []
        for column in table.columns:
            bare = f"{alias}.{self.dialect.identifier(column.name)}"
            value = Value(column.read.format(bare), column.type, stored=(bare, column), origin=(name, column.name))
            columns.append((column.name, value))
        return f"{self.dialect.identifier(*table.path)} {alias}", Relation(name, columns)


def reads_one_subquery(node: exp.Select) -> bool:
    from_ = node.args.get("from_")
    return bool(
        from_ and isinstance(from_.this, exp.Subquery) and not node.args.get("joins") and not node.args.get("where")
    )


def _renamed(relation: Relation, node: exp.Expr) -> Relation:
    """Apply `AS name(a, b)`."""
    names = [*node.alias_column_names, *(name for name, _ in relation.columns[len(node.alias_column_names) :])]
    columns = [(name, value) for name, (_, value) in zip(names, relation.columns, strict=False)]
    return replace(relation, name=node.alias or relation.name, columns=columns)
