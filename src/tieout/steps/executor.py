"""Run steps for one principal, and report each as events."""

import threading
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, assert_never, overload

from tieout.access import Principal
from tieout.answer import MAX_ROWS, Citation, Table
from tieout.documents import Findings, Library
from tieout.errors import QueryStopped
from tieout.events import Emit, Tool
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Query
from tieout.semantic.reading import read_aloud
from tieout.semantic.rules import cite_rule
from tieout.steps.cells import to_table
from tieout.steps.evidence import Computed, Evidence, Result
from tieout.steps.fetching import Fetcher
from tieout.steps.plan import CiteRule, Computation, Outcome, RunQuery, RunSql, Search, Step
from tieout.steps.timeline import Timeline
from tieout.warehouse import Warehouse
from tieout.warehouse.rows import Rows

if TYPE_CHECKING:
    from tieout.warehouse.arrays import Arrays


class Executor:
    """Serves one turn, from any thread. A step that has succeeded is not run or reported again."""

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
        self._fetcher = Fetcher(model, warehouse.catalog, self.fetch_sql)
        self._done: dict[Hashable, Evidence] = {}
        self._running: dict[Hashable, threading.Lock] = {}

    def plan(self, steps: Sequence[Step]) -> None:
        """Announce steps before they run."""
        new = (step for step in steps if not self.timeline.has(step) and _identity(step) not in self._done)
        self.timeline.plan({step: self._describe(step) for step in new})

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
        with self._running.setdefault(key := _identity(step), threading.Lock()):
            if key not in self._done:
                self._done[key] = self.evidence[step] = self._reported(step, label)
            return self._done[key]

    def fetch(self, query: Query) -> Rows:
        """A query's first rows, with no events: a planner uses this to compare readings."""
        return self._fetcher.rows(query)

    def fetch_sql(self, sql: str, max_rows: int = MAX_ROWS) -> Rows:
        self.ran.append(sql)
        return self._warehouse.run(sql, self._principal, max_rows=max_rows, cancel=self.cancel)

    def fetch_arrays(self, sql: str, max_rows: int) -> "Arrays":
        self.ran.append(sql)
        return self._warehouse.arrays(sql, self._principal, max_rows=max_rows, cancel=self.cancel)

    def _reported(self, step: Step, label: str) -> Evidence:
        if not self.timeline.has(step):
            tool, described = self._describe(step)
            self.timeline.plan({step: (tool, label or described)})
        with self.timeline.step(step, {} if isinstance(step, RunQuery | Computation) else vars(step)) as output:
            evidence = self._perform(step)
            output |= _summarise(evidence)
        return evidence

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
                return self._fetcher.result(query)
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


def _identity(step: Step) -> Hashable:
    """Queries that differ only in 1, 1.0 and True are equal as values, but give different results."""
    return repr(step) if isinstance(step, RunQuery) else step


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
