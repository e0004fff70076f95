"""A checked query in the server's SQL: its columns, groups, order and limit."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from tieout.warehouse.guard.names import fold
from tieout.warehouse.translation.scope import Named, Scope, named
from tieout.warehouse.translation.tables import Exports, Select, reads_one_subquery
from tieout.warehouse.translation.totals import Totals
from tieout.warehouse.translation.values import Value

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


class Queries(Totals):
    def statement(self, tree: exp.Expr, max_rows: int | None) -> str:
        select = self._query(tree, Scope())
        if max_rows is not None and (select.limit is None or select.limit > max_rows):
            select = replace(select, limit=max_rows)
        return f"WITH {', '.join(self._steps)} " * bool(self._steps) + self._written(select)

    def subquery(self, node: exp.Expr, scope: Scope, *, beside: Value | None = None) -> Value:
        if beside is None and (total := self._as_join(node, scope)):
            return total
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
                raise self.unknown(node)
        select = replace(
            select, limit=self._count(node.args.get("limit")), offset=self._count(node.args.get("offset")) or 0
        )
        if lateral and (select.limit is not None or select.offset):
            raise self.dialect.refusal("LIMIT in a lateral join")
        return select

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
        group, joins = node.args.get("group"), None if lateral else list[str]()
        columns, plain = self._columns(node, replace(scope, joins=None if group else joins))
        where = self._clause(node, "where", replace(scope, filtering=True, joins=joins))
        body += "".join(joins or ()) + f" WHERE {where}" * bool(where)
        scope.groups = [] if group or scope.totals else None
        keys = self._keys(group, plain, columns, scope) if group else []
        select = self._sorted(node, Select(columns, body, present=self._present(node, scope)), scope)
        if lateral:
            if node.find(exp.Window) or (scope.totals and not keys):
                raise self.dialect.refusal("This total in a lateral join", "Use a subquery as a value.")
            carried = scope.relations[0].carried if reads_one_subquery(node) else [*lateral.values.values()]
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
        elif not select.order and scope.groups is None and not node.args.get("distinct"):
            select = replace(select, order=scope.order)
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


def _as_key(value: Value) -> str:
    """A bare constant in GROUP BY would be taken for a position."""
    return value.sql if value.constant is None and value.type != "null" else "(1 = 1)"
