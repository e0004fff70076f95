"""What a rate is out of, once the rest of the question has narrowed its rows."""

from dataclasses import replace
from datetime import timedelta

from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.spans import lasts


def with_rates_sound(scene: Scene, query: q.Query) -> q.Query:
    """A filter that settles a rate's own test would make it all or nothing."""
    rates = [node for node in q.walk(query.select) if isinstance(node, q.Named) and _part(node)]
    if len(rates) != 1 or (part := _part(rates[0])) is None:
        return query
    tests = q.conjuncts(part.where)
    query = replace(query, where=q.all_of(*(each for each in q.conjuncts(query.where) if each not in tests)))
    asked = {each.left for each in tests if isinstance(each, q.Compare) and _fixes(each)}
    if any(_fixes(each) and each.left in asked for each in q.conjuncts(query.where) if isinstance(each, q.Compare)):
        raise Unfit
    return _of_those_at_the_start(scene, query, rates[0], part)


def _part(rate: q.Named) -> q.Aggregate | None:
    """The top of a share, if it is its bottom with a filter."""
    match rate.of:
        case q.Arithmetic("/", q.Aggregate(where=where) as top, q.Aggregate(where=None) as bottom) if where:
            return top if replace(top, where=None) == bottom else None
    return None


def _fixes(test: q.Filter) -> bool:
    return isinstance(test, q.Compare) and test.operator == "=" and isinstance(test.right, q.Value)


def _of_those_at_the_start(scene: Scene, query: q.Query, rate: q.Named, part: q.Aggregate) -> q.Query:
    """The churn rate in a year is those who left in it, out of those who were there when it began."""
    entity = scene.schema.entities[part.table]
    if not (entity.span and lasts(entity) and rate.words.endswith("rate")):
        return query
    opened, closed = (q.Column(entity.name, name) for name in entity.span)
    dates = [node for node in q.walk((query.where, query.group_by)) if isinstance(node, q.During | q.TimeBucket)]
    dates = [each for each in dates if each.of in (opened, closed)]
    cohort = any(term.expression == opened for term in scene.said_dates)
    if dates and not cohort and part.where == q.Missing(closed):
        raise Unfit("Ask for the share that left in that period, or for those that began in it.")
    if not dates or cohort or not scene.schema.implies(entity.name, part.where, q.Not(q.Missing(closed))):
        return query
    period = dates[0]
    if len(dates) > 1 or not (isinstance(period, q.During) and period.start and period in q.conjuncts(query.where)):
        raise Unfit(f"Ask for the {rate.words} of one period at a time.")
    left = replace(part, where=q.all_of(part.where, replace(period, of=closed)))
    there = replace(part, where=q.OpenAt(opened, closed, period.start - timedelta(days=1)))
    query = replace(query, where=q.all_of(*(each for each in q.conjuncts(query.where) if each != period)))
    return q.rewritten(query, lambda node: q.Arithmetic("/", left, there) if node == rate.of else None)
