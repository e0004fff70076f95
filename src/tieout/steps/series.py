"""What the explain and forecast steps share: a source for a subject, and the days that it has data for."""

import math
from dataclasses import dataclass
from datetime import date, datetime

from tieout.analysis.forms import Form, form_of
from tieout.analysis.spans import DAY, Span, Unit, number_of
from tieout.analysis.subject import CannotAnalyse, Source, Subject, defining, require_history
from tieout.semantic import query as q
from tieout.semantic.kinds import field_of
from tieout.steps.plan import Data

_LEAST_GAP_DAYS: tuple[tuple[Unit, float], ...] = (("year", 300), ("quarter", 80), ("month", 25), ("week", 6))
_STRAY_DAYS = 31
_FRIDAY = 4
_AFTERNOON = 15


def open_source(subject: Subject, data: Data) -> tuple[Source, Form]:
    model = defining(data.model, subject.defines)
    require_history(subject, model)
    form = form_of(subject, model)
    return Source(defining(model, form.defines), data.fetch_sql), form


def days_covered(subject: Subject, source: Source, *, past_only: bool = False) -> Span:
    """From the first day of the time column to its last whole one. A date that stands for a period covers it."""
    dates, unit, as_of = _dates(subject.time, source), finest_unit(subject.time, source), source.model.as_of
    first, last = (Span.numbered(number_of(each, unit), unit) for each in (dates.low, dates.high))
    if (past_only or source.model.as_of_declared) and dates.low <= as_of < dates.high - _STRAY_DAYS * DAY:
        return Span(dates.low, as_of + DAY)
    if unit != "day" and (dates.low, dates.high) in ((first.first, last.first), (first.last, last.last)):
        return Span(first.first, last.after)
    end = dates.high - DAY * dates.ends_early
    weekend = 2 * DAY * (end.weekday() == _FRIDAY and dates.gap_days > 1.3)
    # Rows that come every few days still cover a month whose last day has none.
    month = Span.numbered(number_of(end, "month"), "month")
    slack = min(math.ceil(dates.gap_days) - 1, _STRAY_DAYS) * DAY
    return Span(dates.low, month.after if end + max(slack, weekend) >= month.last else end + weekend + DAY)


def last_date(time: q.Column, source: Source) -> date:
    return _dates(time, source).high


def finest_unit(time: q.Column, source: Source) -> Unit:
    """Dates that are a month apart say nothing about weeks."""
    gap = _dates(time, source).gap_days
    return "year" if source.in_years(time) else next((unit for unit, least in _LEAST_GAP_DAYS if gap >= least), "day")


@dataclass(frozen=True)
class _Dates:
    low: date
    high: date
    gap_days: float
    """The mean time between distinct values."""
    ends_early: bool = False
    """Rows come all day, and stop early on the last."""


def _dates(time: q.Column, source: Source) -> _Dates:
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
    if last.year == date.max.year or first.year == date.min.year:  # A placeholder for "never" or "always".
        return _Dates(max(first, date(1900, 1, 1)), min(last, source.model.as_of), 1)
    gap = (last - first).days / max(count - 1, 1)
    return _Dates(first, last, gap, isinstance(high, datetime) and 0 < gap < 0.1 and high.hour < _AFTERNOON)


def _day(value: object) -> date | None:
    if isinstance(value, int) and date.min.year <= value <= date.max.year:
        return date(value, 1, 1)
    return value.date() if isinstance(value, datetime) else value if isinstance(value, date) else None
