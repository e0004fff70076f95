"""Parse the SQL of derived fields, metrics and rules into templates whose names are all resolved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

import sqlglot
from sqlglot import exp

from tieout.errors import ConfigError
from tieout.semantic.compiler.template import Filtered, Read, Slot, Source, Template
from tieout.semantic.compiler.text import literal
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import Entity, SemanticModel
from tieout.warehouse.guard.closest import did_you_mean

Use = Literal["row", "total", "filtered total"]
Trail = tuple[tuple[str, str], ...]
"""The derived fields being expanded, outermost first."""

_MARK = "\0"
_ATOMS = (exp.Column, exp.Literal, exp.Boolean, exp.Paren, exp.Subquery, exp.Filter, exp.Func)
_KEEP_MISSING = (
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Paren, exp.Round, exp.Abs, exp.Cast, exp.DataType),
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between, exp.And, exp.Or, exp.Not),
    *(exp.Column, exp.Identifier, exp.Literal),
)


class Definitions:
    def __init__(self, model: SemanticModel, graph: JoinGraph) -> None:
        self.model = model
        self.graph = graph
        self._templates: dict[tuple[str, str, Use], Template] = {}

    def field(self, table: str, name: str, trail: Trail = ()) -> Template | None:
        """None for a stored column."""
        sql = self.model.field(table, name).sql
        if sql is None:
            return None
        if (table, name) in trail:
            loop = " → ".join(".".join(each) for each in (*trail[trail.index((table, name)) :], (table, name)))
            raise ConfigError(f"The field {table}.{name} is defined in terms of itself: {loop}.")
        return self.template(table, sql, f"field {table}.{name}", trail=(*trail, (table, name)))

    def template(self, table: str, sql: str, owner: str, use: Use = "row", trail: Trail = ()) -> Template:
        """`owner` says what is being defined, for error messages."""
        key = (table, sql, use)
        if key not in self._templates:
            if table not in self.model.entities:
                raise ConfigError(f'The {owner} is on "{table}", which is not a table.')
            self._templates[key] = _Resolver(self, self.model.entities[table], owner, trail).resolve(sql, use)
        return self._templates[key]


def _parse(sql: str, owner: str) -> exp.Expr:
    try:
        trees = [tree for tree in sqlglot.parse(sql, read="duckdb") if tree is not None]
    except sqlglot.errors.SqlglotError as error:
        details = getattr(error, "errors", None)
        near = f' near "{details[0]["highlight"]}"' if details else ""
        raise ConfigError(f"The {owner} is not valid SQL{near}: {sql}") from error
    if len(trees) == 1 and _MARK not in sql:
        if isinstance(trees[0], exp.Select | exp.SetOperation):
            return trees[0].subquery()
        if isinstance(trees[0], exp.Condition | exp.Subquery | exp.Filter | exp.Interval):
            return trees[0]
    raise ConfigError(f"The {owner} must be one SQL expression: {sql}")


def _matching(name: str, names: Iterable[str]) -> str | None:
    return next((each for each in names if each.lower() == name.lower()), None)


def _starts_a_window(as_of: exp.Column) -> bool:
    return isinstance(as_of.parent, exp.Sub) and isinstance(as_of.parent.expression, exp.Literal | exp.Interval)


def _enclosing_selects(node: exp.Expr) -> Iterator[exp.Select]:
    select = node.find_ancestor(exp.Select)
    while select is not None:
        yield select
        select = select.find_ancestor(exp.Select)


def _sources(select: exp.Select) -> list[exp.Expr]:
    clauses = (select.args.get("from_"), *(select.args.get("joins") or ()))
    return [clause.this for clause in clauses if clause is not None]


class _Resolver:
    """Turns one definition into a template."""

    def __init__(self, definitions: Definitions, entity: Entity, owner: str, trail: Trail) -> None:
        self.definitions = definitions
        self.entities = definitions.model.entities
        self.entity = entity
        self.owner = owner
        self.trail = trail
        self.slots: list[Slot] = []
        self.sources: dict[int, Source] = {}
        """By the identity of the table's node."""
        self.made: dict[str, list[str]] = {}
        """The columns of the definition's own common table expressions."""

    def resolve(self, sql: str, use: Use) -> Template:
        tree = _parse(sql, self.owner)
        root = exp.Paren(this=tree)
        self.made = {
            cte.alias.lower(): cte.alias_column_names or cte.this.named_selects for cte in root.find_all(exp.CTE)
        }
        tables = [table for table in root.find_all(exp.Table) if table.db or table.name.lower() not in self.made]
        self.sources = {id(table): self._source(number, table) for number, table in enumerate(tables)}
        totals = [call for call in root.find_all(exp.AggFunc) if not call.find_ancestor(exp.Select, exp.Window)]
        self._check_totals(root, totals, use)
        resolved = [(column, self._column(column)) for column in root.find_all(exp.Column)]
        reads = [slot for _, slot in resolved if isinstance(slot, Read)]
        inner = [(read, self.definitions.field(read.table, read.name, self.trail)) for read in reads]
        derived = [template for read, template in inner if template and read.is_own]
        plain = all(isinstance(node, _KEEP_MISSING) for node in root.walk())
        has_subquery = root.find(exp.Select) is not None
        looks_back = any(isinstance(slot, exp.Var) and _starts_a_window(column) for column, slot in resolved)
        for column, slot in resolved:
            if slot is not None:
                column.replace(self._mark(slot) if isinstance(slot, Read) else slot)
        for table in tables:
            table.replace(exp.Table(this=self._mark(self.sources[id(table)]), joins=table.args.get("joins")))
        for call in totals if use == "filtered total" else ():
            self._filter(call)
        pieces = root.this.sql("duckdb", comments=False).split(_MARK)
        return Template(
            parts=tuple(self.slots[int(piece)] if place % 2 else piece for place, piece in enumerate(pieces) if piece),
            compound=not isinstance(tree, _ATOMS) or isinstance(tree, exp.Binary | exp.Predicate),
            has_or=isinstance(tree, exp.Or | exp.Xor),
            has_subquery=has_subquery,
            joins=any(read.path for read in reads) or any(template.joins for template in derived),
            keeps_missing=plain and any(read.is_own for read in reads) and all(each.keeps_missing for each in derived),
            counts=isinstance(tree.this if isinstance(tree, exp.Filter) else tree, exp.Count),
            looks_back=looks_back,
        )

    def _check_totals(self, root: exp.Expr, totals: list[exp.AggFunc], use: Use) -> None:
        if any(not window.find_ancestor(exp.Select) for window in root.find_all(exp.Window)):
            raise ConfigError(f"The {self.owner} uses a window function. Write it as a subquery.")
        if use == "row" and totals:
            raise ConfigError(
                f"The {self.owner} aggregates with {totals[0].sql('duckdb')}, but is about one row. "
                "Make it a metric, or put the aggregate in a subquery."
            )
        if use == "row":
            return
        if not totals:
            raise ConfigError(f"The {self.owner} needs an aggregate, such as sum(...) or count(*).")
        for column in root.find_all(exp.Column):
            inside = column.find_ancestor(exp.AggFunc, exp.Filter, exp.WithinGroup, exp.Select)
            if not inside and isinstance(self._column(column), Read):
                raise ConfigError(f'The {self.owner} uses "{column.name}" outside an aggregate such as sum(...).')

    def _mark(self, slot: Slot) -> exp.Var:
        self.slots.append(slot)
        return exp.Var(this=f"{_MARK}{len(self.slots) - 1}{_MARK}")

    def _filter(self, call: exp.Expr) -> None:
        while isinstance(call.parent, exp.WithinGroup | exp.IgnoreNulls):
            call = call.parent
        condition = self._mark(Filtered())
        if isinstance(call.parent, exp.Filter):
            where = call.parent.expression
            where.set("this", exp.And(this=exp.Paren(this=where.this), expression=condition))
        else:
            filtered = exp.Filter(expression=exp.Where(this=condition))
            call.replace(filtered)
            filtered.set("this", call)

    def _source(self, number: int, table: exp.Table) -> Source:
        written = ".".join(part.name for part in table.parts)
        name = _matching(written, self.entities)
        if name is None:
            raise ConfigError(
                f'The {self.owner} reads "{written}", which is not a table.{did_you_mean(written, self.entities)}'
            )
        select = table.find_ancestor(exp.Select)
        joins = (select.args.get("joins") if select else None) or ()
        shared = (
            _matching(key.name, self.entities[name].fields) for join in joins for key in join.args.get("using") or ()
        )
        return Source(number, name, table.alias_or_name, tuple(key for key in shared if key))

    def _column(self, column: exp.Column) -> Read | exp.Expr | None:
        """What to put in a name's place; None leaves it for the database to resolve."""
        for select in _enclosing_selects(column):
            found = [source for source in _sources(select) if self._offers(source, column)]
            if len(found) > 1 and not any(join.args.get("using") for join in select.args["joins"]):
                raise ConfigError(f'In the {self.owner}, "{column.name}" could be from several tables. Say which.')
            if found:
                source = self.sources.get(id(found[0]))
                if source is None:
                    return None
                return Read(source.table, self._field(source.table, column.name), source=source.number)
            if not column.table and _matching(column.name, (each.alias for each in select.expressions)):
                return None
        if not column.table and column.name.lower() == "as_of" and not _matching("as_of", self.entity.fields):
            return exp.Var(this=literal(self.definitions.model.as_of))
        return self._own(column)

    def _offers(self, source: exp.Expr, column: exp.Column) -> bool:
        if column.table:
            return column.table.lower() == source.alias_or_name.lower()
        names: Iterable[str]
        if id(source) in self.sources:
            names = self.entities[self.sources[id(source)].table].fields
        elif isinstance(source, exp.Subquery):
            names = source.alias_column_names or source.named_selects
        else:
            names = source.alias_column_names or self.made.get(source.name.lower(), ())
        return _matching(column.name, names) is not None

    def _own(self, column: exp.Column) -> Read:
        written = ".".join(part.name for part in column.parts[:-1])
        if written.lower() in ("", self.entity.name.lower(), self.entity.path[-1].lower()):
            return Read(self.entity.name, self._field(self.entity.name, column.name))
        table = _matching(written, self.entities)
        if table is None:
            raise ConfigError(
                f'The {self.owner} names "{written}", which is not a table.{did_you_mean(written, self.entities)}'
            )
        path = self.definitions.graph.path(self.entity.name, table)
        if path is None or any(hop.to_many for hop in path):
            raise ConfigError(
                f"The {self.owner} names {table}.{column.name}, but a row of {self.entity.name} does not point to "
                f"one row of {table}. Use a subquery, or declare the relationship."
            )
        return Read(table, self._field(table, column.name), path=path)

    def _field(self, table: str, written: str) -> str:
        fields = self.entities[table].fields
        name = written if written in fields else _matching(written, fields)
        if name is None:
            raise ConfigError(
                f'The {self.owner} uses "{written}", but {table} has no such column.{did_you_mean(written, fields)}'
            )
        return name
