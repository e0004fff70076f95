"""What the explain and forecast steps share: a source for a subject, and the days that it has data for."""

from datetime import date, datetime

from tieout.analysis.forms import Form, form_of
from tieout.analysis.spans import DAY, Span, Unit, number_of
from tieout.analysis.subject import CannotAnalyse, Source, Subject, defining, require_history
from tieout.semantic import query as q
from tieout.semantic.kinds import field_of
from tieout.steps.periods import coverage
from tieout.steps.plan import Data

_LEAST_GAP_DAYS: tuple[tuple[Unit, float], ...] = (("year", 300), ("quarter", 80), ("month", 25), ("week", 6))
_STRAY_DAYS = 31


def open_source(subject: Subject, data: Data) -> tuple[Source, Form]:
    model = defining(data.model, subject.defines)
    require_history(subject, model)
    form = form_of(subject, model)
    return Source(defining(model, form.defines), data.fetch_sql), form


def days_covered(subject: Subject, source: Source, *, past_only: bool = False) -> Span:
    """From the first day of the time column to its last. A date that stands for a whole period covers it."""
    low, high, _ = _dates(subject.time, source)
    unit = finest_unit(subject.time, source)
    starts = Span.numbered(number_of(low, unit), unit), Span.numbered(number_of(high, unit), unit)
    stands_for = (low, high) in ((starts[0].first, starts[1].first), (starts[0].last, starts[1].last))
    if unit == "day" or not stands_for:
        known = coverage(q.TimeBucket("day", subject.time), q.Query(subject.table, ()), source.model)
        covered = Span(low, high + DAY) if known.first == date.min else Span(known.first, known.last + DAY)
    else:
        covered = Span(starts[0].first, starts[1].after)
    as_of = source.model.as_of
    if (past_only or source.model.as_of_declared) and high > as_of + _STRAY_DAYS * DAY and low <= as_of:
        return Span(covered.first, as_of + DAY)
    return covered


def finest_unit(time: q.Column, source: Source) -> Unit:
    """Dates that are a month apart say nothing about weeks."""
    low, high, count = _dates(time, source)
    gap = (high - low).days / max(count - 1, 1)
    return "year" if source.in_years(time) else next((unit for unit, least in _LEAST_GAP_DAYS if gap >= least), "day")


def _dates(time: q.Column, source: Source) -> tuple[date, date, int]:
    """The earliest, the latest, and how many there are."""
    field = field_of(time, source.model)
    low: object
    high: object
    if field.profile is not None and field.profile.low is not None:
        low, high, count = field.profile.low, field.profile.high, field.profile.distinct
    else:
        ends = q.Aggregate("min", time.table, time), q.Aggregate("max", time.table, time)
        distinct = q.Aggregate("count", time.table, time, distinct=True)
        low, high, count = source.fetch(q.Query(time.table, (*ends, distinct))).rows[0]
    days = [_day(each) for each in (low, high)]
    if days[0] is None or days[1] is None:
        raise CannotAnalyse(f"{field.words.capitalize()} holds no dates. Name another date.")
    if days[1].year == date.max.year or days[0].year == date.min.year:  # A placeholder for "never" or "always".
        return max(days[0], date(1900, 1, 1)), min(days[1], source.model.as_of), 10**6
    return days[0], days[1], count


def _day(value: object) -> date | None:
    if isinstance(value, int) and date.min.year <= value <= date.max.year:
        return date(value, 1, 1)
    return value.date() if isinstance(value, datetime) else value if isinstance(value, date) else None
