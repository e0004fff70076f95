"""The forecast step: a measure's coming periods, with intervals and the method's error on its own past."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, ClassVar

from tieout.analysis.arguments import dimension_from, subject_from
from tieout.analysis.dates import dates_of
from tieout.analysis.dimensions import Dimension
from tieout.analysis.forms import Form, by_period
from tieout.analysis.history import SEASONS, History, calendars, unbroken
from tieout.analysis.spans import UNITS, Span, Unit, bucket_label, complete_periods, next_periods, number_of
from tieout.analysis.subject import CannotAnalyse, Names, Source, Subject, number, require_one_currency
from tieout.analysis.under_way import UnderWay, under_way
from tieout.events import Tool
from tieout.semantic import query as q
from tieout.semantic.model import SemanticModel
from tieout.semantic.reading.constants import day
from tieout.steps.cells import to_table
from tieout.steps.evidence import Computed
from tieout.steps.periods import bucket_days
from tieout.steps.plan import Computation, Data
from tieout.steps.series import open_source
from tieout.warehouse.rows import Rows

if TYPE_CHECKING:
    from tieout.analysis.smoothing import BackTest

MIN_PERIODS = 6
MAX_HORIZON = 366
MAX_GROUPS = 12
_SIGNIFICANT_DIGITS = 4
_LIKE_PERIODS = {"week": 12, "month": 12}
"""How many earlier periods show how one usually unfolds; for longer ones, three."""

Found = dict[int, tuple[float, int]]
"""By each period's number, its value and its count of rows."""
Members = dict[tuple[Any, ...], str | None]
"""The name of each group."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Outlook:
    """One series, and its forecast."""

    name: str | None
    """Its group, if the forecast is by group."""
    history: History
    estimates: dict[int, Estimate]
    """By period, for all from the end of the history."""
    total: Estimate | None
    """Over the periods asked for, with any that are already complete. None when periods do not add up."""
    actual: float
    """How much of the total is from complete periods."""
    so_far: float | None
    """The actual figure of the period under way, where its forecast builds on that."""
    seasonal: bool
    back_test: "BackTest"


@dataclass(frozen=True)
class Forecast(Computed):
    names: Names
    unit: Unit
    asked: range
    """The numbers of the periods asked for."""
    ahead: range
    """Those of them that are forecast."""
    outlooks: tuple[Outlook, ...]
    by: str | None
    too_short: tuple[str, ...]
    """The groups with too little history."""
    left_out: str | None
    """Why the last period of the data was not used, if it was not."""
    strays: str | None
    rest_from: date | None
    """The day that the forecast starts on, when only the rest of the period under way was asked for."""

    def days(self, numbers: range) -> Span:
        span = Span.covering(numbers, self.unit)
        return Span(self.rest_from, span.after) if self.rest_from and numbers.start == self.asked.start else span


@dataclass(frozen=True)
class ForecastSeries(Computation[Forecast]):
    tool: ClassVar[Tool] = "forecast"

    subject: Subject
    unit: Unit | None = None
    """None is months, or the data's own periods if they are longer."""
    horizon: int | Span = 3
    """A number of periods from the end of the data, or the days to cover."""
    by: Dimension | None = None

    def label(self, model: SemanticModel) -> str:
        return f"Forecast {self.subject.names(model).measure}"

    def perform(self, data: Data) -> Forecast:
        source, form = open_source(self.subject, data)
        require_one_currency(self.subject.query(*(self.by.groups if self.by else ())), source.model)
        names, dates = self.subject.names(data.model), dates_of(self.subject.time, source)
        covered, unit = dates.covered(data.model, past_only=True), self._unit(dates.finest, names)
        complete = complete_periods(covered, unit)
        _require_enough(len(complete), unit, names, covered, dates.finest)
        asked = self._asked(covered, complete, unit)
        found, members, rows = self._read(source, form, complete, unit)
        busy = self._busy(source, form, complete, unit, found)
        histories = {
            name: unbroken(periods, complete[-1], unit, zero_when_empty=form.zero_when_empty, busy=busy)
            for name, periods in found.items()
        }
        known = {name: len(history.values) - len(history.estimated) for name, history in histories.items()}
        _require_enough(max(known.values(), default=0), unit, names, covered, unit)
        steps, longest = asked.stop - complete.stop, max(len(each.values) for each in histories.values())
        if steps > min(longest, MAX_HORIZON):
            raise CannotAnalyse(
                f"That is {steps:,} {unit}s ahead, and there are {longest:,} of history. "
                f"Ask for at most {min(longest, MAX_HORIZON):,}."
            )
        begun = Span(Span.numbered(complete.stop, unit).first, covered.after)
        partial = begun.days > 0 and dates.high >= begun.first
        building = partial and form.adds and complete.stop in asked
        progress = self._under_way(source, form, complete, unit, begun, members) if building else {}
        rest = building and isinstance(self.horizon, Span) and self.horizon.first == covered.after
        forecaster = _Forecaster(asked, unit, form, names, dates.weekday, rest)
        outlooks = [
            forecaster.outlook(name, history, progress.get(name))
            for name, history in histories.items()
            if known[name] >= MIN_PERIODS
        ]
        outlooks.sort(key=lambda each: (-each.estimates[asked[-1]].value, each.name))
        ahead = range(max(asked.start, complete.stop), asked.stop)
        first = min(each.history.first for each in outlooks)
        used = Span.covering(range(first, complete.stop), unit)
        return Forecast(
            tables=(to_table(self._table(rows, outlooks, ahead, unit)),),
            derived=(),
            reading=f"{names.reading} Forecast for each {unit}{f' and {self.by.words}' if self.by else ''}, by "
            f"{names.time}, from its values {used.when}. Low and high bound an 80% interval."
            + f" It does not add up over time, so each {unit}'s last date is used."
            * form.level,
            names=names,
            unit=unit,
            asked=asked,
            ahead=ahead,
            outlooks=tuple(outlooks),
            by=self.by.words if self.by else None,
            too_short=tuple(str(name) for name in histories if known[name] < MIN_PERIODS),
            left_out=f"the data ends on {day(min(covered.last, dates.high))}" if partial else None,
            strays=dates.strays_noted,
            rest_from=covered.after if rest else None,
        )

    def _unit(self, finest: Unit, names: Names) -> Unit:
        if self.unit is not None and UNITS.index(self.unit) < UNITS.index(finest):
            raise CannotAnalyse(
                f"The values of {names.time} are about a {finest} apart. Ask for a forecast by {finest}."
            )
        return self.unit or max(finest, "month", key=UNITS.index)

    def _asked(self, covered: Span, complete: range, unit: Unit) -> range:
        if isinstance(self.horizon, int):
            return next_periods(covered, unit, self.horizon)
        asked = range(number_of(self.horizon.first, unit), number_of(self.horizon.last, unit) + 1)
        if asked.stop <= complete.stop:
            raise CannotAnalyse(
                f"The data already covers {self.horizon.words}. Ask for its figure, or for a later period."
            )
        return asked

    def _read(
        self, source: Source, form: Form, complete: range, unit: Unit
    ) -> tuple[dict[str | None, Found], Members, Rows]:
        groups = self.by.groups if self.by else ()
        query = by_period(
            self.subject, form, unit, source.during(self.subject.time, Span.covering(complete, unit)), *groups
        )
        select = tuple(dict.fromkeys((*query.select, form.rows)))
        rows = source.fetch(replace(query, select=select, order=(q.Sort(query.select[0]),)))
        seen = {row[1 : 1 + len(groups)] for row in rows.rows}
        if rows.truncated or len(seen) > MAX_GROUPS:
            raise CannotAnalyse(
                f"That is too many series: a forecast can have up to {MAX_GROUPS} groups. Name a broader grouping, "
                "or one member of this one."
            )
        members = {each: self.by.name_of(each, seen) if self.by else None for each in seen}
        found: dict[str | None, Found] = defaultdict(dict)
        for row in rows.rows:
            days, value = bucket_days(row[0], unit), number(row[1 + len(groups)])
            if days and value is not None:
                found[members[row[1 : 1 + len(groups)]]][number_of(days[0], unit)] = value, row[-1] or 0
        return found, members, rows

    def _under_way(
        self, source: Source, form: Form, complete: range, unit: Unit, begun: Span, members: Members
    ) -> dict[str | None, UnderWay]:
        earlier = complete[-_LIKE_PERIODS.get(unit, 3) :]
        during = source.during(self.subject.time, Span(Span.covering(earlier, unit).first, begun.after))
        by_day: dict[tuple[Any, ...], dict[date, float]] = defaultdict(dict)
        query = by_period(self.subject, form, "day", during, *(self.by.groups if self.by else ()))
        for bucket, *member, value in source.fetch(query).rows:
            if days := bucket_days(bucket, "day"):
                by_day[tuple(member)][days[0]] = number(value) or 0.0
        return {name: under_way(by_day[member], earlier, unit, begun) for member, name in members.items()}

    def _busy(self, source: Source, form: Form, complete: range, unit: Unit, found: dict[Any, Found]) -> frozenset[int]:
        """The periods in which the table has any rows. It takes a query only when a filtered series has gaps."""
        seen = frozenset(each for periods in found.values() for each in periods)
        if not seen or len(seen) == complete.stop - min(seen):
            return seen
        everything = Subject(form.table, q.Aggregate("count", form.table), self.subject.time)
        during = source.during(self.subject.time, Span.covering(complete, unit))
        rows = source.fetch(by_period(everything, form, unit, during)).rows
        return frozenset(number_of(days[0], unit) for bucket, _ in rows if (days := bucket_days(bucket, unit)))

    def _table(self, rows: Rows, outlooks: list[Outlook], ahead: range, unit: Unit) -> Rows:
        body = [
            (bucket_label(each, unit), *([outlook.name] if self.by else []), *vars(outlook.estimates[each]).values())
            for outlook in outlooks
            for each in ahead
        ]
        return replace(
            rows, columns=(unit, *([self.by.words] if self.by else []), "forecast", "low", "high"), rows=body
        )


def forecast_step(
    model: SemanticModel,
    table: str,
    measure: str,
    *,
    grain: str = "month",
    horizon: int = 3,
    time: str | None = None,
    where: str | None = None,
    by: str | None = None,
) -> ForecastSeries:
    """From plain arguments. `measure` is a metric's name or a SQL aggregate, and `horizon` counts `grain`s."""
    subject = subject_from(model, table, measure, time, where)
    if (unit := next((each for each in UNITS if each == grain), None)) is None:
        raise CannotAnalyse(f'There is no grain "{grain}". Choose from: {", ".join(UNITS)}.')
    if not isinstance(horizon, int) or not 1 <= horizon <= MAX_HORIZON:
        raise CannotAnalyse(f"Give the horizon as a whole number of {unit}s, from 1 to {MAX_HORIZON}.")
    return ForecastSeries(subject, unit, horizon, dimension_from(model, subject.table, by))


def _require_enough(periods: int, unit: Unit, names: Names, covered: Span, finest: Unit) -> None:
    if periods >= MIN_PERIODS:
        return
    finer = [
        each
        for each in UNITS[UNITS.index(finest) : UNITS.index(unit)]
        if len(complete_periods(covered, each)) >= MIN_PERIODS
    ]
    where = f" where {names.where}" if names.where else ""
    raise CannotAnalyse(
        f"There is too little history: a forecast by {unit} needs {MIN_PERIODS} complete {unit}s, and "
        f"{names.measure}{where} has {periods}." + (f" There is enough to forecast by {finer[-1]}." if finer else "")
    )


@dataclass(frozen=True)
class _Forecaster:
    asked: range
    unit: Unit
    form: Form
    names: Names
    weekday: int | None
    rest: bool
    """What has already happened in the period under way is not wanted."""

    def outlook(self, name: str | None, history: History, begun: UnderWay | None) -> Outlook:
        from tieout.analysis.smoothing import project  # numpy is slow to import

        asked, form = self.asked, self.form
        values, start = history.values, history.first + len(history.values)
        lengths = calendars(range(history.first, asked.stop), self.unit, self.weekday) if form.adds else []
        projection = project(values, asked.stop - start, SEASONS[self.unit], lengths)
        if begun:
            projection.points[0] *= begun.share_left
            projection.margins[0] *= begun.share_left**0.5
        least = 0.0 if min(values) >= 0 else -math.inf
        most = 1.0 if self.names.unit == "%" and not form.adds and max(values) <= 1 else math.inf
        known = [value for at, value in enumerate(values, history.first) if at not in history.estimated]
        places = _places(known, counts=form.zero_when_empty)

        def estimate(value: float, margin: float, plus: float = 0.0) -> Estimate:
            ends = (plus + min(max(each, least), most) for each in (value, value - margin, value + margin))
            return Estimate(*(round(each, places) if places > 0 else int(round(each, places)) for each in ends))

        so_far = begun.so_far if begun and not self.rest else 0.0
        added = chain([so_far], repeat(0.0))
        estimates = dict(enumerate(map(estimate, projection.points, projection.margins, added), start))
        past = {each: values[each - history.first] for each in range(max(asked.start, history.first), start)}
        actual = math.fsum(value for each, value in past.items() if each not in history.estimated)
        steps = slice(max(asked.start - start, 0), None)
        expected = sum(each.value for each in list(estimates.values())[steps]) - so_far
        total = estimate(expected, projection.margin_of_sum(steps), math.fsum(past.values()) + so_far)
        if len(asked) == 1:  # Rounding it twice could move its interval.
            total = estimates[asked.start]
        return Outlook(
            name,
            history,
            estimates,
            total if form.adds else None,
            actual,
            begun.so_far if begun else None,
            projection.seasonal,
            projection.back_test,
        )


def _places(values: list[float], *, counts: bool) -> int:
    """More digits would claim a precision that no forecast has."""
    size = max(map(abs, values)) or 1
    places = _SIGNIFICANT_DIGITS - math.ceil(math.log10(size))
    if counts and all(each.is_integer() for each in values):
        return min(places, 0 if size >= 10 else 1)
    return min(places, 2) if size >= 1 else places
