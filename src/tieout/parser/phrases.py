"""The phrases that composition builds out of links."""

from dataclasses import dataclass, replace
from datetime import date

from tieout.linking.meanings import Condition, Number, Period, Phrase, Table, Term
from tieout.semantic.query import Expression, Filter, Operator, Query, Take

Thing = Table | Term
"""What can be listed, grouped by or ranked."""


@dataclass(slots=True)
class Bound(Phrase):
    """A comparison that has yet to find its left side: "over 100", "older than 30", "between 1 and 5"."""

    operator: Operator
    number: Number
    scale: str | None = None
    upper: Number | None = None


@dataclass(slots=True)
class When(Phrase):
    """A period that has yet to find its date: "before March", "as of 30 June"."""

    period: Period
    relation: str = "="

    @property
    def tag(self) -> str:
        return "interval"


@dataclass(slots=True)
class Contrast(Condition):
    """Alternatives for one value: "France or Germany", "2023 vs 2024"."""

    parts: tuple[Condition, ...] = ()
    split: bool = False
    """Each alternative gets its own figure."""

    @property
    def tag(self) -> str:
        return "condition"


@dataclass(slots=True)
class Having(Phrase):
    table: str
    total: Expression
    filter: Filter
    true_of_none: bool = False
    """Holds for something with no rows at all, as "fewer than 3 orders" does."""


@dataclass(slots=True)
class Rank(Phrase):
    by: Term | None
    descending: bool
    count: int | None = None
    subject: Thing | None = None
    """What is ranked, when the ranking's own words say so: "top 5 customers"."""
    take: Take = "first"

    def limiting(self, query: Query) -> Query:
        return replace(query, limit=self.count or 1, ties=self.count is None or self.take != "first", take=self.take)


@dataclass(slots=True)
class Order(Phrase):
    by: Term | None
    descending: bool


def bounds_of(when: When) -> tuple[date | None, date | None]:
    first, after = when.period.first, when.period.after
    return {"=": (first, after), ">": (after, None), ">=": (first, None), "<": (None, first)}.get(
        when.relation, (None, after)
    )
