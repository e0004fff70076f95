"""Where a time column's dates start and end, how far apart they come, and which of them are amiss."""

import math
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from tieout.analysis.spans import DAY, Span, Unit, number_of
from tieout.analysis.subject import CannotAnalyse, Source
from tieout.semantic import query as q
from tieout.semantic.kinds import field_of
from tieout.semantic.model import SemanticModel
from tieout.semantic.strays import without_strays

_LEAST_GAP_DAYS: tuple[tuple[Unit, float], ...] = (("year", 300), ("quarter", 80), ("month", 25), ("week", 6))
_MONTH = 31
_WEEK = 7
_FRIDAY = 4
_AFTERNOON = 15


@dataclass(frozen=True)
class Dates:
    words: str
    low: date
    high: date
    gap_days: float
    """The mean time between distinct values."""
    finest: Unit
    """Dates that are a month apart say nothing about weeks."""
    ends_early: bool = False
    """Rows come all day, and stop early on the last."""
    weekday: int | None = None
    """From 0 for Monday, when every row is dated on the same day of the week."""
    strays: int = 0
    """How many rows are dated far outside the rest, and do not count towards `low` and `high`."""
    silences: tuple[Span, ...] = ()
    """Runs of days with no rows that are far longer than the usual ones, as when a load has failed."""

    @property
    def are_periods(self) -> bool:
        """Whether each stands for a whole week, month, quarter or year."""
        first, last = (Span.numbered(number_of(each, self.finest), self.finest) for each in (self.low, self.high))
        return self.finest != "day" and (self.low, self.high) in ((first.first, last.first), (first.last, last.last))

    @property
    def strays_noted(self) -> str | None:
        rows = "1 row has" if self.strays == 1 else f"{self.strays:,} rows have"
        return f"{rows} a stray {self.words}, far from all the rest, and took no part." if self.strays else None

    def covered(self, model: SemanticModel, *, past_only: bool = False) -> Span:
        """From the first day to the last whole one. A date that stands for a period covers it."""
        as_of, unit = model.as_of, self.finest
        if (past_only or model.as_of_declared) and self.low <= as_of < self.high - _MONTH * DAY:
            return Span(self.low, as_of + DAY)
        if self.are_periods:
            return Span.covering(range(number_of(self.low, unit), number_of(self.high, unit) + 1), unit)
        end = self.high - DAY * self.ends_early
        weekend = 2 * DAY * (end.weekday() == _FRIDAY and self.gap_days > 1.3)
        # Rows that come every few days still cover a month whose last day has none.
        month = Span.numbered(number_of(end, "month"), "month")
        slack = min(math.ceil(self.gap_days) - 1, _MONTH) * DAY
        return Span(self.low, month.after if end + max(slack, weekend) >= month.last else end + weekend + DAY)


def dates_of(time: q.Column, source: Source) -> Dates:
    if time not in source.memo:
        source.memo[time] = _survey(time, source)
    dates: Dates = source.memo[time]
    return dates


def last_date_in(span: Span, time: q.Column, source: Source) -> date | None:
    latest = q.Query(time.table, (q.Aggregate("max", time.table, time),), source.during(time, span))
    return _day(source.fetch(latest).rows[0][0])


def _survey(time: q.Column, source: Source) -> Dates:
    field = field_of(time, source.model)
    low: object
    high: object
    if field.profile is not None and field.profile.low is not None:
        low, high, count = field.profile.low, field.profile.high, field.profile.distinct
    else:
        ends = q.Aggregate("min", time.table, time), q.Aggregate("max", time.table, time)
        distinct = q.Aggregate("count", time.table, time, distinct=True)
        low, high, count = source.fetch(q.Query(time.table, (*ends, distinct))).rows[0]
    first, last = _day(low), _day(high)
    if first is None or last is None:
        raise CannotAnalyse(f"{field.words.capitalize()} holds no dates. Name another date.")
    gap, strays, weekday = (last - first).days / max(count - 1, 1), 0, None
    silent: tuple[Span, ...] = ()
    unbroken = field.kind == "date" and (last - first).days - count < _WEEK
    if not (unbroken or source.in_years(time)):
        by_day = _rows_by_day(time, source)
        days = without_strays(by_day)  # One mistyped year would make a half-finished month look whole.
        strays = sum(by_day.values()) - sum(by_day[each] for each in days)
        if strays:
            high = high if days[-1] == last else None
            first, last = days[0], days[-1]
            gap = (last - first).days / max(count - len(by_day) + len(days) - 1, 1)
        silent = _silences(days)
        if len(days) > 4 and gap < 2 * _WEEK and len({each.weekday() for each in days}) == 1:
            weekday = first.weekday()
    if last.year == date.max.year or first.year == date.min.year:  # A placeholder for "never" or "always".
        return Dates(field.words, max(first, date(1900, 1, 1)), min(last, source.model.as_of), 1, "day")
    ends_early = isinstance(high, datetime) and 0 < gap < 0.1 and high.hour < _AFTERNOON
    unit: Unit = (
        "year" if source.in_years(time) else next((unit for unit, least in _LEAST_GAP_DAYS if gap >= least), "day")
    )
    return Dates(field.words, first, last, gap, unit, ends_early, weekday, strays, silent)


def _rows_by_day(time: q.Column, source: Source) -> dict[date, int]:
    bucket = q.TimeBucket("day", time)
    rows = source.fetch(q.Query(time.table, (bucket, q.Aggregate("count", time.table)), group_by=(bucket,))).rows
    return {day: count for value, count in rows if (day := _day(value))}


def _silences(days: list[date]) -> tuple[Span, ...]:
    gaps = sorted((later - earlier).days for earlier, later in pairwise(days))
    longest = max(_WEEK, 3 * gaps[int(0.95 * len(gaps))]) if gaps else 0
    return tuple(Span(earlier + DAY, later) for earlier, later in pairwise(days) if (later - earlier).days > longest)


def _day(value: object) -> date | None:
    if isinstance(value, int) and date.min.year <= value <= date.max.year:
        return date(value, 1, 1)
    return value.date() if isinstance(value, datetime) else value if isinstance(value, date) else None
