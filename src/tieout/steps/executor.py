"""Run steps for one principal, and report each as events."""

import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, assert_never, overload

from tieout.access import Principal
from tieout.answer import MAX_ROWS, Citation, Table
from tieout.documents import Findings, Library
from tieout.errors import QueryStopped
from tieout.events import Emit, Tool
from tieout.semantic.compiler import compile_query
from tieout.semantic.kinds import unnamed
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Query, TimeBucket
from tieout.semantic.reading import read_aloud
from tieout.semantic.rules import cite_rule
from tieout.steps.cells import to_table
from tieout.steps.digest import digest
from tieout.steps.evidence import Computed, Evidence, Result
from tieout.steps.periods import coverage
from tieout.steps.plan import CiteRule, Computation, Outcome, RunQuery, RunSql, Search, Step
from tieout.steps.precision import with_quotients_rounded
from tieout.steps.shape import Shape, shape_of
from tieout.steps.timeline import Timeline
from tieout.warehouse import Warehouse
from tieout.warehouse.rows import Rows

if TYPE_CHECKING:
    from tieout.warehouse.arrays import Arrays

# Fetching this many groups is quicker than a second query to sum them up.
_GROUPS_FETCHED = 20_000
# Rows fetched past a limit, so that ties are seen without a second query.
_LOOKAHEAD = 50
# Up to this many rows, a second query to look for ties costs a few milliseconds.
_SMALL_TABLE_ROWS = 100_000


class Executor:
    """Serves one turn, from any thread. A query or a search that it has run is not run again."""

    def __init__(
        self,
        model: SemanticModel,
        warehouse: Warehouse,
        library: Library,
        principal: Principal,
        emit: Emit,
        cancel: threading.Event,
    ) -> None:
        self.model, self.cancel = model, cancel
        self.timeline = Timeline(emit)
        self.evidence: dict[Step, Evidence] = {}
        """From every step that has succeeded, in order."""
        self.ran: list[str] = []
        """Every statement that was sent to the warehouse, for the audit log."""
        self._warehouse, self._library, self._principal = warehouse, library, principal
        self._fetched: dict[str, Rows] = {}
        self._beyond: dict[str, list[tuple[Any, ...]]] = {}

    def plan(self, steps: Sequence[Step]) -> None:
        """Announce steps before they run."""
        self.timeline.plan({step: self._describe(step) for step in steps if not self.timeline.has(step)})

    @overload
    def run(self, step: RunQuery, label: str = ...) -> Result: ...
    @overload
    def run(self, step: RunSql, label: str = ...) -> Table: ...
    @overload
    def run(self, step: Search, label: str = ...) -> Findings: ...
    @overload
    def run(self, step: CiteRule, label: str = ...) -> Citation: ...
    @overload
    def run(self, step: Computation[Outcome], label: str = ...) -> Outcome: ...
    def run(self, step: Step, label: str = "") -> Evidence:
        """`label` says what the step is for, in place of what it is."""
        if self.cancel.is_set():
            raise QueryStopped("The question was cancelled.")
        if isinstance(step, Search) and step in self.evidence:
            return self.evidence[step]
        if not self.timeline.has(step):
            tool, described = self._describe(step)
            self.timeline.plan({step: (tool, label or described)})
        with self.timeline.step(step, {} if isinstance(step, RunQuery | Computation) else vars(step)) as output:
            evidence = self.evidence[step] = self._perform(step)
            output |= _summarise(evidence)
        return evidence

    def fetch(self, query: Query) -> Rows:
        """A query's rows, with no events: a planner uses this to compare readings."""
        key = repr(query)  # Queries that differ only in 1, 1.0 and True are equal as values.
        if key not in self._fetched:
            limit = _GROUPS_FETCHED if query.group_by else MAX_ROWS
            if query.limit and _sort_columns(query) and query.limit + _LOOKAHEAD <= limit:
                rows = self.fetch_sql(compile_query(replace(query, limit=query.limit + _LOOKAHEAD), self.model), limit)
                self._beyond[key] = rows.rows[query.limit :]
                sql = re.sub(r"\d+$", str(query.limit), rows.sql)
                self._fetched[key] = replace(rows, rows=rows.rows[: query.limit], sql=sql)
            else:
                self._fetched[key] = self.fetch_sql(compile_query(query, self.model), limit)
        return self._fetched[key]

    def _describe(self, step: Step) -> tuple[Tool, str]:
        match step:
            case RunQuery(query):
                return "query", read_aloud(query, self.model)
            case RunSql():
                return "sql", "Run the SQL"
            case Search():
                return "search", "Search the documents"
            case CiteRule(name):
                return "cite", f"Find the passage behind {self.model.rules[name].words}"
            case Computation():
                return step.tool, step.label(self.model)
            case _:
                assert_never(step)

    def _perform(self, step: Step) -> Evidence:
        match step:
            case RunQuery(query):
                return self._result(query)
            case RunSql(sql):
                return to_table(self.fetch_sql(sql))
            case Search(question):
                return self._library.search(question, self._principal)
            case CiteRule(name):
                return cite_rule(self.model.rules[name], self._library)
            case Computation():
                computed: Computed = step.perform(self)
                return computed
            case _:
                assert_never(step)

    def fetch_sql(self, sql: str, max_rows: int = MAX_ROWS) -> Rows:
        self.ran.append(sql)
        return self._warehouse.run(sql, self._principal, max_rows=max_rows, cancel=self.cancel)

    def fetch_arrays(self, sql: str, max_rows: int) -> "Arrays":
        self.ran.append(sql)
        return self._warehouse.arrays(sql, self._principal, max_rows=max_rows, cancel=self.cancel)

    def _result(self, query: Query) -> Result:
        rows, shape = self.fetch(query), shape_of(query, self.model)
        bucket = None if shape.period is None else unnamed(query.select[shape.period])
        covered = coverage(bucket, query, self.model) if isinstance(bucket, TimeBucket) else None
        whole = rows
        if rows.truncated and query.order and query.limit is None:  # Summing up the rest need not sort it.
            whole = replace(rows, sql=compile_query(replace(query, order=()), self.model))
        facts = replace(
            digest(whole, shape, covered, self.fetch_sql), tied_beyond=self._tied_beyond(query, rows, shape)
        )
        table = to_table(with_quotients_rounded(query, rows, self.model))
        table.headings = [column.words[:1].upper() + column.words[1:] for column in shape.columns]
        table.units = [column.unit for column in shape.columns]
        return Result(query, rows, table, shape, facts)

    def _tied_beyond(self, query: Query, rows: Rows, shape: Shape) -> int:
        if not query.order or query.ties or query.per or not rows.rows or len(rows.rows) != query.limit:
            return 0
        if (beyond := self._beyond.get(repr(query))) is not None:
            columns = _sort_columns(query)
            if (tied := sum(all(row[at] == rows.rows[-1][at] for at in columns) for row in beyond)) < _LOOKAHEAD:
                return tied
        elif shape.grouped and shape.measure is not None and self.model.entities[query.table].rows > _SMALL_TABLE_ROWS:
            last = rows.rows[-1][shape.measure]
            if last is None or last % 1:
                return 0  # Fractional aggregates of this many rows hardly ever tie, and looking doubles the wait.
        with_ties = compile_query(replace(query, ties=True), self.model)
        count: int = self.fetch_sql(f"SELECT count(*) FROM ({with_ties}) AS result").rows[0][0]
        return count - len(rows.rows)


def _sort_columns(query: Query) -> list[int]:
    """Where the sort keys of a plain top N are in its result. None are given unless all are there."""
    shown, keys = [unnamed(each) for each in query.select], [unnamed(sort.by) for sort in query.order]
    plain = query.take == "first" and not query.ties and not query.per
    return [shown.index(key) for key in keys] if plain and all(key in shown for key in keys) else []


def _summarise(evidence: Evidence) -> dict[str, Any]:
    match evidence:
        case Result():
            return {**_summarise(evidence.table), "rows": evidence.digest.count}
        case Table():
            return {"sql": evidence.sql, "rows": len(evidence.rows), "truncated": evidence.truncated}
        case Computed():
            return _summarise(evidence.tables[0]) if evidence.tables else {}
        case Citation():
            return {"source": evidence.source, "section": list(evidence.header_path)}
        case _:
            sources = [citation.source for citation in evidence.citations]
            return {"sources": sources, "covered": evidence.covered, "confidence": round(evidence.confidence, 3)}
