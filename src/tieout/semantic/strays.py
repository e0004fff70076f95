"""Tell a few mistyped dates from the days that a table really covers."""

from collections.abc import Mapping
from datetime import date
from itertools import accumulate, pairwise

_WEEK = 7


def without_strays(rows: Mapping[date, int], *, least: int = 0) -> list[date]:
    """The days in order, less a few rows beyond a long gap at either end. `least` rows count as few in any table.

    >>> usual = {date(2024, 1, day): 20 for day in range(1, 21)}
    >>> without_strays(usual | {date(2042, 1, 9): 1})[-1]
    datetime.date(2024, 1, 20)
    """
    days, total = sorted(rows), sum(rows.values())
    few = max(least, total * min(0.01, 0.25 / (len({(each.year, each.month) for each in days}) or 1)))
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    before = list(accumulate(rows[each] for each in days))
    usual = max((gap for gap, count in zip(gaps, before, strict=False) if few < count < total - few), default=0)
    long = [at for at, gap in enumerate(gaps) if gap > max(_WEEK, 2 * usual)]
    start = max((at + 1 for at in long if before[at] <= few), default=0)
    return days[start : min((at + 1 for at in long if at >= start), default=len(days))]
