"""The few facts worth saying about a result, computed from all of it and not only the rows returned."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from tieout.errors import QueryStopped
from tieout.steps.periods import Coverage
from tieout.steps.shape import Shape
from tieout.warehouse.rows import Rows

Row = tuple[Any, ...]
Number = int | float | Decimal

NAMED_TIES = 3
_EDGE_PERIODS = 4
_MORE_THAN_A_SCAN = re.compile(r"\b(WITH|JOIN|GROUP|ORDER|DISTINCT|OVER|LIMIT)\b|\(\s*SELECT")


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


def digest(rows: Rows, shape: Shape, covered: Coverage | None, run: Callable[[str], Rows]) -> Digest:
    """`run` is called only for a truncated result, to fetch what tells about the rest."""
    at = shape.measure
    if at is None or any(isinstance(row[at], str | date) for row in rows.rows[:1]):
        return _count_only(rows, run)
    if rows.truncated:
        try:
            found = run(_telling_rows_sql(rows, at, shape.period)).rows
        except QueryStopped:  # Too big to rank within the limits, which is no reason to withhold the rows.
            return _count_only(rows, run)
        count, total, highs, lows = found[0][:4]
        telling = [row[4:] for row in found if is_number(row[4 + at])]
    else:
        telling = [row for row in rows.rows if is_number(row[at])]
        count, total, highs, lows = len(rows.rows), _sum([row[at] for row in telling]), 0, 0
    if not telling:
        return Digest(count)
    trend, partial = _trend(telling, shape, at, covered)
    if covered and shape.looks_back and shape.period is not None and count > 1:
        # A change to or from half a period says nothing.
        telling = [row for row in telling if covered.is_comparable(row[shape.period], shape.looks_back)]
        if not telling or rows.truncated:
            return Digest(count, partial=partial)
        trend = None
    highest, lowest = _extreme(max, telling, at, highs), _extreme(min, telling, at, lows)
    return Digest(count, total if shape.adds_up and is_number(total) else None, highest, lowest, trend, partial)


def _count_only(rows: Rows, run: Callable[[str], Rows]) -> Digest:
    return Digest(run(f"SELECT count(*) FROM ({rows.sql}) AS result").rows[0][0] if rows.truncated else len(rows.rows))


def is_number(value: Any) -> bool:
    kind = type(value)
    return kind is int or kind is Decimal or (kind is float and math.isfinite(value))


def _sum(values: list[Any]) -> Number:
    return math.fsum(values) if values and isinstance(values[0], float) else sum(values)


def _extreme(pick: Callable[..., Any], rows: list[Row], at: int, known_count: int) -> Extreme:
    value = pick(row[at] for row in rows)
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


def _telling_rows_sql(rows: Rows, at: int, period: int | None) -> str:
    """The whole result's count, sum and ties, beside its rows at either end by measure and by period."""
    names = ", ".join(f"c{position}" for position in range(len(rows.columns)))
    ends = [(at, NAMED_TIES), *([] if period is None else [(period, _EDGE_PERIODS)])]
    picks = " UNION ".join(
        f"(SELECT * FROM whole_result ORDER BY c{by} {way} NULLS LAST LIMIT {keep})"
        for by, keep in ends
        for way in ("DESC", "ASC")
    )
    ties = ", ".join(f"count(*) FILTER (c{at} = (SELECT {end}(c{at}) FROM whole_result))" for end in ("max", "min"))
    # Scanning one table again for the column that is needed is quicker than keeping a copy of every column.
    kept = "" if _MORE_THAN_A_SCAN.search(rows.sql) else "NOT "
    return (
        f"WITH whole_result({names}) AS {kept}MATERIALIZED ({rows.sql}) SELECT * "
        f"FROM (SELECT count(*), sum(c{at}), {ties} FROM whole_result) AS totals(n, total, highs, lows) "
        f"CROSS JOIN ({picks}) AS telling ORDER BY {names}"
    )
