"""Turn a query's periods into an unbroken series."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

from tieout.analysis.spans import Span, Unit

SEASONS: dict[Unit, int] = {"day": 7, "week": 52, "month": 12, "quarter": 4, "year": 1}
_SURELY_SOME = 8
"""With this many rows in the usual period, a period with none is not chance."""
_LONG_GAP = 6
_LONGEST_RAMP = 3
_CYCLES = 1.5


def fewest_for_a_pattern(season: int) -> int:
    """How many periods hold a cycle and a half of steps from one to the next.

    >>> fewest_for_a_pattern(12)
    19
    """
    return math.ceil(_CYCLES * season) + 1


@dataclass(frozen=True)
class History:
    first: int
    """The number of its first period."""
    values: list[float]
    zeros: int
    """How many periods had no rows, and count as zero."""
    estimated: tuple[int, ...]
    """The periods that had no value, and were filled in from their neighbours."""
    ramp: int
    """How many periods before the first were far below all the rest, and are left out."""


def unbroken(
    found: dict[int, tuple[float, int]], last: int, unit: Unit, *, zero_when_empty: bool, busy: frozenset[int]
) -> History:
    """`found` gives the value and the number of rows of each period that has any, up to `last`. `busy` holds the
    periods in which the table has rows of any kind: a period outside it may be one whose data is missing.

    >>> unbroken({1: (10.0, 50), 3: (30.0, 50)}, 3, "month", zero_when_empty=True, busy=frozenset({1, 3})).values
    [10.0, 20.0, 30.0]
    >>> unbroken({1: (10.0, 50), 3: (30.0, 50)}, 3, "month", zero_when_empty=True, busy=frozenset({1, 2, 3})).values
    [10.0, 0.0, 30.0]
    """
    numbers, season = sorted(found), SEASONS[unit]
    # A few stray rows, long before the rest, are not where the history starts.
    for at in range(len(numbers) // 4, 0, -1):
        if numbers[at] - numbers[at - 1] > max(_LONG_GAP, season, len(numbers) // 2):
            numbers = numbers[at:]
            break
    counts = [found[each][1] for each in numbers]
    regular = median(counts) >= _SURELY_SOME or (len(set(counts)) == 1 and len(numbers) > 0.75 * (last - numbers[0]))
    values, zeros, estimated = [], 0, []
    for each in range(numbers[0], last + 1):
        if each in found:
            values.append(found[each][0])
            continue
        twins = range(numbers[0] + (each - numbers[0]) % season, last + 1, season)
        always_closed = season > 1 and len(twins) > 1 and not any(twin in found for twin in twins)
        if zero_when_empty and (each in busy or always_closed or not regular):
            values.append(0.0)
            zeros += 1
        else:
            following = next((other for other in numbers if other > each), None)
            values.append(
                values[-1] + (0 if following is None else (found[following][0] - values[-1]) / (following - each + 1))
            )
            estimated.append(each)
    ramp = _ramp(values) if zero_when_empty else 0
    return History(numbers[0] + ramp, values[ramp:], zeros, tuple(estimated), ramp)


def _ramp(values: list[float]) -> int:
    """Payments lag the invoices of a new ledger, so its first months are low for a reason that will not return."""
    lengths = range(_LONGEST_RAMP, 0, -1) if len(values) > 12 + _LONGEST_RAMP else ()
    return next((count for count in lengths if 0 < max(values[:count]) < 0.75 * min(values[count:])), 0)


def calendars(numbers: range, unit: Unit, weekday: int | None = None) -> list[list[float]]:
    """Each period's days, and its days from Monday to Friday; or its weeks, for rows that are all on one `weekday`."""
    if unit not in ("month", "quarter"):
        return []
    spans = [Span.numbered(each, unit) for each in numbers]
    kinds: list[Collection[int]] = [range(7), range(5)] if weekday is None else [[weekday]]
    return [[float(span.count(weekdays)) for span in spans] for weekdays in kinds]
