"""A definition's SQL, with a slot wherever the text depends on the query around it."""

from dataclasses import dataclass

from tieout.semantic.joins import Path


@dataclass(frozen=True)
class Read:
    """A field of the definition's own row, of a row that it points to, or of a table in one of its subqueries."""

    table: str
    name: str
    path: Path = ()
    source: int | None = None

    @property
    def is_own(self) -> bool:
        return self.source is None


@dataclass(frozen=True)
class Source:
    """A table in one of the definition's subqueries."""

    number: int
    table: str
    alias: str
    using: tuple[str, ...]
    """Its columns that a USING clause names."""


@dataclass(frozen=True)
class Filtered:
    """The condition on the rows that an aggregate sees."""


Slot = Read | Source | Filtered


@dataclass(frozen=True)
class Template:
    parts: tuple[str | Slot, ...]
    compound: bool
    has_or: bool
    """At its top, so that it needs brackets beside AND."""
    has_subquery: bool
    joins: bool
    """It reads a row that its own row points to."""
    keeps_missing: bool
    """On a row that does not exist, it is sure to have no value."""
    counts: bool
    """It is a count, so 0 where there are no rows."""
    looks_back: bool
    """It counts a length of time back from the as-of date."""
