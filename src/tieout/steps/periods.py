"""Which periods the data covers from start to end."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from tieout.semantic.model import SemanticModel
from tieout.semantic.query import (
    Column,
    Compare,
    During,
    Expression,
    Filter,
    Grain,
    Query,
    TimeBucket,
    Value,
    conjuncts,
)
from tieout.warehouse.catalog import Profile

Days = tuple[date, date]
"""The first and last day of a period."""

_DAY = timedelta(days=1)
_MONTHS: dict[Grain, int] = {"month": 1, "quarter": 3, "fiscal_quarter": 3, "year": 12, "fiscal_year": 12}
_LABEL = re.compile(r"(?:FY)?(\d{1,4})(?:-Q(\d)|-(\d\d))?")
_MAX_SLACK_DAYS = 30


@dataclass(frozen=True)
class Stored:
    """The days that a column of dates runs over."""

    low: date
    high: date
    first: date
    """From `first` to `last` counts as covered, which allows for the usual gap between rows."""
    last: date


@dataclass(frozen=True)
class Coverage:
    """The days that a series has data for."""

    grain: Grain
    fiscal_year_start: int
    first: date
    last: date
    stored_from: date
    """A change looks back past the query's filter, as far as this."""

    def is_whole(self, bucket: object) -> bool:
        days = bucket_days(bucket, self.grain, self.fiscal_year_start)
        return days is not None and self.first <= days[0] and days[1] <= self.last

    def is_comparable(self, bucket: object, periods: int) -> bool:
        """Whether both the period and the one `periods` before it are whole."""
        if not self.is_whole(bucket) or not (days := bucket_days(bucket, self.grain, self.fiscal_year_start)):
            return False
        if self.grain in _MONTHS:
            month = _month_of(days[0]) - periods * _MONTHS[self.grain]
            return month >= 12 and _first_of(month) >= self.stored_from
        return (days[0] - self.stored_from).days >= periods * (7 if self.grain == "week" else 1)


def bucket_days(bucket: object, grain: Grain, fiscal_year_start: int = 1) -> Days | None:
    """The first and last day of a time bucket, from the way it is shown.

    >>> [str(day) for day in bucket_days("FY2025-Q1", "fiscal_quarter", fiscal_year_start=4)]
    ['2024-04-01', '2024-06-30']
    """
    try:
        if grain in ("day", "week"):
            start = date.fromisoformat(str(bucket)[:10])
            return start, start + _DAY * (6 if grain == "week" else 0)
        if not (label := _LABEL.fullmatch(str(bucket))):
            return None
        month = 12 * int(label[1]) + (3 * int(label[2]) - 3 if label[2] else int(label[3] or 1) - 1)
        month -= (13 - fiscal_year_start) % 12 if grain.startswith("fiscal") else 0
        return _first_of(month), _first_of(month + _MONTHS[grain]) - _DAY
    except (ValueError, OverflowError):  # No date, or a placeholder at the calendar's end such as 9999-12-31.
        return None


def bucket_around(day: date, grain: Grain, fiscal_year_start: int = 1) -> Days:
    """
    >>> [str(day) for day in bucket_around(date(2024, 2, 9), "fiscal_year", fiscal_year_start=4)]
    ['2023-04-01', '2024-03-31']
    """
    if grain not in _MONTHS:
        start = day - _DAY * (day.weekday() if grain == "week" else 0)
        return start, start + _DAY * (6 if grain == "week" else 0)
    month = _month_of(day)
    month -= (month - (fiscal_year_start - 1 if grain.startswith("fiscal") else 0)) % _MONTHS[grain]
    return _first_of(month), _first_of(month + _MONTHS[grain]) - _DAY


def buckets_from(first: object, last: object, grain: Grain) -> int | None:
    """How many there are from one to the other, counting both.

    >>> buckets_from("2023-Q4", "2024-Q2", "quarter")
    3
    """
    if not (start := bucket_days(first, grain)) or not (end := bucket_days(last, grain)):
        return None
    if grain in _MONTHS:
        return (_month_of(end[0]) - _month_of(start[0])) // _MONTHS[grain] + 1
    return (end[0] - start[0]).days // (7 if grain == "week" else 1) + 1


def coverage(bucket: TimeBucket, query: Query, model: SemanticModel) -> Coverage:
    stored = stored_days(bucket.of, model)
    stored_from, stored_to = (stored.first, stored.last) if stored else (date.min, model.as_of)
    if model.as_of_declared:
        stored_to = min(stored_to, model.as_of)
    first, last = window(bucket.of, conjuncts(query.where))
    return Coverage(bucket.grain, model.fiscal_year_start, max(first, stored_from), min(last, stored_to), stored_from)


def window(dated: Expression, tests: Iterable[Filter]) -> Days:
    """The first and last day that all the tests let through."""
    first, last = date.min, date.max
    for test in tests:
        match test:
            case During(of, start, end) if of == dated:
                first, last = max(first, start or first), min(last, end - _DAY if end else last)
            case Compare(">" | ">=" as operator, of, Value(date() as day)) if of == dated:
                first = max(first, _day(day) + _DAY * (operator == ">" and _day(day) < date.max))
            case Compare("<" | "<=" as operator, of, Value(date() as day)) if of == dated:
                last = min(last, _day(day) - _DAY * (operator == "<" and _day(day) > date.min))
    return first, last


def stored_days(dated: Expression, model: SemanticModel) -> Stored | None:
    if not isinstance(dated, Column) or (own := _profiled(model.field(dated.table, dated.name).profile)) is None:
        return None
    # If the last leaver left in May and people were hired until December, May is complete.
    entity = model.entities[dated.table]
    main = _profiled(entity.fields[entity.time].profile) if entity.time and entity.time != dated.name else None
    if main and own.high < main.high <= model.as_of:
        return replace(own, high=main.high, last=max(own.last, main.last))
    return own


def _profiled(profile: Profile | None) -> Stored | None:
    if profile is None or not isinstance(profile.low, date) or not isinstance(profile.high, date):
        return None
    low, high = _day(profile.low), _day(profile.high)
    if high.year == date.max.year or low.year == date.min.year:
        return None
    days = [low, high, *(_day(each) for each in profile.common if isinstance(each, date))]
    opening, closing = all(day.day == 1 for day in days), all((day + _DAY).day == 1 for day in days)
    if profile.distinct > 1 and (opening or closing):  # Each date stands for its month, its quarter or its year.
        apart = math.gcd(*(_month_of(day) - _month_of(low) for day in days))
        months = next(count for count in (12, 3, 1) if apart % count == 0)
        back = 0 if opening else months - 1
        low, high = _first_of(_month_of(low) - back), _first_of(_month_of(high) - back + months) - _DAY
        return Stored(low, high, low, high)
    # Rows dated once a week still cover the six days between.
    usual_gap = (high - low).days / max(profile.distinct - 1, 1)
    slack = _DAY * max(0, min(math.ceil(usual_gap) - 1, _MAX_SLACK_DAYS))
    return Stored(low, high, low - slack, high + slack)


def _month_of(day: date) -> int:
    return 12 * day.year + day.month - 1


def _first_of(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
