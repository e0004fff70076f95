"""What the explain and forecast steps share: a source for a subject, and the days that it has data for."""

import math
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary

from tieout.analysis.forms import Form, form_of, summed_level
from tieout.analysis.spans import DAY, Span, Unit, number_of
from tieout.analysis.subject import CannotAnalyse, Source, Subject, defining, require_history
from tieout.semantic import query as q
from tieout.semantic.kinds import field_of
from tieout.semantic.levels import is_snapshot
from tieout.semantic.model import Field
from tieout.steps.plan import Data
from tieout.warehouse.rows import Rows

_LEAST_GAP_DAYS: tuple[tuple[Unit, float], ...] = (("year", 300), ("quarter", 80), ("month", 25), ("week", 6))
_STRAY_DAYS = 31
_FRIDAY = 4
_AFTERNOON = 15
_WEEK = 7
_fetched: WeakKeyDictionary[Data, dict[str, Rows]] = WeakKeyDictionary()
"""A turn's planner and its step read the same dates."""


def open_source(subject: Subject, data: Data) -> tuple[Source, Form]:
    model = defining(data.model, subject.defines)
    require_history(subject, model)
    form = form_of(subject, model)
    source = Source(defining(model, form.defines), data.fetch_sql, _fetched.setdefault(data, {}))
    if (level := summed_level(subject, model)) and _holds_snapshots(level, subject.time, source):
        form = replace(form, adds=False, level=True)
    return source, form


def _holds_snapshots(level: Field, time: q.Column, source: Source) -> bool:
    """Its rows are the same things again on each date, and not events that have an identity of their own."""
    entity = source.model.entities[time.table]
    regular = _dates(time, source).weekday is not None or _is_periodic(time, source)
    return is_snapshot(entity, level) or time.name in entity.key or (regular and not (entity.key and entity.label))


def _is_periodic(time: q.Column, source: Source) -> bool:
    dates, unit = _dates(time, source), finest_unit(time, source)
    first, last = (Span.numbered(number_of(each, unit), unit) for each in (dates.low, dates.high))
    return unit != "day" and (dates.low, dates.high) in ((first.first, last.first), (first.last, last.last))


def days_covered(subject: Subject, source: Source, *, past_only: bool = False) -> Span:
    """From the first day of the time column to its last whole one. A date that stands for a period covers it."""
    dates, unit, as_of = _dates(subject.time, source), finest_unit(subject.time, source), source.model.as_of
    if (past_only or source.model.as_of_declared) and dates.low <= as_of < dates.high - _STRAY_DAYS * DAY:
        return Span(dates.low, as_of + DAY)
    if _is_periodic(subject.time, source):
        return Span.covering(range(number_of(dates.low, unit), number_of(dates.high, unit) + 1), unit)
    end = dates.high - DAY * dates.ends_early
    weekend = 2 * DAY * (end.weekday() == _FRIDAY and dates.gap_days > 1.3)
    # Rows that come every few days still cover a month whose last day has none.
    month = Span.numbered(number_of(end, "month"), "month")
    slack = min(math.ceil(dates.gap_days) - 1, _STRAY_DAYS) * DAY
    return Span(dates.low, month.after if end + max(slack, weekend) >= month.last else end + weekend + DAY)


def last_date(time: q.Column, source: Source) -> date:
    return _dates(time, source).high


def last_date_in(span: Span, time: q.Column, source: Source) -> date | None:
    latest = q.Query(time.table, (q.Aggregate("max", time.table, time),), source.during(time, span))
    return _day(source.fetch(latest).rows[0][0])


def strays_noted(time: q.Column, source: Source) -> str | None:
    """A sentence on the rows that are dated outside `days_covered`, if there are any."""
    if not (count := _dates(time, source).strays):
        return None
    rows = "1 row has" if count == 1 else f"{count:,} rows have"
    return f"{rows} a stray {field_of(time, source.model).words}, far from all the rest, and took no part."


def silences(time: q.Column, source: Source) -> tuple[Span, ...]:
    """Runs of days with no rows that are far longer than the table's usual ones, as when a load has failed."""
    return _dates(time, source).silences


def weekday_of(time: q.Column, source: Source) -> int | None:
    """The day of the week, from 0 for Monday, when every row is dated on the same one."""
    return _dates(time, source).weekday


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
    weekday: int | None = None
    strays: int = 0
    """How many rows are dated far outside the rest, and do not count towards `low` and `high`."""
    silences: tuple[Span, ...] = ()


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
    gap, strays, weekday = (last - first).days / max(count - 1, 1), 0, None
    silent: tuple[Span, ...] = ()
    unbroken = field.kind == "date" and (last - first).days - count < _WEEK
    if not (unbroken or source.in_years(time)):
        by_day = _rows_by_day(time, source)
        days = _without_strays(by_day)
        strays = sum(by_day.values()) - sum(by_day[each] for each in days)
        if strays:
            high = high if days[-1] == last else None
            first, last = days[0], days[-1]
            gap = (last - first).days / max(count - len(by_day) + len(days) - 1, 1)
        silent = _silences(days)
        if len(days) > 4 and gap < 2 * _WEEK and len({each.weekday() for each in days}) == 1:
            weekday = first.weekday()
    if last.year == date.max.year or first.year == date.min.year:  # A placeholder for "never" or "always".
        return _Dates(max(first, date(1900, 1, 1)), min(last, source.model.as_of), 1)
    ends_early = isinstance(high, datetime) and 0 < gap < 0.1 and high.hour < _AFTERNOON
    return _Dates(first, last, gap, ends_early, weekday, strays, silent)


def _rows_by_day(time: q.Column, source: Source) -> dict[date, int]:
    bucket = q.TimeBucket("day", time)
    rows = source.fetch(q.Query(time.table, (bucket, q.Aggregate("count", time.table)), group_by=(bucket,))).rows
    return {day: count for value, count in rows if (day := _day(value))}


def _without_strays(rows: dict[date, int]) -> list[date]:
    """The days in order, less a few rows beyond a long gap at either end. One mistyped year would otherwise make a
    half-finished month look whole.

    >>> usual = {date(2024, 1, 1) + at * DAY: 5 for at in range(100)}
    >>> _without_strays(usual | {date(2042, 1, 9): 1})[-1]
    datetime.date(2024, 4, 9)
    """
    days, total = sorted(rows), sum(rows.values())
    few = total * min(0.01, 0.25 / (len({(each.year, each.month) for each in days}) or 1))
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    before = list(accumulate(rows[each] for each in days))
    usual = [gap for gap, count in zip(gaps, before, strict=False) if few < count < total - few]
    long = [at for at, gap in enumerate(gaps) if gap > max(_WEEK, 2 * max(usual, default=gap))]
    start = max((at + 1 for at in long if before[at] <= few), default=0)
    return days[start : min((at + 1 for at in long if at >= start), default=len(days))]


def _silences(days: list[date]) -> tuple[Span, ...]:
    gaps = sorted((later - earlier).days for earlier, later in pairwise(days))
    longest = max(_WEEK, 3 * gaps[int(0.95 * len(gaps))]) if gaps else 0
    return tuple(Span(earlier + DAY, later) for earlier, later in pairwise(days) if (later - earlier).days > longest)


def _day(value: object) -> date | None:
    if isinstance(value, int) and date.min.year <= value <= date.max.year:
        return date(value, 1, 1)
    return value.date() if isinstance(value, datetime) else value if isinstance(value, date) else None
