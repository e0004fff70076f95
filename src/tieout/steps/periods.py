"""Which periods of a time series the data covers from start to end."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Column, Compare, During, Grain, Query, TimeBucket, Value, conjuncts

_DAY = timedelta(days=1)
_MONTHS: dict[Grain, int] = {"month": 1, "quarter": 3, "fiscal_quarter": 3, "year": 12, "fiscal_year": 12}
_LABEL = re.compile(r"(?:FY)?(\d{1,4})(?:-Q(\d)|-(\d\d))?")
_MAX_SLACK_DAYS = 30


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
            month = 12 * days[0].year + days[0].month - 1 - periods * _MONTHS[self.grain]
            return month >= 12 and _first_of(month) >= self.stored_from
        return (days[0] - self.stored_from).days >= periods * (7 if self.grain == "week" else 1)


def bucket_days(bucket: object, grain: Grain, fiscal_year_start: int = 1) -> tuple[date, date] | None:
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


def coverage(bucket: TimeBucket, query: Query, model: SemanticModel) -> Coverage:
    stored_from, last = _stored_days(bucket, model)
    first = stored_from
    if model.as_of_declared:
        last = min(last, model.as_of)
    for condition in conjuncts(query.where):
        match condition:
            case During(of, start, end) if of == bucket.of:
                first, last = max(first, start or first), min(last, end - _DAY if end else last)
            case Compare(">" | ">=" as operator, of, Value(date() as day)) if of == bucket.of:
                first = max(first, _day(day) + _DAY * (operator == ">"))
            case Compare("<" | "<=" as operator, of, Value(date() as day)) if of == bucket.of:
                last = min(last, _day(day) - _DAY * (operator == "<"))
    return Coverage(bucket.grain, model.fiscal_year_start, first, last, stored_from)


def _stored_days(bucket: TimeBucket, model: SemanticModel) -> tuple[date, date]:
    profile = model.field(bucket.of.table, bucket.of.name).profile if isinstance(bucket.of, Column) else None
    if profile is None or not isinstance(profile.low, date) or not isinstance(profile.high, date):
        return date.min, model.as_of
    low, high = _day(profile.low), _day(profile.high)
    if high.year == date.max.year or low.year == date.min.year:
        return date.min, model.as_of
    if profile.distinct > 1 and all(isinstance(each, date) and each.day == 1 for each in profile.common):
        return low, _first_of(12 * high.year + high.month) - _DAY  # Each date stands for its month.
    # Rows dated once a week still cover the six days between.
    usual_gap = (high - low).days / max(profile.distinct - 1, 1)
    slack = _DAY * max(0, min(math.ceil(usual_gap) - 1, _MAX_SLACK_DAYS))
    return low - slack, high + slack


def _first_of(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
