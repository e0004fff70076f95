"""Settle the periods that a request leaves open, from the days that the data covers."""

from dataclasses import dataclass
from datetime import date

from tieout.analysis.forms import Form, by_period
from tieout.analysis.spans import UNITS, Span, Unit, complete_periods, next_periods, number_of
from tieout.analysis.subject import CannotAnalyse, Source, Subject, number
from tieout.answering.from_analysis.requests import Ahead, Why
from tieout.linking.meanings import Period
from tieout.linking.periods import PLACEHOLDER_YEAR, shifted
from tieout.steps.forecast import MAX_HORIZON, MIN_PERIODS
from tieout.steps.periods import bucket_days

_ENOUGH_PERIODS = 12
"""With fewer quarters or years than this, they are forecast month by month."""


@dataclass(frozen=True)
class Calendar:
    covered: Span
    finest: Unit
    today: date

    def usual_unit(self, periods: int = 2) -> Unit:
        """Months, unless the data is coarser, or too short to have this many."""
        units = UNITS[UNITS.index(self.finest) : max(UNITS.index(self.finest), UNITS.index("month")) + 1]
        return next(
            (each for each in reversed(units) if len(complete_periods(self.covered, each)) >= periods), units[-1]
        )

    def compared(self, why: Why, period: Span | None) -> tuple[Span | None, Span | None]:
        """The period and its baseline. `period` is that of the last answer, which lends its year."""
        against = why.baseline
        if why.period is not None:
            year = _dated(against) or period
            period = self.past(why.period, year)
            if why.period.yearless and _dated(against) and year and (year.months == 12 or period.overlaps(year)):
                period = self.past(why.period, None)
        if against is None:
            return period, None
        if not isinstance(against, Period):
            period = period or self.latest(why.unit or self.usual_unit())
            steps = {"day": 1, "week": 7}.get(against)
            if against == "year":
                return period, period.year_earlier()
            return period, period.days_later(-steps) if steps else period.months_later(
                -3 if against == "quarter" else -1
            )
        baseline = self.nearest(against, period) if against.yearless and period else self.past(against, None)
        if period is None:
            unit = next((each for each in UNITS if each == against.grain), None)
            if unit is None:
                raise CannotAnalyse(f"Name the period to compare with {baseline.words}.")
            present = Span.numbered(number_of(min(self.today, self.covered.last), unit), unit)
            period = present if against.relative or unit == "year" else self.latest(unit)
        elif baseline.months == 12 and period.days < baseline.days - 1:  # "March against last year"
            years = 1 if against.relative else period.first.year - baseline.first.year
            baseline = period.months_later(-12 * years)
        return period, baseline

    def latest(self, unit: Unit) -> Span:
        return Span.numbered(complete_periods(self.covered, unit).stop - 1, unit)

    def past(self, period: Period, near: Span | None) -> Span:
        """One with no year is the latest that has begun by the end of `near`, or of the data."""
        if period.latest and (unit := next((each for each in UNITS if each == period.grain), None)):
            return Span.numbered(number_of(self.covered.last, unit), unit)
        if not period.yearless:
            return Span(period.first, period.after)
        last = min(self.covered.last, date(near.last.year, 12, 31) if near else date.max)
        return next(span for span in reversed(_occurrences(period, last.year)) if span.first <= last)

    def nearest(self, period: Period, to: Span) -> Span:
        spans = [each for each in _occurrences(period, to.first.year) if not each.overlaps(to)]
        return min(spans, key=lambda each: (not each.overlaps(self.covered), abs(each.first - to.first)))

    def horizon(self, ahead: Ahead, *, adds: bool) -> tuple[Unit | None, int | Span]:
        """What to forecast by, and how far."""
        own: Unit | None
        if ahead.count is not None:
            count, own = ahead.count
            if count > MAX_HORIZON:
                raise CannotAnalyse(f"That is too far ahead. Ask for at most {MAX_HORIZON} {own}s.")
            span = Span.covering(next_periods(self.covered, own, count), own)
            if own == "year" and "year" not in (self.finest, ahead.unit):
                own, span = None, Span.covering(next_periods(self.covered, "month", 12 * count), "month")
        elif (period := ahead.period) is not None:
            own = next((each for each in UNITS if each == period.grain), None)
            spans = (
                _occurrences(period, self.covered.last.year) if period.yearless else [Span(period.first, period.after)]
            )
            span = next((each for each in spans if each.after > self.covered.after), spans[-1])
        else:
            return ahead.unit or self.usual_unit(MIN_PERIODS), 3
        if ahead.from_now and span.after > self.covered.after:
            span = Span(self.covered.after, span.after)
        if ahead.unit is not None:
            return ahead.unit, span
        if own in ("quarter", "year"):
            several = ahead.count is not None and ahead.count[0] > 1
            enough = len(complete_periods(self.covered, own)) >= _ENOUGH_PERIODS
            own = own if enough and not ahead.from_now and (several or not adds) else None
        return own or (None if span.after.day == 1 or self.finest != "day" else "day"), span


def notable_step(
    subject: Subject, source: Source, form: Form, within: Span, unit: Unit, sign: int, *, largest: bool
) -> Span | None:
    """The latest or the largest step between complete periods that went the way asked. None if none did."""
    periods = complete_periods(within, unit)
    if len(periods) < 2:
        return None
    query = by_period(subject, form, unit, source.during(subject.time, Span.covering(periods, unit)))
    found = ((bucket_days(bucket, unit), number(value)) for bucket, value in source.fetch(query).rows)
    values = {number_of(days[0], unit): value for days, value in found if days and value is not None}
    steps = {each: value - values[each - 1] for each, value in values.items() if each - 1 in values}
    fitting = [each for each, step in steps.items() if step * sign > 0 or not sign]
    best = max(fitting, key=lambda each: (abs(steps[each]) * largest, each), default=None)
    return None if best is None else Span.numbered(best, unit)


def _dated(period: Period | Unit | None) -> Span | None:
    return Span(period.first, period.after) if isinstance(period, Period) and not period.yearless else None


def _occurrences(period: Period, year: int) -> list[Span]:
    moved = (shifted(period, 12 * (each - PLACEHOLDER_YEAR)) for each in (year - 1, year, year + 1))
    return [Span(each.first, each.after) for each in moved]
