"""The semantic model: the one place where the meaning of a workspace's data lives.

Definitions are DuckDB SQL over their own table's columns, stored or derived. They may also name a column
of a table that each row points to (`products.price`), hold subqueries, and use `as_of` for the as-of date.
"""

from collections.abc import Set
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from tieout.warehouse.catalog import Kind, Profile, Scalar

Role = Literal["key", "dimension", "measure", "time", "flag"]


@dataclass(frozen=True)
class Field:
    """A column of a table, stored or derived."""

    name: str
    kind: Kind
    role: Role
    words: str
    """What a person would call it, in lower case: "invoice amount"."""
    profile: Profile | None = None
    """None when derived."""
    unit: str | None = None
    """A currency sign or code; "money" in an unknown currency; "%" for a fraction shown as a percentage;
    or a plural noun such as "days"."""
    additive: bool = True
    """Whether a total means anything: an amount's does, a price's or an age's does not."""
    synonyms: tuple[str, ...] = ()
    description: str | None = None
    """For a derived field, how it is worked out; the reading repeats it."""
    sql: str | None = None
    applies_to: str | None = None
    """A SQL condition. Grouping by this field keeps only the rows that meet it."""
    values: tuple[str, ...] = ()
    """Its values in their natural order, where they have one."""
    yes: Scalar | None = None
    """For a flag, the stored value that means yes."""
    repeats_for: str | None = None
    """The key whose rows all carry one value, as the lines of an order carry its total. It counts once for each."""
    sensitive: bool = False
    """Its values are masked before a hosted model sees them."""
    added: bool = False
    """Stored, but made by the loader from the names of files."""

    @property
    def has_negatives(self) -> bool:
        return self.profile is not None and isinstance(self.profile.low, int | float) and self.profile.low < 0


@dataclass(frozen=True)
class Entity:
    """A table, and what one of its rows is."""

    name: str
    path: tuple[str, ...]
    words: str
    """What one row is, in the singular: "invoice line"."""
    fields: dict[str, Field]
    rows: int
    key: tuple[str, ...] = ()
    """The grain: columns that together tell rows apart. Empty when none do."""
    label: tuple[str, ...] = ()
    """Columns that name a row to a person, joined by spaces."""
    time: str | None = None
    """The date that a period refers to when the question names none."""
    measure: str | None = None
    """The amount that "how much" and "biggest" refer to when the question names none."""
    span: tuple[str, str] | None = None
    """The dates on which a row opens and closes."""
    synonyms: tuple[str, ...] = ()
    description: str | None = None

    def with_words(self, role: Role, words: Set[str]) -> list[Field]:
        """Its fields of this role whose names hold any of these words."""
        return [each for each in self.fields.values() if each.role == role and not words.isdisjoint(each.words.split())]


@dataclass(frozen=True)
class Relationship:
    """Each row of `table` points to at most one row of `to_table`, where `to_columns` never repeat."""

    table: str
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]
    declared: bool = False

    @property
    def name(self) -> str:
        return f"{self.table}.{'+'.join(self.columns)}>{self.to_table}"


@dataclass(frozen=True)
class MetricDefinition:
    name: str
    table: str
    sql: str
    """An aggregate expression, such as sum(paid) / sum(billed)."""
    words: str
    unit: str | None = None
    additive: bool = False
    """Whether its values for separate groups add up to its value for all of them."""
    where: str | None = None
    """A SQL condition on the rows that count. Groups with no such row are left out."""
    synonyms: tuple[str, ...] = ()
    description: str | None = None


@dataclass(frozen=True)
class Rule:
    """A named condition on a table's rows. With a source, it is a sentence of policy made executable."""

    name: str
    table: str
    where: str
    words: str
    source: str | None = None
    quote: str | None = None
    show: tuple[str, ...] = ()
    """Fields worth listing beside the rows that meet it; they are ranked by the first."""
    synonyms: tuple[str, ...] = ()
    description: str | None = None


@dataclass(frozen=True)
class SemanticModel:
    entities: dict[str, Entity]
    as_of: date
    """The day that "last month" counts from."""
    relationships: tuple[Relationship, ...] = ()
    metrics: dict[str, MetricDefinition] = field(default_factory=dict)
    rules: dict[str, Rule] = field(default_factory=dict)
    fiscal_year_start: int = 1
    """The month that a fiscal year starts in. A fiscal year is named for the year it ends in."""
    as_of_declared: bool = False

    def field(self, table: str, name: str) -> Field:
        return self.entities[table].fields[name]
