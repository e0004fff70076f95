"""The steps that a plan is made of."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

from tieout.events import Tool
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Query
from tieout.steps.evidence import Computed
from tieout.warehouse.rows import Rows

if TYPE_CHECKING:
    from tieout.warehouse.arrays import Arrays

Outcome = TypeVar("Outcome", bound=Computed)


@dataclass(frozen=True)
class RunQuery:
    query: Query


@dataclass(frozen=True)
class RunSql:
    sql: str


@dataclass(frozen=True)
class Search:
    question: str


@dataclass(frozen=True)
class CiteRule:
    """Find the passage that a rule comes from. A rule is applied only once this has succeeded."""

    rule: str


class Data(Protocol):
    """The workspace as a step's principal may see it."""

    model: SemanticModel

    def fetch_sql(self, sql: str, max_rows: int = ...) -> Rows: ...
    def fetch_arrays(self, sql: str, max_rows: int) -> "Arrays": ...


class Computation(ABC, Generic[Outcome]):
    """A step that works something out from query results. Each kind is a frozen dataclass."""

    tool: ClassVar[Tool]

    @abstractmethod
    def label(self, model: SemanticModel) -> str: ...

    @abstractmethod
    def perform(self, data: Data) -> Outcome: ...


Step = RunQuery | RunSql | Search | CiteRule | Computation[Any]
