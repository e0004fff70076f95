"""Find the one figure in a query, and the periods and grouping that the query gives it."""

from dataclasses import dataclass, replace
from datetime import date

from tieout.analysis.dimensions import Dimension, dimension_of
from tieout.analysis.spans import UNITS, Span, Unit
from tieout.analysis.subject import CannotAnalyse, Subject
from tieout.semantic import query as q
from tieout.semantic.inference.fields import open_end
from tieout.semantic.kinds import field_of, totals_in, unnamed
from tieout.semantic.model import SemanticModel
from tieout.semantic.reading import describe, label


@dataclass(frozen=True)
class Series:
    subject: Subject
    by: Dimension | None
    unit: Unit | None
    """What the query is a trend by, if it is one."""
    spans: tuple[Span, ...]
    """The periods that the query is limited to, or compares. The subject is free of them."""


def time_of(query: q.Query, model: SemanticModel) -> q.Column | None:
    """The date that a query is a trend over, or else the one that it is limited by."""
    nodes = list(q.walk((query.group_by, query.where, query.select), stop=(q.Query, q.Exists)))
    columns = [node.of for node in nodes if isinstance(node, q.TimeBucket)]
    columns += [unnamed(each) for each in query.group_by]
    columns += [
        node.of if isinstance(node, q.During) else node.left for node in nodes if isinstance(node, q.During | q.Compare)
    ]
    return next((each for each in columns if isinstance(each, q.Column) and field_of(each, model).role == "time"), None)


def is_trend_of(trend: q.Query, total: q.Query) -> bool:
    """Whether it is the same figure, for the same rows and groups, but split by time as well. A list is its count."""
    groups = {each for each in trend.group_by if not isinstance(unnamed(each), q.TimeBucket)}
    measures = set(totals_in(total.select)) or {q.Aggregate("count", total.table)}
    return set(totals_in(trend.select)) == measures and trend.where == total.where and groups == set(total.group_by)


def is_standing(subject: Subject, model: SemanticModel) -> bool:
    """Whether it is something that named things have today, as customers have limits, and not what happened to them."""
    columns = (node for node in q.walk(subject.measure) if isinstance(node, q.Column))
    return bool(model.entities[subject.time.table].label) and any(each.table == subject.time.table for each in columns)


def series_of(query: q.Query, model: SemanticModel, *, shown: bool) -> Series:
    """A query that was `shown` may be of changes or compare periods. Nothing else about it is left out."""
    time = time_of(query, model)
    if time is None or query.limit is not None or query.having is not None:
        raise CannotAnalyse(
            "I can work on one total, count, average or ratio over time, but not on a ranking or a list."
        )
    spans: list[Span] = []
    dated = Span(date.min, open_end(field_of(time, model)) or date.max)  # All but a placeholder for "never".

    def undated(condition: q.Filter | None) -> q.Filter | None:
        kept = []
        for part in q.conjuncts(condition):
            found = [_span(each, time) for each in (part.of if isinstance(part, q.Either) else (part,))]
            if all(found):
                spans.extend(span for each in found for span in each if span != dated)
            elif part != q.Not(q.Missing(time)) and not _is_closing(part, time):
                kept.append(part)
        return q.all_of(*kept)

    def plain(node: q.Node) -> q.Node | None:
        return replace(node, where=undated(node.where)) if isinstance(node, q.Aggregate | q.Metric) else None

    where = undated(query.where)
    measures = [each for each in query.select if totals_in(each)]
    if shown:
        measures = [_level(q.rewritten(each, plain)) for each in measures]
    measure = _main(list(dict.fromkeys(measures)), model)
    if any(isinstance(each, q.During) and each.of == time for each in q.walk((where, measure))):
        raise CannotAnalyse(
            f"I could not tell the periods from the other conditions on {describe(time, model)}. Name fewer."
        )
    buckets = [each for each in query.group_by if time in q.walk(each)]
    groups = tuple(unnamed(each) for each in query.group_by if each not in buckets)
    by = dimension_of(groups, model) if groups else None
    if (groups and by is None) or len(buckets) > 1:
        raise CannotAnalyse("I can split this one way at a time. Name one grouping, or none.")
    bucket = unnamed(buckets[0]) if buckets else None
    grain = (
        bucket.grain.removeprefix("fiscal_") if isinstance(bucket, q.TimeBucket) else "year" if bucket == time else None
    )
    unit = next((each for each in UNITS if each == grain), None)
    subject = Subject(query.table, measure, time, where, query.through)
    return Series(subject, by, unit, tuple(sorted(set(spans), key=lambda span: span.first)))


def _span(condition: q.Filter, time: q.Column) -> list[Span]:
    match condition:
        case q.During(of, start, end) if of == time:
            return [Span(start or date.min, end or date.max)]
        case q.Compare("=", of, q.Value(int() as year)) if of == time:
            return [Span.numbered(year, "year")]
        case q.OneOf(of, years) if of == time:
            return [Span.numbered(year, "year") for year in years if isinstance(year, int)]
    return []


def _is_closing(condition: q.Filter, time: q.Column) -> bool:
    """Whether it keeps the last date of each period, which the steps do for the periods that they use."""
    match condition:
        case q.Among(of, query) | q.Compare("=", of, q.Subquery(query)) if of == time:
            return query.select == (q.Aggregate("max", time.table, time),)
    return False


def _level(measure: q.Expression) -> q.Expression:
    """The figure itself, from its change or running total, or from the difference between two periods of it."""
    match unnamed(measure):
        case q.Change(of) | q.Running(of):
            return _level(of)
        case q.Arithmetic("-", left, right) if unnamed(left) == unnamed(right):
            return _level(left)
        case q.Arithmetic("/", left, right) if _level(left) == _level(right):
            return _level(left)
        case q.Aggregate() | q.Metric() as total:
            return total
    return measure


def _main(measures: list[q.Expression], model: SemanticModel) -> q.Expression:
    """A ratio may come with the totals that it is made of."""
    for measure in measures:
        nodes = list(q.walk(measure, stop=q.Query))
        if any(isinstance(node, q.Change | q.Running | q.Share | q.Across) for node in nodes):
            raise CannotAnalyse(f"I cannot work on {label(measure, model)}. Ask about the figure that it is made from.")
        if all(unnamed(other) in nodes for other in measures):
            return measure
    raise CannotAnalyse("Name one figure: a total, a count, an average or a ratio.")
