"""A parsed query whose names can be traced to the semantic model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from tieout.errors import QueryError
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.warehouse.guard import dialect

SUMS = frozenset({"sum", "fsum", "avg", "mean", "median", "stddev", "stddev_samp", "stddev_pop", "variance"})
SUMS |= {"var_samp", "var_pop", "quantile_cont", "quantile_disc", "quantile", "corr"}
"""Aggregates whose value changes when a row is repeated."""
AGGREGATES = SUMS | {"count", "count_if", "min", "max", "any_value", "arg_min", "arg_max", "string_agg", "list"}
_MAX_DEPTH = 20


class Flawed(QueryError):
    """The SQL would run and mislead, or cannot run. The message says how to put it right."""


@dataclass(frozen=True)
class Source:
    """An item of a FROM clause: a table of the model, a subquery, or something whose columns are unknown."""

    alias: str
    """In lower case."""
    node: exp.Expr = field(compare=False)
    identity: int
    entity: Entity | None = field(default=None, compare=False)
    query: exp.Expr | None = field(default=None, compare=False)

    @property
    def join(self) -> exp.Join | None:
        return self.node.parent if isinstance(self.node.parent, exp.Join) else None

    @property
    def select(self) -> exp.Select | None:
        """Its query, where that is one SELECT whose columns keep their names."""
        renamed = any(each and each.alias_column_names for each in (self.node, self.query and self.query.parent))
        return self.query if isinstance(self.query, exp.Select) and not renamed else None

    def field(self, name: str) -> Field | None:
        fields = self.entity.fields if self.entity else {}
        return fields.get(name) or next((each for each in fields.values() if each.name.lower() == name.lower()), None)


@dataclass
class Statement:
    tree: exp.Expr
    model: SemanticModel
    values: Callable[[str, str], Sequence[str]] = lambda table, column: ()
    has_rows: "Callable[[Statement], bool]" = lambda probe: True
    mended: list[str] = field(default_factory=list)
    """A sentence for each change that a reader would want to know of."""

    def selects(self) -> list[exp.Select]:
        return list(self.tree.find_all(exp.Select))

    def columns(self) -> list[exp.Column]:
        return [each for each in self.tree.find_all(exp.Column) if not each.is_star]

    def entity(self, table: exp.Table) -> Entity | None:
        name = ".".join(part.name for part in table.parts).lower()
        return next((each for each in self.model.entities.values() if each.name.lower() == name), None)

    def sources(self, select: exp.Select) -> list[Source]:
        clauses = (select.args.get("from_"), *(select.args.get("joins") or ()))
        return [self._source(clause.this) for clause in clauses if clause]

    def all_sources(self) -> list[Source]:
        return [source for select in self.selects() for source in self.sources(select)]

    def holders(self, column: exp.Column) -> list[Source]:
        """The sources of the nearest SELECT that offer this column, or may."""
        for select in enclosing(column):
            named = [each for each in self.sources(select) if column.table.lower() in ("", each.alias)]
            offers = [(each, self.offers(each, column.name)) for each in named]
            found = [each for each, offer in offers if offer] or [each for each, offer in offers if offer is None]
            if found or (named and column.table) or (not column.table and aliased(select, column)):
                return found
        return []

    def offers(self, source: Source, name: str, depth: int = 0) -> bool | None:
        """None when that cannot be known."""
        if source.entity:
            return source.field(name) is not None
        if (select := source.select) is None or depth > _MAX_DEPTH:
            return None
        if self.behind(source, name, depth) is not None:
            return True
        return None if any(not each.alias_or_name or each.is_star for each in select.expressions) else False

    def behind(self, source: Source, name: str, depth: int = 0) -> exp.Expr | None:
        """The expression that a subquery's column stands for."""
        if (select := source.select) is None:
            return None
        for each in select.expressions:
            if each.alias_or_name.lower() == name.lower():
                return each.unalias()  # type: ignore[no-any-return]
        for star in (each for each in select.expressions if is_plain_star(each)):
            for inner in self.sources(select):
                if star.text("table").lower() in ("", inner.alias) and self.offers(inner, name, depth + 1):
                    column = exp.column(name, inner.alias)
                    column.parent = select
                    return column
        return None

    def origin(self, node: exp.Expr | None) -> tuple[Entity, Field] | None:
        """The field that a column is, through any subqueries that pass it on."""
        for _ in range(_MAX_DEPTH):
            if not isinstance(node, exp.Column) or not (holders := self.holders(node)):
                break
            if (entity := holders[0].entity) and (found := holders[0].field(node.name)):
                return entity, found
            node = self.behind(holders[0], node.name)
        return None

    def _source(self, node: exp.Expr) -> Source:
        alias, plain = node.alias_or_name.lower(), not node.args.get("pivots")
        if plain and isinstance(node, exp.Subquery):
            return Source(alias, node, id(node), query=node.unnest())
        if plain and isinstance(node, exp.Table):
            if defined := common_table(node):
                recursive = any(each is defined for each in ancestors(node))
                return Source(alias, node, id(node), query=None if recursive else defined.this)
            return Source(alias, node, id(node), None if node.alias_column_names else self.entity(node))
        return Source(alias, node, id(node))


def ancestors(node: exp.Expr) -> Iterator[exp.Expr]:
    while node.parent is not None:
        node = node.parent
        yield node


def enclosing(node: exp.Expr) -> Iterator[exp.Select]:
    """The SELECTs whose tables a node can name, nearest first."""
    for above in ancestors(node):
        if isinstance(above, exp.CTE):
            return
        if isinstance(above, exp.Select):
            yield above


def common_table(table: exp.Table) -> exp.CTE | None:
    """The step of a WITH clause that a table's name refers to."""
    path = [table, *ancestors(table)]
    for above in path if not table.db else ():
        clause = above.args.get("with_")
        for step in clause.expressions if clause else ():
            inside = any(each is step for each in path)
            if step.alias.lower() == table.name.lower() and (clause.args.get("recursive") or not inside):  # type: ignore[union-attr]
                return step  # type: ignore[no-any-return]
            if inside:
                break
    return None


def aliased(select: exp.Select, column: exp.Column) -> exp.Expr | None:
    """What the SELECT gives this name to, outside the column's own expression."""
    named = (each for each in select.expressions if each.alias.lower() == column.name.lower())
    return next((each.this for each in named if not any(above is each for above in ancestors(column))), None)


def is_plain_star(node: exp.Expr) -> bool:
    star = node.this if isinstance(node, exp.Column) else node
    return isinstance(star, exp.Star) and not any(star.args.values())


def own(select: exp.Expr, kind: type[exp.Expr]) -> list[exp.Expr]:
    """The nodes of a kind that are not inside a subquery."""
    nodes = select.walk(prune=lambda node: node is not select and isinstance(node, exp.Query | exp.With))
    return [node for node in nodes if isinstance(node, kind)]


def called(node: exp.Expr | None) -> str:
    """A function call's name, in lower case."""
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    if isinstance(condition, exp.Where | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return [*conjuncts(condition.this), *conjuncts(condition.expression)]
    return [] if condition is None else [condition]


def grouping(select: exp.Select) -> list[exp.Expr]:
    """What a SELECT groups by, with positions, aliases and ALL worked out."""
    if not (group := select.args.get("group")):
        return []
    selected = [each.unalias() for each in select.expressions]
    if group.args.get("all"):
        return [each for each in selected if not aggregates(each)]
    found = []
    for each in group.expressions:
        if each.is_int and 0 < each.to_py() <= len(selected):
            each = selected[each.to_py() - 1]
        elif isinstance(each, exp.Column) and not each.table:
            each = aliased(select, each) or each
        if not isinstance(each, exp.Rollup | exp.Cube | exp.GroupingSets):
            found.append(each)
    return found


def aggregates(node: exp.Expr) -> list[exp.Expr]:
    return [call for call in own(node, exp.Anonymous) if called(call) in AGGREGATES]


def written(node: exp.Expr) -> str:
    return dialect.generate(node.copy(), pretty=False)
