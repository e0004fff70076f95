"""Which rows of a table a role sees: those that meet its condition, and that point to no hidden row."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import sqlglot
from sqlglot import exp

from tieout.errors import ConfigError, QueryError
from tieout.semantic.compiler import compile_query
from tieout.semantic.config.roles import RoleConfig
from tieout.semantic.model import Relationship, Rule, SemanticModel
from tieout.semantic.query import Column, Meets, Query, Value
from tieout.warehouse.limited import Limit
from tieout.warehouse.quoting import identifier

MAX_STEPS = 100
"""Each step along each way from a table to a condition is a subquery of every query on that table."""

Trail = frozenset[str]
"""The tables on the way here. Relationships that lead back to one of them are not followed."""


def names_the_user(role: RoleConfig) -> bool:
    """Whether two people with this role may see different rows."""
    return any(_for_user(condition, "a") != _for_user(condition, "b") for condition in role.rows.values())


@lru_cache(maxsize=1024)
def _for_user(condition: str, user: str) -> str:
    """
    >>> print(_for_user("owner = current_user", "O'Hara"))
    owner = 'O''Hara'
    """
    try:
        [tree] = sqlglot.parse(condition, read="duckdb")
    except (sqlglot.errors.SqlglotError, ValueError):
        return condition  # Compiling it says what is wrong.
    if tree is None or not tree.find(exp.CurrentUser):
        return condition
    named = tree.transform(lambda node: exp.Literal.string(user) if isinstance(node, exp.CurrentUser) else node)
    return named.sql("duckdb")


class RowLimits:
    def __init__(
        self,
        conditions: Mapping[str, tuple[str, str]],
        standalone: Collection[str],
        model: SemanticModel,
        user: str,
        place: str,
    ) -> None:
        """`conditions` has, for a table, its condition and where that is written."""
        self._conditions, self._standalone, self._place = conditions, standalone, place
        rules = {_rule(t): Rule(_rule(t), t, _for_user(sql, user), "") for t, (sql, _) in conditions.items()}
        self._model = replace(model, rules=rules)
        self._pointers = [
            each for each in model.relationships if each.table not in standalone and each.table != each.to_table
        ]
        for table in conditions:  # Even one on a table that does not show must be right.
            self._own(table, tuple(model.entities[table].fields)[:1])

    def limit(self, table: str, columns: tuple[str, ...]) -> Limit:
        if not self.filtered_by(table):
            return Limit(columns)
        links = self._links(table, frozenset())
        deciding = links[0].columns if links else ()
        return Limit(columns, self._select(table, columns), self._select(table, deciding))

    def filtered_by(self, table: str, trail: Trail = frozenset()) -> frozenset[str]:
        reached, pending = {table}, [table]
        while pending:
            start = pending.pop()
            ends = {each.to_table for each in self._pointers if each.table == start} - reached - trail
            reached |= ends
            pending += ends
        return frozenset(reached & self._conditions.keys())

    def gap(self, table: str) -> str | None:
        """Why the table might show rows that the role's author did not mean it to.

        An inferred relationship can vanish when the data changes, as when a key repeats. That must never widen a
        role, so one is followed only where its loss would leave the table with no limit at all, which is refused.
        """
        if not self._conditions or table in self._standalone:
            return None
        if not self.filtered_by(table):
            return (
                f"{self._place}: nothing limits the rows of {table}. Give it a condition, declare its relationship to "
                "a table that has one, or list it under `standalone` to show all of it."
            )
        steps = list(islice(self._steps(table, frozenset()), MAX_STEPS + 1))
        if len(steps) > MAX_STEPS:
            return (
                f"{self._place}: {table} reaches the conditions by over {MAX_STEPS} steps. Give it, or a table that "
                "it points to, a condition of its own, and list that table under `standalone`."
            )
        return next(filter(None, (self._undeclared(*step) for step in steps)), None)

    def _steps(self, table: str, trail: Trail) -> Iterator[tuple[str, list[Relationship]]]:
        yield table, (links := self._links(table, trail))
        for each in links:
            yield from self._steps(each.to_table, trail | {table})

    def _undeclared(self, table: str, links: list[Relationship]) -> str | None:
        inferred = [each for each in links if not each.declared]
        if inferred and len(links) + (table in self._conditions) > 1:
            lines = ", ".join(
                f"{{from: {table}.{each.columns[0]}, to: {each.to_table}.{each.to_columns[0]}}}" for each in inferred
            )
            return (
                f"{self._place}: the rows of {table} depend on a relationship that is only inferred. "
                f"Add {lines} under `relationships`, or list {table} under `standalone`."
            )
        return None

    def _links(self, table: str, trail: Trail) -> list[Relationship]:
        """By which the table points to tables whose rows are limited."""
        return [
            each
            for each in self._pointers
            if each.table == table and each.to_table not in trail and self.filtered_by(each.to_table, trail | {table})
        ]

    def _select(self, table: str, columns: tuple[str, ...], trail: Trail = frozenset()) -> str:
        if not (links := self._links(table, trail)):
            return self._own(table, columns)
        source = identifier(*self._model.entities[table].path)
        if table in self._conditions:
            needed = dict.fromkeys((*columns, *(name for each in links for name in each.columns)))
            source = f"({self._own(table, tuple(needed))})"
        alias = f"row_{len(trail)}"
        tests = [self._points_to_shown(each, alias, trail | {table}) for each in links]
        if len(links) > 1:  # An empty pointer hides nothing, but a row with only empty ones is nobody's.
            empty = [" AND ".join(f"{identifier(alias, name)} IS NULL" for name in each.columns) for each in links]
            tests = [f"({test} OR {none})" for test, none in zip(tests, empty, strict=True)]
            tests.append(f"NOT ({' AND '.join(empty)})")
        return f"SELECT {', '.join(map(identifier, columns))} FROM {source} AS {alias} WHERE {' AND '.join(tests)}"

    def _points_to_shown(self, link: Relationship, alias: str, trail: Trail) -> str:
        sides = []
        for near, far in zip(link.columns, link.to_columns, strict=True):
            kinds = {self._model.field(link.table, near).kind, self._model.field(link.to_table, far).kind}
            form = "CAST({} AS TEXT)" if len(kinds) > 1 and "text" in kinds else "{}"
            sides.append((form.format(identifier(alias, near)), form.format(identifier("shown", far))))
        shown = f"({self._select(link.to_table, link.to_columns, trail)}) AS shown"
        if len(sides) == 1:
            return f"{sides[0][0]} IN (SELECT {sides[0][1]} FROM {shown})"
        return f"EXISTS (SELECT 1 FROM {shown} WHERE {' AND '.join(map(' = '.join, sides))})"

    def _own(self, table: str, columns: tuple[str, ...]) -> str:
        select = tuple(Column(table, name) for name in columns) or (Value(1),)
        try:
            return compile_query(Query(table, select, where=Meets(_rule(table))), self._model)
        except (ConfigError, QueryError) as cause:
            raise ConfigError(f"{self._conditions[table][1]}: {cause}") from None


def _rule(table: str) -> str:
    return f"on {table}"
