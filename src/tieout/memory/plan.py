"""A plan as it is stored. Every later release must read it: a field is never renamed, and a new one has a default."""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from tieout.errors import TieoutError
from tieout.semantic.codec import load_query
from tieout.semantic.query import Query

StoredStep = dict[str, Any]


class Stale(TieoutError):
    """A plan cannot be replayed. The message completes "it is not used, because ..."."""


class Premise(BaseModel, frozen=True, defer_build=True):
    """A step that others may have been written from: they hold only while it brings back the same."""

    step: StoredStep
    seen: str
    """A digest of what it brought back."""


class Plan(BaseModel, frozen=True, defer_build=True):
    version: Literal[1] = 1
    question: str
    planner: Literal["parser", "model"]
    steps: list[StoredStep]
    """The main result's first."""
    premises: list[Premise] = []
    tables: list[str]
    definitions: dict[str, str]
    """A digest of each definition that it relies on, by its place in the semantic model."""
    as_of: date
    extent: str
    """A digest of how far the dates of its tables reached."""
    values: list[str] = []
    """Texts that it compares with, and that the data held."""
    extremes: bool = False
    """It holds a number that was the lowest or highest of a column."""
    assumptions: str = ""
    first: bool
    """It answered the first question of a thread."""
    source: str | None = None
    """The answer whose plan this one replayed."""

    @property
    def query(self) -> Query | None:
        """When that is all there is to it."""
        return load_query(self.steps[0]["query"]) if [step["kind"] for step in self.steps] == ["query"] else None


def load_plan(stored: Any) -> Plan:
    try:
        return Plan.model_validate(stored)
    except ValidationError:
        raise Stale("it was saved by a newer tieout") from None
