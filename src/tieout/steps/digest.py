"""The few facts worth saying about a result, computed from all of it and not only the rows returned."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import Any

from tieout.steps.periods import Coverage
from tieout.steps.shape import Shape
from tieout.steps.shortfalls import Shortfall
from tieout.steps.whole import NAMED_TIES, Row, Whole, is_number
from tieout.warehouse.rows import Rows

__all__ = ["Digest", "Extreme", "Number", "Row", "Trend", "digest", "is_number"]

Number = int | float | Decimal

_OTHER_MEASURES = 2


@dataclass(frozen=True)
class Extreme:
    value: Number
    rows: tuple[Row, ...]
    """Up to NAMED_TIES of the rows that have this value."""
    count: int


@dataclass(frozen=True)
class Trend:
    first: Row
    last: Row
    change: float | None
    """As a fraction of the first value; None unless that is positive and the last is not negative."""


@dataclass(frozen=True)
class Digest:
    count: int
    total: Number | None = None
    """Only where the measure adds up."""
    highest: Extreme | None = None
    """For a change over time, among complete periods only."""
    lowest: Extreme | None = None
    trend: Trend | None = None
    """From the first complete period to the last."""
    partial: tuple[Any, ...] = ()
    """The first and last period, where the data covers only part of them."""
    tied_beyond: int = 0
    """Rows that tie with the last one, but fall outside the limit."""
    more: bool = False
    """There are more rows than `count`, and they were not counted."""
    shortfalls: tuple[Shortfall, ...] = ()
    others: tuple[tuple[int, "Digest"], ...] = ()
    """The digests of further measures, each after its column."""
    currencies: tuple[tuple[tuple[Row, ...], "Digest"], ...] = ()
    """Where the measure is in several currencies, the rows of each and their digest. Nothing spans them."""

    def share(self, extreme: Extreme) -> float | None:
        if not self.total or self.lowest is None or self.lowest.value < 0:
            return None
        return float(extreme.value) / float(self.total)

    def figures(self) -> Iterator[tuple[str, Any]]:
        """Each derived value, with how it was derived."""
        yield "rows in the whole result", self.count
        yield "sum over the whole result", self.total
        for name, extreme in (("highest", self.highest), ("lowest", self.lowest)):
            if extreme:
                yield f"{name} value in the whole result", extreme.value
                yield f"{name} value as a share of the sum", self.share(extreme)
                yield f"rows that have the {name} value", extreme.count
                yield from ((f"row with the {name} value", cell) for row in extreme.rows for cell in row)
        if self.trend:
            yield "change from the first complete period to the last", self.trend.change
            yield from (("first or last complete period", cell) for cell in (*self.trend.first, *self.trend.last))
        yield from (("incomplete period", each) for each in self.partial)
        yield "rows beyond the limit that tie with the last", self.tied_beyond or None
        for _, other in self.others:
            yield from ((f"{how}, for a further measure", value) for how, value in other.figures())
        for _, part in self.currencies:
            yield from ((f"{how}, within one currency", value) for how, value in part.figures())
        yield "currencies in the whole result", len(self.currencies) or None


def digest(rows: Rows, shape: Shape, covered: Coverage | None = None, whole: Whole | None = None) -> Digest:
    """Of a truncated result, nothing is said that `whole` does not tell."""
    facts = _of_the_measure(rows, shape, covered, whole)
    if rows.truncated or shape.measure is None:
        return facts
    if shape.mixed:
        return replace(facts, currencies=_by_currency(rows, shape, covered))
    if not shape.grouped or shape.looks_back:
        return facts
    measures = (at for at, column in enumerate(shape.columns) if column.kind == "measure" and at != shape.measure)
    others = [(at, _of_the_measure(rows, shape.about(at), covered)) for at in islice(measures, _OTHER_MEASURES)]
    return replace(facts, others=tuple(others))


def _by_currency(rows: Rows, shape: Shape, covered: Coverage | None) -> tuple[tuple[tuple[Row, ...], Digest], ...]:
    if shape.currency is None or (one := shape.in_one_currency()).mixed:
        return ()
    parts: dict[Any, list[Row]] = {}
    for row in rows.rows:
        parts.setdefault(row[shape.currency], []).append(row)
    return tuple((tuple(part), digest(replace(rows, rows=part), one, covered)) for part in parts.values())


def _of_the_measure(rows: Rows, shape: Shape, covered: Coverage | None, whole: Whole | None = None) -> Digest:
    if not rows.truncated:
        whole = None
    elif whole is None:
        return Digest(len(rows.rows), more=True)
    count, at = whole.count if whole else len(rows.rows), shape.measure
    if at is None or not (telling := [row for row in (whole.telling if whole else rows.rows) if is_number(row[at])]):
        return Digest(count)
    total = whole.total if whole else _sum([row[at] for row in telling])
    trend, partial = _trend(telling, shape, at, covered)
    if shape.mixed:
        return Digest(count, partial=partial)
    if shape.period is not None and shape.labels == (shape.period,) and not (whole or shape.ranked):
        telling = [row for row in telling if row[shape.period] is not None] or telling  # No date is no peak.
    if covered and shape.looks_back and shape.period is not None and count > 1:
        # A change to or from half a period says nothing.
        telling = [row for row in telling if covered.is_comparable(row[shape.period], shape.looks_back)]
        if not telling or whole:
            return Digest(count, partial=partial)
        trend = None
    highs, lows = (whole.highs, whole.lows) if whole else (0, 0)
    highest, lowest = _extreme(max, telling, at, highs), _extreme(min, telling, at, lows)
    total = total if shape.adds_up and is_number(total) else None
    return Digest(count, total, highest, lowest, None if whole else trend, partial)


def _sum(values: list[Any]) -> Number:
    return math.fsum(values) if values and isinstance(values[0], float) else sum(values)


def _extreme(pick: Callable[..., Any], rows: list[Row], at: int, known_count: int) -> Extreme:
    value = pick([row[at] for row in rows])
    holders = [row for row in rows if row[at] == value]
    return Extreme(value, tuple(holders[:NAMED_TIES]), known_count or len(holders))


def _trend(rows: list[Row], shape: Shape, at: int, covered: Coverage | None) -> tuple[Trend | None, tuple[Any, ...]]:
    if covered is None or (period := shape.period) is None:
        return None, ()
    dated = sorted((row for row in rows if row[period] is not None), key=lambda row: row[period])
    ends = dict.fromkeys(row[period] for row in dated[:1] + dated[-1:])
    partial = tuple(each for each in ends if not covered.is_whole(each))
    whole = [row for row in dated if covered.is_whole(row[period])] if len(shape.labels) == 1 else []
    if len(whole) < 2:
        return None, partial
    before, after = float(whole[0][at]), float(whole[-1][at])
    return Trend(whole[0], whole[-1], (after - before) / before if before > 0 and after >= 0 else None), partial
