"""How far a period that has begun has got, and how much of it is usually still to come."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from tieout.analysis.spans import DAY, Span, Unit, number_of


@dataclass(frozen=True)
class UnderWay:
    so_far: float
    share_left: float
    """Of a whole period's figure."""


def under_way(by_day: Mapping[date, float], earlier: range, unit: Unit, begun: Span) -> UnderWay:
    """`begun` is the part of the period that the data covers. The `earlier` periods are cut at the same day.

    >>> month_ends = {date(2024, 4, 30): 70.0, date(2024, 5, 31): 70.0}
    >>> june = number_of(date(2024, 6, 1), "month")
    >>> under_way(month_ends, range(june - 2, june), "month", Span(date(2024, 6, 1), date(2024, 6, 21)))
    UnderWay(so_far=0.0, share_left=1.0)
    """
    sizes: tuple[list[float], list[float]] = ([], [])
    for period in (Span.numbered(each, unit) for each in earlier):
        for at in range(period.days):
            sizes[at >= begun.days].append(abs(by_day.get(period.first + at * DAY, 0.0)))
    left = Span.numbered(number_of(begun.first, unit), unit).days - begun.days
    rates = [math.fsum(each) / len(each) for each in sizes] if all(sizes) and any(map(any, sizes)) else [1.0, 1.0]
    so_far = math.fsum(value for day, value in by_day.items() if day >= begun.first)
    return UnderWay(so_far, rates[1] * left / (rates[0] * begun.days + rates[1] * left))
