"""Find which columns of a result may show what a sensitive column holds."""

from collections.abc import Callable

from sqlglot import exp

from tieout.answer import Table
from tieout.errors import QueryError
from tieout.semantic.model import SemanticModel
from tieout.semantic.privacy import is_sensitive
from tieout.steps.vetting.statement import Source, Statement, aliased, called, enclosing
from tieout.warehouse.catalog import Catalog
from tieout.warehouse.guard import check
from tieout.warehouse.guard.syntax import parse_query

_MAX_DEPTH = 30
_ONLY_PASS_ON = (exp.Column, exp.Connector, exp.Not, exp.Paren, exp.Exists)
_SET_ROWS = (exp.Unnest, exp.Limit, exp.Offset)
_MAKE_ROWS = ("range", "generate_series", "unnest", "json_each")


class Sensitivity:
    def __init__(self, model: SemanticModel, catalog: Catalog) -> None:
        self._model, self._catalog = model, catalog
        fields = [field for entity in model.entities.values() for field in entity.fields.values()]
        self._fields = [field for field in fields if is_sensitive(field)]
        self._names = {field.name.lower() for field in self._fields}
        self.exists = bool(self._fields)
        self.has_numbers = any(field.kind != "text" for field in self._fields)
        self._derived = {field.name.lower() for field in self._fields if field.sql}

    def reads(self, sql: str) -> bool:
        """Whether the SQL may read a sensitive column at all."""
        if not self._names or any(name in sql.lower() for name in self._derived):
            return bool(self._names)
        try:
            return any(column.lower() in self._names for _, column in check(sql, self._catalog).columns)
        except QueryError:
            return self.is_named_in(sql)

    def is_named_in(self, text: str) -> bool:
        return any(name in text.lower() for each in self._fields for name in (each.name.lower(), each.words))

    def columns(self, table: Table) -> set[int]:
        """A column is left out only when it is shown to come from no sensitive one."""
        if not self.reads(table.sql):
            return set()
        statement = Statement(parse_query(table.sql), self._model)
        outputs = enumerate(table.columns)
        return {at for at, name in outputs if not self._output(statement, statement.tree, at, name, table.columns)}

    def is_probed(self, sql: str, is_given: Callable[[str], bool]) -> bool:
        """Whether a sensitive value meets something of the model's choosing, so that any cell may tell it, and so may
        the number of rows.

        `is_given` tells a constant that the model was handed from one that it chose.
        """
        if not self.reads(sql):
            return False
        statement = Statement(parse_query(sql), self._model)

        def is_harmless(leaf: exp.Expr) -> bool:
            if isinstance(leaf, exp.Literal):
                return not leaf.name or called(leaf.parent) == "round" or is_given(leaf.name.strip("%_"))
            return bool((origin := statement.origin(leaf)) and is_sensitive(origin[1]))

        for node in statement.tree.find_all(exp.Condition, *_SET_ROWS):
            leaves = list(node.find_all(exp.Column, exp.Literal, exp.Columns, exp.PositionalColumn))
            if isinstance(node, _ONLY_PASS_ON) or all(self._is_clear(statement, each) for each in leaves):
                continue
            if isinstance(node, _SET_ROWS) or called(node) in _MAKE_ROWS or not all(map(is_harmless, leaves)):
                return True
            if isinstance(node, exp.Predicate) and any(map(_counts_rows, node.walk())):
                return True
        return any(self._joins_on_one(statement, join) for join in statement.tree.find_all(exp.Join))

    def _joins_on_one(self, statement: Statement, join: exp.Join) -> bool:
        shared = [exp.column(each.name) for each in join.args.get("using") or ()]
        for column in shared:
            column.parent = join
        return join.method == "NATURAL" or not all(self._is_clear(statement, each) for each in shared)

    def _output(self, statement: Statement, query: exp.Expr, at: int, name: str, names: list[str]) -> bool:
        query = query.unnest()
        if isinstance(query, exp.SetOperation):
            branches = (query.this, query.expression)
            plain = not query.is_star and not query.args.get("by_name")
            return plain and all(self._output(statement, each, at, name, names) for each in branches)
        if not isinstance(query, exp.Select):
            return False
        if not query.is_star:
            return len(query.expressions) == len(names) and self._is_clear(statement, query.expressions[at])
        whole = Source("", query, id(query), query=query)
        return names.count(name) == 1 and self._is_clear(statement, statement.behind(whole, name))

    def _is_clear(self, statement: Statement, node: exp.Expr | None, depth: int = 0) -> bool:
        if node is None or depth > _MAX_DEPTH:
            return False
        for each in node.walk(prune=lambda inner: called(inner) == "count"):
            if isinstance(each, exp.Star | exp.Columns | exp.PositionalColumn) or called(each) == "columns":
                return False
            if isinstance(each, exp.Column) and not self._column_is_clear(statement, each, depth + 1):
                return False
        return True

    def _column_is_clear(self, statement: Statement, column: exp.Column, depth: int) -> bool:
        if column.name.lower() in self._derived:
            return False
        if not (holders := statement.holders(column)):
            select = next(enclosing(column), None)
            return select is not None and self._is_clear(statement, aliased(select, column), depth)
        return all(
            not is_sensitive(field)
            if (field := source.field(column.name))
            else self._is_clear(statement, statement.behind(source, column.name), depth)
            for source in holders
        )


def _counts_rows(node: exp.Expr) -> bool:
    return isinstance(node, exp.Window) or called(node) == "count"
