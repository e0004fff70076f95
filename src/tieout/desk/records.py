"""The stored rows behind one row of a result. They are shown only once they are seen to give its figure."""

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from threading import Event
from typing import Any

from pydantic import BaseModel

from tieout.answer import MAX_ROWS, Answer, Cell, Table
from tieout.answering.context import load_context
from tieout.answering.knowledge import Snapshot
from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.kinds import field_of, is_grouped, metric_of, totals_in, unnamed
from tieout.semantic.model import Rule, SemanticModel
from tieout.semantic.results import headings
from tieout.steps.cells import to_table
from tieout.steps.precision import with_quotients_rounded
from tieout.steps.shape import shape_of
from tieout.store import NotFound
from tieout.store.threads import Kept
from tieout.warehouse.rows import Rows

_ROWS_SEARCHED = 20 * MAX_ROWS


class Records(BaseModel):
    table: Table | None = None
    source: str | None = None
    """The name of the table that they are rows of."""
    count: int | None = None
    """How many there are; the table holds up to 1,000."""
    reason: str | None = None
    """Why there is no table."""


class _CannotTell(Exception):
    """The message says why."""


def table_of(answer: Answer, position: int) -> Table:
    if not 0 <= position < len(answer.tables):
        raise NotFound(f"That answer has no table {position}. Tables count from 0.")
    return answer.tables[position]


def behind(
    kept: Kept, position: int, row: int, column: int | None, snapshot: Snapshot, ran: list[str], cancel: Event | None
) -> Records:
    """`column` chooses among several measures. The SQL that runs is added to `ran`."""
    table = table_of(kept.answer, position)
    if not 0 <= row < len(table.rows) or not 0 <= (column or 0) < len(table.columns):
        raise NotFound("That table has no such row or column. Both count from 0.")
    query = load_context(kept.context, snapshot.model).query
    if query is None or list(headings(query, snapshot.model)) != table.columns:
        return Records(reason="This table is not the plain result of one query, so its rows cannot be traced.")
    try:
        return _Tracer(query, snapshot, ran, cancel).trace(table, row, column)
    except (_CannotTell, QueryError) as cause:
        return Records(reason=str(cause))


class _Tracer:
    def __init__(self, query: q.Query, snapshot: Snapshot, ran: list[str], cancel: Event | None) -> None:
        self._query, self._snapshot, self._ran, self._cancel = query, snapshot, ran, cancel
        self._model: SemanticModel = snapshot.model

    def trace(self, table: Table, row: int, column: int | None) -> Records:
        query, total = self._query, self._total(column)
        source = query.table if total is None else self._table_of(total)
        groups = tuple(map(unnamed, self._groups()))
        found = self._find(table, row, (*groups, total) if total else groups)
        group = [
            q.Missing(of) if value is None else _equal(of, value) for of, value in zip(groups, found, strict=False)
        ]
        where = q.all_of(query.where, *group, *self._limits(groups, total))
        stored = [each for each in self._model.entities[source].fields.values() if each.sql is None]
        used = [each for each in q.walk((total, groups), stop=q.Query) if isinstance(each, q.Column)]
        shown = dict.fromkeys(
            [*(q.Column(source, each.name) for each in stored), *(c for c in used if c.table == source)]
        )
        listing = q.Query(source, tuple(shown), where, through=query.through)
        checks = tuple(dict.fromkeys(filter(None, (q.Aggregate("count", source), total))))
        [figures] = self._run(replace(listing, select=checks)).rows
        if not (_same(figures[-1], found[-1]) if total else figures[0]):
            raise _CannotTell("The rows behind this figure cannot be told apart from the rest.")
        return Records(table=to_table(self._run(listing)), source=source, count=figures[0])

    def _total(self, column: int | None) -> q.Aggregate | q.Metric | None:
        """The aggregate at the bottom of the chosen measure: the sum under a share, a change or an average of sums."""
        query = self._query
        main = shape_of(query, self._model).measure
        places = [query.select[at] for at in (column, main) if at is not None]
        for total in totals_in((*places, query.select, query.order, query.having)):
            while isinstance(total, q.Rollup) and (inner := totals_in(total.of)):
                total = inner[0]
            if not isinstance(total, q.Rollup):
                return total
        return None

    def _table_of(self, total: q.Aggregate | q.Metric) -> str:
        return total.table if isinstance(total, q.Aggregate) else metric_of(total, self._model).table

    def _groups(self) -> tuple[q.Expression, ...]:
        """The values that tell this row from the others."""
        query = self._query
        if is_grouped(query):
            return query.group_by
        key = self._model.entities[query.table].key
        return query.select if query.distinct or not key else tuple(q.Column(query.table, name) for name in key)

    def _find(self, table: Table, row: int, wanted: tuple[q.Expression, ...]) -> tuple[Any, ...]:
        """Run the query again with these values beside its own, and give them for the row that was shown."""
        query, width = self._query, len(self._query.select)
        select = [*map(unnamed, query.select)]
        extra = [each for each in dict.fromkeys(wanted) if each not in select]
        rows = self._run(replace(query, select=(*query.select, *extra)), _ROWS_SEARCHED)
        shown, alike = table.rows[row], list[tuple[Any, ...]]()
        for start in range(0, len(rows.rows), MAX_ROWS):
            part = rows.rows[start : start + MAX_ROWS]
            own = replace(rows, columns=rows.columns[:width], rows=[each[:width] for each in part])
            cells = to_table(with_quotients_rounded(query, own, self._model)).rows
            alike += (exact for exact, seen in zip(part, cells, strict=True) if all(map(_same, seen, shown)))
        earlier = table.rows[:row].count(shown)
        if len(alike) <= earlier:
            raise _CannotTell("The data no longer gives this row. Ask again to see it as it is now.")
        return tuple(alike[earlier][[*select, *extra].index(each)] for each in wanted)

    def _limits(
        self, groups: tuple[q.Expression, ...], total: q.Aggregate | q.Metric | None
    ) -> Iterator[q.Filter | None]:
        """The conditions that the measure and the grouping bring with them."""
        yield total.where if total else None
        written = [(self._table_of(total), metric_of(total, self._model).where)] if isinstance(total, q.Metric) else []
        columns = (each for each in q.walk(groups, stop=(q.Query, q.Exists)) if isinstance(each, q.Column))
        written += [(each.table, field_of(each, self._model).applies_to) for each in columns if self._query.group_by]
        for number, (table, sql) in enumerate(written):
            if sql:
                rule = Rule(f"?{number}", table, sql, "counted")
                self._model = replace(self._model, rules={**self._model.rules, rule.name: rule})
                yield q.Meets(rule.name)

    def _run(self, query: q.Query, max_rows: int = MAX_ROWS) -> Rows:
        self._ran.append(compile_query(query, self._model))
        return self._snapshot.warehouse.run(
            self._ran[-1], self._snapshot.principal, max_rows=max_rows, cancel=self._cancel
        )


def _equal(of: q.Expression, value: Any) -> q.Filter:
    if isinstance(value, Decimal):
        value = int(value) if value == value.to_integral_value() else float(value)
    return q.Compare("=", of, q.Value(value if isinstance(value, q.Constant) else str(value)))


def _same(one: Cell | Decimal, other: Cell | Decimal) -> bool:
    """Floating-point sums depend on the order in which they were added."""
    if (
        isinstance(one, float | Decimal | int)
        and isinstance(other, float | Decimal | int)
        and float in (type(one), type(other))
    ):
        return math.isclose(one, other, rel_tol=1e-11, abs_tol=1e-9)
    return one == other
