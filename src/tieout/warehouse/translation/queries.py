"""A checked query in the server's SQL. Every alias is made here, so no name that a user chose reaches the server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from sqlglot import exp

from tieout.warehouse.guard.names import fold
from tieout.warehouse.translation.expressions import Expressions, whole
from tieout.warehouse.translation.scope import Named, Relation, Scope, SortKey, named
from tieout.warehouse.translation.values import Dialect, NativeTable, Value

_ENDINGS = {"with_", "order", "limit", "offset"}
_SELECT_PARTS = {
    *_ENDINGS,
    "expressions",
    "distinct",
    "from_",
    "joins",
    "where",
    "group",
    "having",
    "qualify",
    "windows",
}
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets)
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


class Queries(Expressions):
    def __init__(self, dialect: Dialect, tables: Mapping[str, NativeTable]) -> None:
        super().__init__(dialect)
        self._tables = tables
        self._aliases = (f"_t{number}" for number in count(1))
        self._steps: list[str] = []

    def statement(self, tree: exp.Expr, max_rows: int | None) -> str:
        select = self._query(tree, Scope())
        if max_rows is not None and (select.limit is None or select.limit > max_rows):
            select = replace(select, limit=max_rows)
        return f"WITH {', '.join(self._steps)} " * bool(self._steps) + self._written(select)

    def subquery(self, node: exp.Expr, scope: Scope, *, beside: Value | None = None) -> Value:
        select = self._query(node, scope)
        if beside and (select.limit is not None or select.offset):
            select = self._from(select)
        [(name, value), *others] = select.columns
        if others:
            raise self.dialect.refusal("A subquery of several columns as a value")
        if beside is None:
            return Value(f"({self._written(select, in_order=False)})", value.type)
        beside, value = self.alike(beside, value, to_compare=True)
        inner = self._written(replace(select, columns=[(name, value)]), in_order=False)
        return Value(f"({beside.sql} IN ({inner}))", "boolean")

    def exists(self, node: exp.Expr, scope: Scope) -> Value:
        return Value(f"(EXISTS ({self._written(self._query(node, scope), in_order=False)}))", "boolean")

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

    def _query(self, node: exp.Expr, outer: Scope, lateral: Exports | None = None) -> Select:
        scope = Scope(outer)
        if with_ := node.args.get("with_"):
            if with_.recursive:
                raise self.dialect.refusal("WITH RECURSIVE")
            for cte in with_.expressions:
                self._define(cte, scope)
        match node:
            case exp.Select():
                self._require_only(node, _SELECT_PARTS)
                select = self._select(node, scope, lateral)
            case exp.Subquery():
                self._require_only(node, {*_ENDINGS, "this", "alias"})
                select = self._query(node.this, scope, lateral)
                if not any(node.args.get(key) for key in ("order", "limit", "offset")):
                    return select
                select = self._sorted(node, self._from(select))
            case exp.SetOperation() if lateral is None:
                self._require_only(node, {*_ENDINGS, "this", "expression", "distinct"})
                word = f" {node.key.upper()}{' ALL' * (not node.args.get('distinct'))} "
                sides = [self._from(self._query(side, scope)) for side in (node.left, node.right)]
                select = self._sorted(node, self._combined(word, sides))
            case exp.Values() if lateral is None:
                rows = [
                    Select([(f"col{at}", self.value(each, scope)) for at, each in enumerate(row.expressions)], "")
                    for row in node.expressions
                ]
                select = self._combined(" UNION ALL ", rows)
            case _:
                raise self.dialect.refusal(node.sql("duckdb")[:60])
        select = replace(
            select, limit=self._count(node.args.get("limit")), offset=self._count(node.args.get("offset")) or 0
        )
        if lateral and (select.limit is not None or select.offset):
            raise self.dialect.refusal("LIMIT in a lateral join")
        return select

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

    def _count(self, node: exp.Expr | None) -> int | None:
        if node is None:
            return None
        number, options = node.args.get("count") or node.expression, node.args.get("limit_options")
        if not (number and number.is_int) or (
            options and (options.args.get("percent") or options.args.get("with_ties"))
        ):
            raise self.dialect.refusal("This limit", "Give a whole number of rows.")
        return int(number.to_py())

    def _combined(self, word: str, sides: list[Select]) -> Select:
        if len({len(side.columns) for side in sides}) > 1:
            raise self.dialect.refusal("Combining results with different numbers of columns")
        columns = [
            self.alike(*(value for _, value in each)) for each in zip(*(side.columns for side in sides), strict=True)
        ]
        rows = zip(sides, zip(*columns, strict=True), strict=True)
        sql = word.join(self._written(Select([("", each) for each in values], side.body)) for side, values in rows)
        alias, names = next(self._aliases), (name for name, _ in sides[0].columns)
        outside = (Value(f"{alias}._c{at}", values[0].type) for at, values in enumerate(columns, 1))
        return Select(list(zip(names, outside, strict=True)), f" FROM ({sql}) {alias}")

    def _select(self, node: exp.Select, scope: Scope, lateral: Exports | None) -> Select:
        body = self._sources(node, scope, lateral)
        scope.windows = {fold(each.name): each for each in node.args.get("windows") or ()}
        columns, plain = self._columns(node, scope)
        if where := node.args.get("where"):
            body += f" WHERE {self.condition(where.this, replace(scope, filtering=True))}"
        group = node.args.get("group")
        scope.groups = [] if group or scope.totals else None
        keys = self._keys(group, plain, columns, scope) if group else []
        select = self._sorted(node, Select(columns, body, present=self._present(node, scope)), scope)
        if lateral:
            if node.find(exp.Window) or (scope.totals and not keys):
                raise self.dialect.refusal("This total in a lateral join", "Use a subquery as a value.")
            carried = scope.relations[0].carried if _reads_one_subquery(node) else [*lateral.values.values()]
            keys, select = keys and [*keys, *(each.sql for each in carried)], replace(select, carried=carried)
        having, qualify = self._clause(node, "having", scope), self._clause(node, "qualify", scope)
        body += f" GROUP BY {', '.join(keys)}" * bool(keys)
        # MariaDB gets windows over groups wrong, and its HAVING cannot see inside a key that is worked out.
        mistaken = scope.groups is not None and (node.find(exp.Window) or any(k in having and "(" in k for k in keys))
        if self.dialect.is_mysql and mistaken:
            select, qualify = self._grouped_first(node, scope, replace(select, body=body))
        else:
            select = replace(select, body=body + f" HAVING {having}" * bool(having))
        if qualify:
            outer = self._from(replace(select, carried=[Value(qualify, "boolean")]))
            select = replace(outer, body=f"{outer.body} WHERE {outer.carried[0].sql}", carried=())
        elif not select.order and scope.groups is None and len(scope.relations) == 1 and not node.args.get("distinct"):
            select = replace(select, order=scope.relations[0].order)
        return self._distinct(node.args["distinct"], select) if node.args.get("distinct") else select

    def _clause(self, node: exp.Select, name: str, scope: Scope) -> str:
        return self.condition(node.args[name].this, scope) if node.args.get(name) else ""

    def _grouped_first(self, node: exp.Select, scope: Scope, grouped: Select) -> tuple[Select, str]:
        """Group in a subquery, and work out the rest from its aggregates and columns. Also gives the QUALIFY."""
        groups = Exports(next(self._aliases))
        scope = replace(scope, lift=groups.export, aliases={})
        columns, _ = self._columns(node, scope)
        having, qualify = self._clause(node, "having", scope), self._clause(node, "qualify", scope)
        select = self._sorted(node, Select(columns, "", carried=[*map(groups.export, grouped.carried)]), scope)
        inner = self._written(Select(groups.columns, grouped.body))
        return replace(select, body=f" FROM ({inner}) {groups.name}" + f" WHERE {having}" * bool(having)), qualify

    def _distinct(self, node: exp.Distinct, select: Select) -> Select:
        if node.args.get("on"):
            raise self.dialect.refusal("DISTINCT ON", "Use QUALIFY row_number() OVER (PARTITION BY ...) = 1.")
        if any(key.value not in (value for _, value in select.columns) for key in select.order):
            raise self.dialect.refusal("Sorting distinct rows by a value that is not selected")
        select = replace(select, distinct=True)
        return self._from(select) if select.order else select

    def _columns(self, node: exp.Select, scope: Scope) -> tuple[list[Named], list[Value]]:
        """What is selected, and those of its values that hold no aggregate."""
        columns, plain = [], []
        for item in node.expressions:
            before = len(scope.totals)
            if isinstance(item, exp.Star) or (isinstance(item, exp.Column) and item.is_star):
                added = list(self._star(item, scope))
            else:
                name = item.alias_or_name if isinstance(item, exp.Alias | exp.Column) else ""
                added = [(name, self.value(item, scope))]
                if isinstance(item, exp.Alias):
                    scope.aliases[fold(name)] = added[0][1]
            columns += added
            if len(scope.totals) == before and not item.find(exp.Window):
                plain += [value for _, value in added if not any(each.sql in value.sql for each in scope.totals)]
        return columns, plain

    def _star(self, item: exp.Expr, scope: Scope) -> Iterator[Named]:
        star, table = (item.this, fold(item.table)) if isinstance(item, exp.Column) else (item, "")
        self._require_only(star, {"except_", "replace"})
        own = [each for relation in scope.relations if fold(relation.name) == table for each in relation.columns]
        left_out = star.args.get("except_") or ()
        changed = {fold(each.alias): self.value(each, scope) for each in star.args.get("replace") or ()}
        for name, value in own if table else scope.columns:
            if not any(
                fold(each.name) == fold(name) and (not each.text("table") or self.value(each, scope) == value)
                for each in left_out
            ):
                yield name, changed.get(fold(name)) or scope.lift(value)

    def _keys(self, group: exp.Group, plain: list[Value], columns: list[Named], scope: Scope) -> list[str]:
        self._require_only(group, {"expressions", "all"})
        values: list[Value] = []

        def key(node: exp.Expr) -> str:
            if isinstance(node, (*_GROUPINGS, exp.Tuple)):
                if self.dialect.is_mysql:
                    raise self.dialect.refusal("ROLLUP, CUBE or GROUPING SETS", "Use UNION ALL.")
                word = {"groupingsets": "GROUPING SETS ", "tuple": ""}.get(node.key, f"{node.key.upper()} ")
                return f"{word}({', '.join(map(key, node.expressions))})"
            values.append(self._at(node, columns) or self.value(node, scope.before_grouping()))
            return _as_key(values[-1])

        keys = [key(each) for each in group.expressions]
        scope.groups = plain if group.args.get("all") else values
        return keys or [each.sql for each in plain if each.constant is None and each.type != "null"]

    def _at(self, node: exp.Expr, columns: list[Named]) -> Value | None:
        if isinstance(node, exp.Literal) and node.is_int and 1 <= int(node.this) <= len(columns):
            return columns[int(node.this) - 1][1]
        return None

    def _sorted(self, node: exp.Expr, select: Select, scope: Scope | None = None) -> Select:
        if not (order := node.args.get("order")):
            return select
        scope, keys = scope or Scope(columns=select.columns), []
        for each in order.expressions:
            by = each.this
            if isinstance(by, exp.Var) and by.name.upper() == "ALL":
                keys += [self.sort_key(each, value) for _, value in select.columns]
            else:
                alias = scope.aliases.get(fold(by.name)) if isinstance(by, exp.Column) and not by.table else None
                shown = named(select.columns, by.name) if isinstance(by, exp.Column) and not by.table else None
                keys.append(
                    self.sort_key(each, alias or shown or self._at(by, select.columns) or self.value(by, scope))
                )
        return replace(select, order=keys)

    def _present(self, node: exp.Select, scope: Scope) -> frozenset[str]:
        if node.find(*_GROUPINGS):
            return frozenset()
        kept_whole = all(join.side in ("", "LEFT") for join in node.args.get("joins") or ())
        first = scope.relations[0].columns if scope.relations and kept_whole else []
        values = [value for _, value in first if value.stored and value.stored[1].required]
        if where := node.args.get("where"):
            for test in where.this.flatten() if isinstance(where.this, exp.And) else [where.this]:
                if isinstance(test, exp.Is) and test.args.get("negate") and test.expression == exp.Null():
                    values += [self.value(test.this, scope)] if isinstance(test.this, exp.Column) else []
        return frozenset(value.sql for value in values)

    def _sources(self, node: exp.Select, scope: Scope, lateral: Exports | None) -> str:
        if not (from_ := node.args.get("from_")):
            return f" FROM {lateral.name}" if lateral else ""
        passes_on = lateral if _reads_one_subquery(node) else None
        sql, relation = self._source(from_.this, Scope(scope.outer, ctes=scope.ctes), passes_on)
        sql = f"{lateral.name} CROSS JOIN {sql}" if lateral and not passes_on else sql
        scope.relations, scope.columns = [relation], list(relation.columns)
        for join in node.args.get("joins") or ():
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


def _reads_one_subquery(node: exp.Select) -> bool:
    from_ = node.args.get("from_")
    return bool(
        from_ and isinstance(from_.this, exp.Subquery) and not node.args.get("joins") and not node.args.get("where")
    )


def _as_key(value: Value) -> str:
    """A bare constant in GROUP BY would be taken for a position."""
    return value.sql if value.constant is None and value.type != "null" else "(1 = 1)"


def _renamed(relation: Relation, node: exp.Expr) -> Relation:
    """Apply `AS name(a, b)`."""
    names = [*node.alias_column_names, *(name for name, _ in relation.columns[len(node.alias_column_names) :])]
    columns = [(name, value) for name, (_, value) in zip(names, relation.columns, strict=False)]
    return replace(relation, name=node.alias or relation.name, columns=columns)
