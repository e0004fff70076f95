"""Values and conditions over the rows of one table, reaching other tables without repeating a row."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler.schema import Context
from tieout.semantic.compiler.tables import Joins, may_be_absent
from tieout.semantic.compiler.text import Names, Select, all_true, any_true
from tieout.semantic.compiler.writer import Writer
from tieout.semantic.joins import Path
from tieout.semantic.kinds import entity_of, field_of, rule_of

Anchors = tuple[tuple[str, Path], ...]
"""The tables that a column may be reached from, each with the path that led to it. Later ones are preferred."""


@dataclass(frozen=True, slots=True)
class Holds(q.Meets):
    """A condition in SQL that the model sets. `rule` says what it belongs to."""

    table: str
    sql: str
    via: str | None = None


class Rows(Writer):
    def __init__(self, joins: Joins, anchors: Anchors, entered: frozenset[Path] = frozenset()) -> None:
        super().__init__(joins.context, joins.select)
        self.joins = joins
        self._anchors = anchors
        self._entered = entered
        """The steps to many rows for which one row is in hand."""

    @classmethod
    def of(cls, context: Context, table: str) -> Rows:
        joins = Joins(context, Select(), Names())
        joins.start(table)
        return cls(joins, ((table, ()),))

    def known(self, expression: q.Expression) -> str | None:
        if isinstance(expression, q.Column | q.Band) and (steps := self.steps_to_many(expression)):
            hop = steps[0][-1]
            raise QueryError(f"A row of {hop.start} has many rows of {hop.end}, so no single value from them.")
        if isinstance(expression, q.Column):
            return self.joins.field(self._path(expression.table, expression.via), field_of(expression, self.model).name)
        return None

    def _path(self, table: str, via: str | None = None) -> Path:
        entity_of(table, self.model)
        found = [
            (before, path)
            for anchor, before in reversed(self._anchors)
            if (path := self.context.schema.path(anchor, table, via, self.context.through)) is not None
        ]
        if not found:
            raise QueryError(f"No relationship leads from {self._anchors[-1][0]} to {table}.")
        before, path = min(found, key=lambda each: _remoteness(each[1])) if len(found) > 1 else found[0]
        return before + path

    def steps_to_many(self, node: q.Expression | q.Filter) -> list[Path]:
        """Each way by which a node reads many rows, up to and including its first such step not yet entered."""
        steps = (next(iter(self._steps_along(path)), None) for path in self._paths_read(node))
        return list(dict.fromkeys(step for step in steps if step))

    def _steps_along(self, path: Path) -> list[Path]:
        steps = (path[:length] for length, hop in enumerate(path, 1) if hop.to_many)
        return [step for step in steps if step not in self._entered]

    def _paths_read(self, node: q.Expression | q.Filter) -> Iterable[Path]:
        if isinstance(node, q.All | q.Either):
            yield from (path for part in node.of for path in self._paths_read(part))
        elif isinstance(node, Holds):
            yield self._path(node.table, node.via)
        else:
            for each in q.walk(node, stop=(q.Query, q.Exists)):
                if isinstance(each, q.Column):
                    yield self._path(each.table, each.via)
                elif isinstance(each, q.Exists):
                    yield self._path(each.subject)
                elif isinstance(each, q.Meets):
                    yield self._path(rule_of(each, self.model).table)

    def within(self, steps: Sequence[Path]) -> Rows:
        """A subquery over the rows that these steps lead to, which can still read ours."""
        joins = Joins(self.context, Select(), self.joins.aliases, self.joins.table)
        for step in steps:
            joins.enter(step)
        return Rows(joins, self._anchors, self._entered | set(steps))

    def within_reach_of(self, values: Iterable[q.Expression]) -> Rows:
        """A subquery in which each of these has a single value."""
        paths = (path for value in values for path in self._paths_read(value))
        return self.within([step for path in paths for step in self._steps_along(path)])

    def bound_together(self, tests: Sequence[q.Filter], steps: Iterable[Path]) -> list[q.Filter]:
        """The conditions that must be met by the same rows as these steps lead to."""
        shared, reads = set(steps), {test: set(self.steps_to_many(test)) for test in tests}
        while more := {step for each in reads.values() if each & shared for step in each} - shared:
            shared |= more
        return [test for test in tests if reads[test] & shared]

    def condition(self, test: q.Filter) -> str:
        if not self.steps_to_many(test):
            return self._about_one_row(test)
        test = _negated_at_leaves(test)
        if isinstance(test, q.Either):
            return any_true([self.condition(part) for part in test.of])
        remaining, conditions = list(q.conjuncts(test)), []
        while remaining:
            steps = self.steps_to_many(remaining[0])
            together = self.bound_together(remaining, steps) or remaining[:1]
            remaining = [part for part in remaining if part not in together]
            alone = not steps or (len(together) == 1 and isinstance(together[0], q.Either))
            conditions.append(
                self.condition(together[0]) if alone else self._some_row(steps[0], q.All(tuple(together)))
            )
        return all_true(conditions)

    def _some_row(self, step: Path, test: q.Filter) -> str:
        # "In France, or with a late invoice" holds for a customer in France who has no invoices at all.
        otherwise = self._without(step, test)
        return any_true([self.within([step])._any_meets(test), *([self.condition(otherwise)] if otherwise else [])])

    def _without(self, step: Path, test: q.Filter) -> q.Filter | None:
        """What is left of a condition when a step leads to no rows; None if it cannot hold."""
        if not isinstance(test, q.All | q.Either):
            return None if step in self.steps_to_many(test) else test
        parts = tuple(left for part in test.of if (left := self._without(step, part)) is not None)
        if isinstance(test, q.All):
            return q.All(parts) if len(parts) == len(test.of) else None
        return q.Either(parts) if parts else None

    def _any_meets(self, test: q.Filter | None) -> str:
        self.select.where += (f"{inner} = {outer}" for inner, outer in self.joins.links)
        if test is not None:
            self.keep(self.condition(test))
        return f"EXISTS ({self.select.body()})"

    def _about_one_row(self, test: q.Filter) -> str:
        match test:
            case Holds():
                return self._defined(test)
            case q.Meets():
                rule = rule_of(test, self.model)
                return self._defined(Holds(f"rule {rule.name}", rule.table, rule.where))
            case q.Exists():
                return self._exists(test)
            case q.Not(q.Exists() as exists) if exists.subject != exists.table:
                return f"NOT {self._exists(exists)}"
        return super().condition(test)

    def _defined(self, test: Holds) -> str:
        path = self._path(test.table, test.via)
        template = self.context.schema.definitions.template(test.table, test.sql, test.rule)
        sql = self.joins.expand(template, path)
        sql = f"({sql})" if template.has_or else str(sql)
        return sql if template.keeps_missing else all_true([*self._present(path), sql])

    def _present(self, path: Path) -> list[str]:
        return [f"{self.joins.table(path).column(path[-1].pairs[0][1])} IS NOT NULL"] if may_be_absent(path) else []

    def _exists(self, test: q.Exists) -> str:
        subject = self._path(test.subject)
        entity_of(test.table, self.model)
        path = self.context.schema.path(test.subject, test.table, test.via, self.context.through, to_reports=True)
        if path is None:
            raise QueryError(f"No relationship leads from {test.subject} to {test.table}.")
        steps = [path[:length] for length in range(1, len(path) + 1)]
        joins = Joins(self.context, Select(), self.joins.aliases, lambda more: self.joins.table(subject + more))
        for step in steps:
            joins.enter(step)
        inner = Rows(joins, ((test.subject, ()), *((step[-1].end, step) for step in steps)), frozenset(steps))
        if steps:
            return inner._any_meets(test.where)
        return all_true([*self._present(subject), *map(inner.condition, [test.where] if test.where else [])])


def _remoteness(path: Path) -> tuple[int, int]:
    """A row already in hand is nearest, then any row that one points to, then the shortest way to many rows."""
    to_many = sum(hop.to_many for hop in path)
    return to_many, len(path) if to_many else bool(path)


def _negated_at_leaves(test: q.Filter) -> q.Filter:
    match test:
        case q.All(parts) | q.Either(parts):
            return type(test)(tuple(map(_negated_at_leaves, parts)))
        case q.Not(q.Not(of)):
            return _negated_at_leaves(of)
        case q.Not(q.All(parts)):
            return _negated_at_leaves(q.Either(tuple(map(q.Not, parts))))
        case q.Not(q.Either(parts)):
            return _negated_at_leaves(q.All(tuple(map(q.Not, parts))))
    return test
