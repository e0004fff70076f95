"""What a model works on during one turn: its assignment, the steps it may run and the evidence so far."""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from tieout.agent.masking import Mask
from tieout.agent.sensitive import Sensitivity
from tieout.answer import Citation, Table
from tieout.documents import Findings
from tieout.errors import QueryError, TieoutError
from tieout.parser import Parser
from tieout.semantic.model import Entity, Rule
from tieout.semantic.query import Query
from tieout.steps.evidence import Computed, Result
from tieout.steps.executor import Executor
from tieout.steps.plan import CiteRule, Computation, RunSql, Search, Step
from tieout.steps.vetting import Vetted, bare_sql, vet
from tieout.warehouse.catalog import Catalog
from tieout.warehouse.quoting import identifier

if TYPE_CHECKING:
    from tieout.predictions.results import PredictRequest

ROWS_SHOWN = 25
REPAIRS = 3
"""How often a faulty call goes back to the model."""


class OutOfSteps(Exception):
    """The turn has used all its steps."""


@dataclass(frozen=True)
class Exchange:
    """An earlier turn of the thread."""

    question: str
    text: str
    sql: tuple[str, ...]


@dataclass(frozen=True)
class Exhibit:
    """A result that the answer may draw on."""

    id: str
    step: Step
    evidence: Result | Table | Computed
    purpose: str = ""
    """In the model's words, less any figure that does not tie out."""
    assumptions: tuple[str, ...] = ()
    rules: tuple[Citation, ...] = ()
    """The passages behind the rules that it applies."""
    vetted: Vetted | None = None

    @property
    def tables(self) -> tuple[Table, ...]:
        match self.evidence:
            case Result():
                return (self.evidence.table,)
            case Table():
                return (self.evidence,)
        return self.evidence.tables

    @property
    def is_empty(self) -> bool:
        return all(cell is None for table in self.tables for row in table.rows for cell in row)


@dataclass(frozen=True)
class Written:
    """The model's own text has tied out."""


@dataclass(frozen=True)
class Gathered:
    """The answer is to be narrated from the evidence."""

    gap: str = ""
    """Why the evidence may not answer the whole question."""


@dataclass(frozen=True)
class Asks:
    question: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Declines:
    reason: str
    by_model: bool = True


Conclusion = Written | Gathered | Asks | Declines


class Listener(Protocol):
    """Takes down a model's text, and lets through what ties out."""

    def begin(self, restore: Callable[[str], str]) -> None:
        """A new response starts, and whatever the last one left unreleased is dropped."""

    def hear(self, text: str) -> None: ...
    def conclude(self) -> str | None:
        """The response was the answer. Returns what is wrong with it, if anything, without repeating it."""

    def censor(self, text: str) -> str:
        """The text without the figures and quotes that do not tie out."""

    def summary(self, exhibit: Exhibit) -> str: ...


@dataclass
class Casefile:
    """Thread-safe."""

    question: str
    executor: Executor
    parser: Parser
    catalog: Catalog
    values: Callable[[str, str], Sequence[str]]
    documents: Sequence[str]
    steps_left: int
    history: Sequence[Exchange] = ()
    rejected: Sequence[str] = ()
    """Readings of this question that a person has marked wrong."""
    predictors: Sequence[str] = ()
    predict: "Callable[[PredictRequest], Computation[Any]] | None" = None
    doubted: Sequence[Query] = ()
    """The readings that the parser was not sure of."""
    planned_by: str = ""
    mask: Mask = field(default_factory=lambda: Mask(on=True))
    """For whichever models are hosted."""
    exhibits: list[Exhibit] = field(default_factory=list)
    withheld: set[str] = field(default_factory=set)
    """The ids of the exhibits that a hosted model was shown nothing of."""
    passages: list[Citation] = field(default_factory=list)
    searches: dict[Search, Findings] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return Sensitivity(self.executor.model, self.catalog)

    def is_given(self, constant: str) -> bool:
        """Whether a person, a passage or a placeholder supplied it."""
        stated = re.sub(r"(?<=\d),(?=\d{3})", "", self._stated())
        return self.mask.has_hidden(constant) or bool(re.search(rf"(?<!\w){re.escape(constant)}(?!\w)", stated, re.I))

    def spend_step(self) -> None:
        with self._lock:
            if self.steps_left < 1:
                raise OutOfSteps
            self.steps_left -= 1

    def vet(self, sql: str) -> Vetted:
        try:
            return vet(sql, self.executor, self.values, self._stated())
        except QueryError as error:
            self.report_refusal(sql, error)
            raise

    def report_refusal(self, sql: str, error: TieoutError) -> None:
        with suppress(TieoutError), self.executor.timeline.call("sql", "Check the SQL", {"sql": bare_sql(sql)}):
            raise error

    def vet_condition(self, table: str, where: str) -> str:
        """A condition on a table's rows, as the semantic model's definitions are written."""
        if (entity := self.executor.model.entities.get(table)) is None:
            return where  # The step names the tables that there are.
        vetted = self.vet(rows_where(entity, where))
        self.cite(vetted.rules)
        return vetted.condition()

    def run_sql(self, vetted: Vetted, purpose: str = "") -> Exhibit:
        rules, step = self.cite(vetted.rules), RunSql(vetted.sql)
        return self.file(
            Exhibit("", step, self.executor.run(step, purpose), purpose, tuple(vetted.statement.mended), rules, vetted)
        )

    def cite(self, rules: Sequence[Rule]) -> tuple[Citation, ...]:
        """Raises StaleRule, so that a rule is applied only while its document still states it."""
        passages = tuple(self.executor.run(CiteRule(rule.name)) for rule in rules if rule.source)
        for passage in passages:
            self.passage_id(passage)
        return passages

    def search(self, text: str) -> Findings:
        self.searches[Search(text)] = self.executor.run(Search(text))
        return self.searches[Search(text)]

    def file(self, exhibit: Exhibit) -> Exhibit:
        """Gives it an id, or returns the one that the same step made before."""
        with self._lock:
            if not (filed := next((each for each in self.exhibits if each.step == exhibit.step), None)):
                self.exhibits.append(filed := replace(exhibit, id=f"r{len(self.exhibits) + 1}"))
            return filed

    def passage_id(self, passage: Citation) -> str:
        with self._lock:
            if passage not in self.passages:
                self.passages.append(passage)
            return f"p{self.passages.index(passage) + 1}"

    def _stated(self) -> str:
        return " ".join([self.question, *(e.question for e in self.history), *(e.snippet for e in self.passages)])


def rows_where(entity: Entity, where: str) -> str:
    return f"SELECT 1 FROM {identifier(*entity.path)} WHERE {bare_sql(where)}"
