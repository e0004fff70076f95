"""The periods that a query asks about and the data does not cover from start to end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from tieout.semantic import query as q
from tieout.semantic.kinds import field_of, unnamed
from tieout.semantic.model import SemanticModel
from tieout.semantic.reading.dating import picks_a_cohort
from tieout.steps.periods import Days, bucket_around, bucket_days, stored_days, window
from tieout.steps.shape import Shape
from tieout.steps.whole import Row

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Shortfall:
    of: q.Column
    """The date that the periods go by."""
    partial: tuple[Days, ...]
    absent: tuple[Days, ...]
    starts: date | None
    """The data's first day, if one of the periods begins before it."""
    ends: date | None
    certain: bool
    """The days are known, and not estimated from a sample."""


def shortfalls(
    query: q.Query, model: SemanticModel, shape: Shape, rows: Sequence[Row], buckets: Sequence[object]
) -> tuple[Shortfall, ...]:
    """From the columns' profiles, with no statement. `buckets` are the result's incomplete time buckets."""
    shown = _short_of(_shown(query, model, shape, rows, buckets), model)
    named = {each.of for each in shown}  # "December" says more than the year that it is in.
    asked = (each for each in _short_of(_asked(query, model), model) if each.of not in named)
    return (*shown, *(each for each in asked if not picks_a_cohort(each.of, query.table, model)))


def _shown(
    query: q.Query, model: SemanticModel, shape: Shape, rows: Sequence[Row], buckets: Sequence[object]
) -> Iterator[tuple[q.Expression, Days]]:
    for at in shape.labels if shape.grouped else ():
        value = unnamed(query.select[at])
        if at == shape.period and isinstance(value, q.TimeBucket):
            first, last = window(value.of, q.conjuncts(query.where))
            for days in filter(None, (bucket_days(each, value.grain, model.fiscal_year_start) for each in buckets)):
                if first <= days[0] and days[1] <= last:
                    yield value.of, days
        elif dated := _year_of(value, model):
            yield from _years(dated, {row[at] for row in rows})


def _year_of(value: q.Expression, model: SemanticModel) -> q.Column | None:
    """The date whose calendar year a value is: by its form, or as a year column that runs beside its table's date."""
    value = unnamed(value)
    if isinstance(value, q.DatePart) and value.part == "year" and isinstance(value.of, q.Column):
        return value.of
    if not isinstance(value, q.Column) or (field := field_of(value, model)).words != "year" or not field.profile:
        return None
    time = model.entities[value.table].time
    stored = stored_days(q.Column(value.table, time), model) if time else None
    same = stored and (field.profile.low, field.profile.high) == (stored.low.year, stored.high.year)
    return q.Column(value.table, time) if time and same else None


def _years(of: q.Column, numbers: Iterable[object]) -> Iterator[tuple[q.Expression, Days]]:
    yield from ((of, (date(n, 1, 1), date(n, 12, 31))) for n in numbers if type(n) is int and 0 < n <= date.max.year)


def _asked(query: q.Query, model: SemanticModel) -> Iterator[tuple[q.Expression, Days]]:
    nodes = list(q.walk(query))
    left_out = [node.of for node in nodes if isinstance(node, q.Not)]
    for node in nodes:
        match node:
            case q.During(of, date() as start, date() as end) if node not in left_out:
                yield of, (start, end - _DAY)
            case q.All(tests) if node not in left_out:
                bounds = [test for test in tests if isinstance(test, q.Compare)]
                for of in dict.fromkeys(test.left for test in bounds if isinstance(test.left, q.Column)):
                    first, last = window(of, bounds)
                    if date.min < first <= last < date.max:
                        yield of, (first, last)
            case q.Compare("=", year, q.Value(number)) if node not in left_out and (dated := _year_of(year, model)):
                yield from _years(dated, [number])
            case q.OneOf(year, numbers) if node not in left_out and (dated := _year_of(year, model)):
                yield from _years(dated, numbers)
            case q.Rollup(per=per):
                for bucket in (each for each in per if isinstance(each, q.TimeBucket)):
                    yield from _outer_buckets(bucket, query, model)


def _outer_buckets(bucket: q.TimeBucket, query: q.Query, model: SemanticModel) -> Iterator[tuple[q.Expression, Days]]:
    """An average month is dragged down by half of one."""
    first, last = window(bucket.of, q.conjuncts(query.where))
    if stored := stored_days(bucket.of, model):
        ends = (day for day in (stored.low, stored.high) if first <= day <= last)
        yield from ((bucket.of, bucket_around(day, bucket.grain, model.fiscal_year_start)) for day in ends)


def _short_of(periods: Iterable[tuple[q.Expression, Days]], model: SemanticModel) -> list[Shortfall]:
    by_date: dict[q.Column, set[Days]] = {}
    for of, days in periods:
        if isinstance(of, q.Column):
            by_date.setdefault(of, set()).add(days)
    return [found for of, asked in by_date.items() if (found := _shortfall(of, sorted(asked), model))]


def _shortfall(of: q.Column, asked: list[Days], model: SemanticModel) -> Shortfall | None:
    field, stored = field_of(of, model), stored_days(of, model)
    if stored is None or field.profile is None or field.profile.distinct < 2:
        return None
    short = [(first, last) for first, last in asked if first < stored.first or last > stored.last]
    absent = [(first, last) for first, last in short if first > stored.high or last < stored.low]
    if field.profile.sampled:  # A server may have gained rows since.
        short, absent = [days for days in short if days not in absent], []
    if not short:
        return None
    partial = [days for days in short if days not in absent]
    return Shortfall(
        of,
        partial=tuple(days for days in partial if not any(_is_inside(other, days) for other in partial)),
        absent=tuple(absent),
        starts=stored.low if any(first < stored.first for first, _ in short) else None,
        ends=stored.high if any(last > stored.last for _, last in short) else None,
        certain=not field.profile.sampled,
    )


def _is_inside(inner: Days, outer: Days) -> bool:
    return inner != outer and outer[0] <= inner[0] and inner[1] <= outer[1]
