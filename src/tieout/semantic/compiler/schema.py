"""What the compiler works out once for each model, and what it shares while writing one statement."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from tieout.errors import QueryError
from tieout.semantic.compiler.text import Names, Select
from tieout.semantic.joins import Hop, JoinGraph, Path
from tieout.semantic.model import Entity, SemanticModel

if TYPE_CHECKING:
    from collections.abc import Callable

    from tieout.semantic.compiler.definitions import Definitions
    from tieout.semantic.query import Query


class Schema:
    """A model, with its joins and its parsed definitions."""

    def __init__(self, model: SemanticModel) -> None:
        self.model = model
        self.graph = JoinGraph(model)
        self.table_names = frozenset(part.lower() for entity in model.entities.values() for part in entity.path)
        self._definitions: Definitions | None = None

    @property
    def definitions(self) -> "Definitions":
        if self._definitions is None:
            from tieout.semantic.compiler.definitions import Definitions  # sqlglot is slow to import

            self._definitions = Definitions(self.model, self.graph)
        return self._definitions

    def path(
        self, start: str, end: str, via: str | None, through: tuple[str, ...], *, to_reports: bool = False
    ) -> Path | None:
        """Along a table's relationship to itself, the step leads to the row pointed to unless `to_reports`."""
        if via is None:
            return self.graph.path(start, end, None, through)
        if via not in self.graph.relationships:
            raise QueryError(f'There is no relationship "{via}".')
        relationship = self.graph.relationships[via]
        if relationship.table != relationship.to_table:
            return () if start == end else self.graph.path(start, end, via, through)
        before = self.graph.path(start, relationship.table, None, through)
        after = self.graph.path(relationship.table, end, None, through)
        if before is None or after is None:
            return None
        return (*before, Hop(relationship, forward=not to_reports, to_many=to_reports), *after)


@dataclass(frozen=True, eq=False)
class _Identity:
    """A model holds dictionaries, so it cannot be a cache's key itself."""

    model: SemanticModel

    def __hash__(self) -> int:
        return id(self.model)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.model is self.model


@lru_cache(maxsize=160)
def _schema(identity: _Identity) -> Schema:
    return Schema(identity.model)


def schema_of(model: SemanticModel) -> Schema:
    return _schema(_Identity(model))


@dataclass
class Context:
    """Shared by every part of one statement."""

    schema: Schema
    through: tuple[str, ...]
    subquery: "Callable[[Query], str]"
    """Compiles a query that stands by itself."""
    qualify: bool = True
    """Whether a column is written with its table's name."""
    tables_read: list[Entity] = field(default_factory=list)
    _steps: Names = field(default_factory=Names)

    def step(self, select: Select, wanted: str) -> Select:
        """Name a common table expression so that it hides no table."""
        while wanted.lower() in self.schema.table_names:
            wanted += "_"
        select.name = self._steps.new(wanted)
        return select
