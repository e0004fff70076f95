"""What a span of a question may mean. The parser's phrases are made of the same values."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from tieout.semantic.inference.fields import open_end
from tieout.semantic.model import Field
from tieout.semantic.query import Column, Constant, Expression, Filter, Grain

Features = dict[str, float]
GUESSED = frozenset(
    {"name:guessed", "name:embedded", "name:akin", "name:synonym", "name:broader", "name:narrower"}
    | {"name:by_columns", "value:word_akin"}
)
"""A link with one of these features rests on a likeness of meaning, and not on the word itself."""


@dataclass(slots=True, kw_only=True)
class Phrase:
    start: int = 0
    end: int = 0
    """Token positions; the end is exclusive."""
    features: Features = field(default_factory=dict)
    """Evidence for and against this meaning, which the ranker weighs."""
    note: str | None = None
    """What the reading must say if this meaning is used."""
    verbal: bool = False
    """Said as a verb: "hired" rather than "hire date"."""
    plural: bool = False

    @property
    def tag(self) -> str:
        """Its type, as composition rules name it."""
        return type(self).__name__.lower()


@dataclass(slots=True)
class Table(Phrase):
    table: str
    via: str | None = None
    """The relationship whose name was used for it: "manager" for an employee."""
    holder: str | None = None
    """The table whose column named it, when that is the only way from there to here."""


TermRole = Literal["measure", "total", "time", "event", "attribute", "flag"]


@dataclass(slots=True)
class Term(Phrase):
    """A value of a row or, as a total, of a group. An event is a date named by what happened: "hired", "signups"."""

    table: str
    expression: Expression
    role: TermRole
    field: Field | None = None
    whole: bool = False
    """Names the thing that the column identifies: "customers" for a customer id."""

    @property
    def tag(self) -> str:
        return self.role

    @property
    def is_unique(self) -> bool:
        """No two rows share a value."""
        return bool(self.field and self.field.profile and self.field.profile.unique)

    @property
    def has_gaps(self) -> bool:
        """Some rows have no value."""
        return bool(self.field and self.field.profile and (self.field.profile.missing or open_end(self.field)))


@dataclass(slots=True)
class Stored(Phrase):
    """Values found in a column."""

    table: str
    column: Column
    values: tuple[Constant, ...]


@dataclass(slots=True)
class Condition(Phrase):
    table: str
    filter: Filter
    about: Expression | None = None
    """The value that it tests. A later condition on the same value replaces it, or is an alternative to it."""


@dataclass(slots=True)
class Number(Phrase):
    value: int | float
    unit: Literal["money", "%", "ordinal", "times", "hour"] | None = None
    currency: str | None = None


@dataclass(slots=True)
class Period(Phrase):
    first: date
    after: date
    """The first day past the period."""
    grain: Grain | None = None
    """Set when it is exactly one such period."""
    yearless: bool = False
    """No year was given, so the dates are placeholders in a leap year."""
    relative: bool = False
    """Counted from the as-of date."""
    latest: bool = False
    """The last such period that the data reaches."""
    ends: "tuple[Period, Period] | None" = None
    """What a range runs from and to."""


@dataclass(slots=True)
class Calendar(Phrase):
    """Days of the week."""

    days: tuple[str, ...]


@dataclass(slots=True)
class Text(Phrase):
    """A quotation or code that is not known to be a stored value."""

    text: str


@dataclass(slots=True)
class Currency(Phrase):
    code: str


@dataclass(slots=True)
class Operator(Phrase):
    """A word of the general vocabulary: `kind` and `variant` are its place in questions.toml."""

    kind: str
    variant: str
    scale: str | None = None
    """The adjective in a comparative or superlative: old, for "older"."""

    @property
    def tag(self) -> str:
        return self.kind


Grounded = Table | Term | Stored | Condition
"""The meanings that belong to a table."""
