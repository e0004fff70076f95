"""Get a Query's rows, and what its text needs, in as few statements as will do."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tieout.answer import MAX_ROWS
from tieout.errors import DataInDoubt, QueryError, QueryStopped
from tieout.semantic.compiler import compile_query
from tieout.semantic.kinds import kind_of, unnamed
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Query, TimeBucket
from tieout.semantic.results import headings
from tieout.steps import whole as wholes
from tieout.steps.cells import to_table
from tieout.steps.digest import digest
from tieout.steps.evidence import Result
from tieout.steps.periods import coverage
from tieout.steps.precision import with_quotients_rounded
from tieout.steps.shape import Shape, shape_of
from tieout.steps.shortfalls import shortfalls
from tieout.steps.whole import Row, Run, Whole, is_number
from tieout.warehouse.catalog import Catalog, SourceChanged, Unreachable
from tieout.warehouse.guard import check
from tieout.warehouse.rows import Rows

# Where few groups were expected, fetching this many is quicker than a second query to sum them up.
_GROUPS_FETCHED = 20_000
# Rows fetched past a limit, so that ties are seen without a second query.
_LOOKAHEAD = 50
# Up to this many rows, a second query to look for ties costs a few milliseconds.
_SMALL_TABLE_ROWS = 100_000
# A server's table of more rows is not scanned only to say what all of it comes to.
_HUGE_TABLE_ROWS = 1_000_000


@dataclass(frozen=True)
class _Fetched:
    rows: Rows
    whole: Whole | None = None
    beyond: list[Row] | None = None
    """The rows that come just after the limit."""


class Fetcher:
    """Serves one turn. A query that it has fetched is not fetched again."""

    def __init__(self, model: SemanticModel, catalog: Catalog, run: Run) -> None:
        self._model, self._catalog, self._run = model, catalog, run
        self._fetched: dict[str, _Fetched] = {}

    def rows(self, query: Query) -> Rows:
        return self._once(query).rows

    def result(self, query: Query) -> Result:
        model, fetched = self._model, self._once(query)
        rows, shape = fetched.rows, shape_of(query, model)
        bucket = None if shape.period is None else unnamed(query.select[shape.period])
        covered = coverage(bucket, query, model) if isinstance(bucket, TimeBucket) else None
        whole = fetched.whole or (self._rest(query, rows, shape) if rows.truncated else None)
        facts = digest(rows, shape, covered, whole)
        short = shortfalls(query, model, shape, rows.rows, facts.partial)
        facts = replace(facts, tied_beyond=self._tied_beyond(query, fetched, shape), shortfalls=short)
        table = to_table(with_quotients_rounded(query, rows, model))
        table.headings = [column.words[:1].upper() + column.words[1:] for column in shape.columns]
        table.units = [column.unit for column in shape.columns]
        return Result(query, rows, table, shape, facts)

    def _once(self, query: Query) -> _Fetched:
        key = repr(query)  # Queries that differ only in 1, 1.0 and True are equal as values.
        if key not in self._fetched:
            self._fetched[key] = self._fetch(query)
        return self._fetched[key]

    def _fetch(self, query: Query) -> _Fetched:
        most = _GROUPS_FETCHED if query.group_by else MAX_ROWS
        if query.limit and _sort_columns(query) and query.limit + _LOOKAHEAD <= most:
            rows = self._run(compile_query(replace(query, limit=query.limit + _LOOKAHEAD), self._model), most)
            sql = re.sub(r"\d+$", str(query.limit), rows.sql)
            return _Fetched(replace(rows, rows=rows.rows[: query.limit], sql=sql), beyond=rows.rows[query.limit :])
        sql = compile_query(query, self._model)
        if (query.limit is None or query.per) and wholes.likely_groups(query, self._model) > MAX_ROWS:
            shape = shape_of(query, self._model)
            # A trend, or a change among complete periods, needs every row.
            if (
                not shape.looks_back
                and shape.labels != (shape.period,)
                and (found := self._outlined(query, sql, shape))
            ):
                return found
        return _Fetched(self._run(sql, most))

    def _outlined(self, query: Query, sql: str, shape: Shape) -> _Fetched | None:
        """None if the database will not do it. A fault of the query's own then shows when that is run alone."""
        at = shape.measure
        if at is not None and kind_of(query.select[at], self._model) not in ("integer", "decimal"):
            at = None
        try:
            rows, whole = wholes.with_first_rows(sql, len(query.select), at, shape.period, self._run)
        except (QueryStopped, DataInDoubt, SourceChanged, Unreachable):
            raise
        except QueryError:
            return None
        return _Fetched(replace(rows, columns=headings(query, self._model), sql=check(sql, self._catalog).sql), whole)

    def _rest(self, query: Query, rows: Rows, shape: Shape) -> Whole | None:
        """From a further statement. To be too big to sum up within the limits is no reason to withhold the rows."""
        stored = self._catalog.tables.get(query.table)
        huge = stored is not None and stored.sampled and stored.rows > _HUGE_TABLE_ROWS
        if huge and not shape.grouped and query.where is None and query.limit is None:
            return None
        sorts = shape.grouped or query.limit is not None  # A plain listing is summed up in any order.
        sql = compile_query(query if sorts else replace(query, order=()), self._model)
        cells: list[Any] = [] if (at := shape.measure) is None else [row[at] for row in rows.rows]
        first = next((cell for cell in cells if cell is not None), 0.0)
        try:
            if at is not None and shape.grouped and (found := self._outlined(query, sql, shape)):
                return found.whole
            if at is not None and not shape.grouped and (isinstance(first, float) or is_number(first)):
                return wholes.of_listing(sql, len(rows.columns), at, self._run, floats=type(first) is float)
        except QueryStopped:
            if huge:
                return None
        with suppress(QueryStopped):
            return Whole(wholes.count_of(sql, self._run))
        return None

    def _tied_beyond(self, query: Query, fetched: _Fetched, shape: Shape) -> int:
        rows = fetched.rows.rows
        if not query.order or query.ties or query.per or not rows or len(rows) != query.limit:
            return 0
        if fetched.beyond is not None:
            columns = _sort_columns(query)
            if (tied := sum(all(row[at] == rows[-1][at] for at in columns) for row in fetched.beyond)) < _LOOKAHEAD:
                return tied
        elif shape.grouped and shape.measure is not None and self._model.entities[query.table].rows > _SMALL_TABLE_ROWS:
            last = rows[-1][shape.measure]
            if last is None or (is_number(last) and last % 1):
                return 0  # Fractional aggregates of this many rows hardly ever tie, and looking doubles the wait.
        return wholes.count_of(compile_query(replace(query, ties=True), self._model), self._run) - len(rows)


def _sort_columns(query: Query) -> list[int]:
    """Where the sort keys of a plain top N are in its result. None are given unless all are there."""
    shown, keys = [unnamed(each) for each in query.select], [unnamed(sort.by) for sort in query.order]
    plain = query.take == "first" and not query.ties and not query.per
    return [shown.index(key) for key in keys] if plain and all(key in shown for key in keys) else []
