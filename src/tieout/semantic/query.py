"""Query: a question about the data as a frozen, typed value.

A Query names columns of any tables and never a join. The compiler finds the joins, and no row is
counted twice within a group, whichever way they run.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from operator import attrgetter
from typing import Any, Literal, TypeVar, cast, get_args

T = TypeVar("T")

Grain = Literal["day", "week", "month", "quarter", "year", "fiscal_quarter", "fiscal_year"]
Part = Literal["hour", "weekday", "day", "month", "quarter", "year"]
TimeUnit = Literal["second", "minute", "hour", "day", "week", "month", "year"]
Function = Literal["count", "sum", "avg", "min", "max", "median", "percentile", "stddev", "variance", "correlation"]
Operator = Literal["=", "!=", "<", "<=", ">", ">="]
Take = Literal["first", "nth", "percent"]
Constant = bool | int | float | str | date | datetime


# Values of a row


@dataclass(frozen=True, slots=True)
class Column:
    table: str
    name: str
    via: str | None = None
    """The relationship that the last step to `table` takes, when there are several. Along a table's
    relationship to itself, this is the row pointed to: an employee's manager."""


@dataclass(frozen=True, slots=True)
class Value:
    value: Constant


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """Over row values or over measures. Division is never integer division, and by zero gives no value."""

    operator: Literal["+", "-", "*", "/"]
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Joined:
    """Texts with a space between, like a first and a last name."""

    parts: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class TimeBucket:
    """Shown as 2024, 2024-Q3, 2024-07, FY2025, FY2025-Q1, or a date: the day, or the week's Monday."""

    grain: Grain
    of: Expression


@dataclass(frozen=True, slots=True)
class DatePart:
    """Weekdays and months are English names, which sort in calendar order; the rest are numbers."""

    part: Part
    of: Expression


@dataclass(frozen=True, slots=True)
class Band:
    """The label of the first range that holds the value, else no value. Bands sort in the order given."""

    of: Expression
    ranges: tuple[tuple[str, Filter], ...]


@dataclass(frozen=True, slots=True)
class DateDiff:
    """Days count calendar dates. Weeks, months and years are those days over 7, 30.4375 and 365.25;
    shorter units are elapsed time, with fractions."""

    unit: TimeUnit
    start: Expression
    end: Expression


@dataclass(frozen=True, slots=True)
class Subquery:
    """The one value of a query that stands by itself."""

    query: Query


# Measures


@dataclass(frozen=True, slots=True)
class Aggregate:
    function: Function
    table: str
    """Whose rows are aggregated, each once per group."""
    of: Expression | None = None
    """None counts rows."""
    where: Filter | None = None
    distinct: bool = False
    against: Expression | None = None
    """The second value of a correlation."""
    fraction: float | None = None
    """Which percentile, from 0 to 1, interpolated."""


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    where: Filter | None = None


@dataclass(frozen=True, slots=True)
class Rollup:
    """An aggregate of an aggregate: the average, per customer, of the sum of amounts."""

    function: Function
    of: Expression
    per: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Across:
    """A value aggregated over all the query's groups, or rows, that agree on `within`: what `of` is compared
    with in "above their department's average". It sees what `where` keeps, before `having` and `limit`,
    and so belongs in `select`, `having` or `order`, of a row query too."""

    function: Function
    of: Expression
    within: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Share:
    """A group's fraction of the sum over all groups that agree on `within`, before `having` and `limit`."""

    of: Expression
    within: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Change:
    """A measure less its value `periods` time buckets earlier, with the other groups equal. There is no value
    when that bucket has no rows. The earlier bucket is read even when a During on its date leaves it out."""

    of: Expression
    relative: bool = False
    """As a fraction of the earlier value's size."""
    periods: int = 1


@dataclass(frozen=True, slots=True)
class Running:
    """The sum of a measure up to each time bucket, with the other groups equal."""

    of: Expression


@dataclass(frozen=True, slots=True)
class Named:
    """Gives a selected value its heading and unit, where its structure does not say them well."""

    of: Expression
    words: str
    unit: str | None = None


# Filters. One on a table with many rows for each of ours holds when some such row meets it, and
# conditions side by side in `All` must be met by the same row. `Exists` starts afresh.


@dataclass(frozen=True, slots=True)
class Compare:
    """A timestamp compared with a date is compared by its date."""

    operator: Operator
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class OneOf:
    of: Expression
    values: tuple[Constant, ...]


@dataclass(frozen=True, slots=True)
class Matches:
    """In any case. The text is taken literally."""

    of: Expression
    text: str
    where: Literal["anywhere", "start", "end", "whole"] = "anywhere"


@dataclass(frozen=True, slots=True)
class Missing:
    of: Expression


@dataclass(frozen=True, slots=True)
class During:
    of: Expression
    start: date | None
    end: date | None
    """The first day after the period."""


@dataclass(frozen=True, slots=True)
class OpenAt:
    """Opened on or before the day, and not closed by its end."""

    opened: Expression
    closed: Expression
    day: date


@dataclass(frozen=True, slots=True)
class Meets:
    rule: str


@dataclass(frozen=True, slots=True)
class Exists:
    """The row of `subject` has a related row in `table` that meets `where`."""

    subject: str
    table: str
    where: Filter | None = None
    via: str | None = None
    """A relationship that the path must take. Along a table's relationship to itself, these are the rows
    that point to ours: a manager's reports."""


@dataclass(frozen=True, slots=True)
class Among:
    """The value is in the one column of a query that stands by itself."""

    of: Expression
    query: Query


@dataclass(frozen=True, slots=True)
class All:
    of: tuple[Filter, ...]


@dataclass(frozen=True, slots=True)
class Either:
    of: tuple[Filter, ...]


@dataclass(frozen=True, slots=True)
class Not:
    """Every row that the filter does not keep, so also those where its value is missing."""

    of: Filter


@dataclass(frozen=True, slots=True)
class Sort:
    """Missing values come last in both directions."""

    by: Expression
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Query:
    """With a measure or `group_by`, one row per group; otherwise one per row of `table`."""

    table: str
    select: tuple[Expression, ...]
    where: Filter | None = None
    group_by: tuple[Expression, ...] = ()
    """Holds every selected or sorted value that is not a measure, and may hold more, such as a key."""
    having: Filter | None = None
    order: tuple[Sort, ...] = ()
    limit: int | None = None
    per: tuple[Expression, ...] = ()
    """The limit applies to each of these groups, and the result is sorted by them first."""
    ties: bool = False
    """Rows that tie with the last one within the limit are kept too."""
    distinct: bool = False
    """Repeated result rows are dropped, each keeping its first place in the order."""
    through: tuple[str, ...] = ()
    """Tables and relationships that joins should prefer, where there is a choice."""
    take: Take = "first"
    """What the limit is: how many come first, the one place to keep (2 for all that have the second-highest value),
    or the percentage that come first, rounded up and with ties."""


Measure = Aggregate | Metric | Rollup | Share | Change | Running
Expression = (
    Column | Value | Arithmetic | Joined | TimeBucket | DatePart | Band | DateDiff | Subquery | Across | Named | Measure
)
Filter = Compare | OneOf | Matches | Missing | During | OpenAt | Meets | Exists | Among | All | Either | Not
Node = Expression | Filter | Sort | Query


def walk(node: object, *, stop: type | tuple[type, ...] = ()) -> Iterator[Node]:
    """Every node from this one down, parents first. Nodes of a `stop` type are yielded but not entered."""
    pending: list[Any] = [node]
    while pending:
        item = pending.pop()
        kind = type(item)
        if kind in _PARTS:
            yield item
            if (parts := _PARTS_OF.get(kind)) and not (stop and isinstance(item, stop)):
                pending.append(parts(item))
        elif kind is tuple or kind is list:
            pending += reversed(item)


def tables_in(node: object) -> set[str]:
    return {each.table for each in walk(node) if isinstance(each, Column | Aggregate | Exists | Query)}


def rewritten(node: T, change: Callable[[Node], Node | None]) -> T:
    """A copy in which each node for which `change` gives a replacement is replaced, and not entered."""
    if isinstance(node, tuple):
        return cast(T, tuple(rewritten(item, change) for item in node))
    if not isinstance(node, Node):
        return node
    parts = _PARTS[type(node)]
    return cast(T, change(node) or replace(node, **{name: rewritten(getattr(node, name), change) for name in parts}))


def all_of(*filters: Filter | None) -> Filter | None:
    """The filters as one flat conjunction, or None when there are none."""
    parts = tuple(dict.fromkeys(part for each in filters for part in conjuncts(each)))
    return All(parts) if len(parts) > 1 else parts[0] if parts else None


def conjuncts(condition: Filter | None) -> tuple[Filter, ...]:
    if isinstance(condition, All):
        return tuple(part for each in condition.of for part in conjuncts(each))
    return () if condition is None else (condition,)


_PARTS = {
    kind: [part.name for part in fields(kind) if re.search("Expression|Filter|Query|Sort", str(part.type))]
    for kind in get_args(Node)
}
"""For each type of node, its fields that hold other nodes."""
_PARTS_OF = {kind: attrgetter(*names) for kind, names in _PARTS.items() if names}
