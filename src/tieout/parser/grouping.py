"""Lay out a query of figures for groups."""

from dataclasses import replace

from tieout.linking.meanings import Table, Term
from tieout.parser.draft import Draft
from tieout.parser.grammar.filters import joint_filter
from tieout.parser.layout import columns_of, grouping_of, list_rows, participation, routes, with_parents
from tieout.parser.phrases import Rank, Thing
from tieout.parser.scene import Scene
from tieout.parser.schema import mentions_figure, totalled
from tieout.parser.search import Unfit
from tieout.parser.selection import narrow
from tieout.semantic import query as q
from tieout.semantic.kinds import unnamed


def group_rows(scene: Scene, draft: Draft, rank: Rank | None, subject: list[Thing]) -> q.Query:
    measures = [each for each in draft.shown if isinstance(each, Term) and each.role == "measure"]
    owner = subject[0].table if subject and isinstance(subject[0], Table) else None
    if rank is not None or draft.havings:
        summed = [each for each in measures if owner is None or not scene.schema.determines(owner, each.table)]
        draft.totals += map(totalled, summed)
        draft.shown = [each for each in draft.shown if each not in summed]
    per = [each for each in draft.groups if not any(each is member for member in subject)] if rank else []
    if any(
        isinstance(group, Table) and all(scene.schema.determines(group.table, each.table) for each in subject)
        for group in per
    ):
        raise Unfit
    keys, shown = grouping_of(scene, [*per, *subject, *draft.groups], draft.shown)
    figures = [each.expression for each in draft.totals]
    if any(
        isinstance(node, q.Aggregate) and node.function in ("sum", "avg") and node.of in keys
        for node in q.walk(figures)
    ):
        # An amount is not totalled for each of its own values.
        raise Unfit
    tested = [each.total for each in draft.havings] + ([rank.by.expression] if rank and rank.by else [])
    order = _order(scene, draft, rank, keys, shown, tested)
    select = tuple(dict.fromkeys([*shown, *figures, *tested, *scene.compared_figures]))
    homes = [each.table for each in draft.totals] + [each.table for each in draft.havings]
    home = homes[0] if homes else rank.by.table if rank and rank.by else subject[0].table
    where = q.all_of(*(each.filter for each in draft.conditions), *participation(scene, draft, home, (*select, *keys)))
    if rank is not None or draft.havings or any(isinstance(key, q.TimeBucket) for key in keys):
        where = q.all_of(where, *(test for key in keys[:1] if (test := _named_only(scene, key))))
    where = q.all_of(where, *with_parents(scene, home, keys, routes(scene, draft)))
    query = q.Query(
        home,
        select,
        where,
        tuple(dict.fromkeys(keys)),
        joint_filter(draft.havings),
        tuple(order),
        through=routes(scene, draft),
    )
    if rank is not None:
        query = replace(rank.limiting(query), per=tuple(key for each in per for key in columns_of(scene, each)[0]))
    if rank is not None and subject and not rank.descending and not per and (owner or subject[0].table != home):
        scene.rival = _those_with_none(scene, query, subject[0].table)
    passes_with_none = len(draft.havings) == 1 and draft.havings[0].true_of_none
    only_tested = owner and not draft.totals and rank is None
    if passes_with_none and only_tested and scene.trail.which("those_with_none", ["kept", "left_out"]) == "kept":
        narrow(scene, draft, None, subject, draft.havings)
        return list_rows(scene, draft, None)
    return _hoisted(query)


def _order(
    scene: Scene,
    draft: Draft,
    rank: Rank | None,
    keys: list[q.Expression],
    shown: list[q.Expression],
    tested: list[q.Expression],
) -> list[q.Sort]:
    """The order of the groups. What they are sorted by is added to `tested`, or to `keys` and `shown`."""
    figures = [each.expression for each in draft.totals]
    if rank and rank.by:
        return [q.Sort(rank.by.expression, rank.descending != bool(rank.by.features.get("falling")))]
    if draft.orders and not keys and all(each.by is None or each.by.role == "total" for each in draft.orders):
        # One figure cannot be put in order, so rows were meant.
        raise Unfit
    order = []
    for each in draft.orders:
        by = each.by
        if by is not None and by.role == "measure" and by.expression not in keys:
            by = next((total for total in draft.totals if by.expression in q.walk(total.expression)), totalled(by))
        unsaid = (shown or figures) if each.features.get("alphabetical") else (figures or tested or shown)
        key = by.expression if by else unsaid[0]
        if by is not None and by.role == "total":
            tested.append(key)
        elif by is not None:
            keys.append(key)
            shown.append(key)
        order.append(q.Sort(key, each.descending))
    if not order and keys and figures and not any(_is_ordered(scene, key) for key in shown):
        order = [q.Sort(figures[0], descending=True)]
    return order


def _those_with_none(scene: Scene, ranking: q.Query, owner: str) -> q.Query | None:
    """Whether "the fewest" includes those with none at all is for the user to say."""
    by = ranking.order[0].by
    if not (isinstance(by, q.Aggregate) and by.function == "count") or by.table == owner or ranking.limit != 1:
        return None
    columns = tuple(columns_of(scene, Table(owner))[1])
    own = [
        test
        for test in q.conjuncts(ranking.where)
        if all(getattr(node, "table", owner) == owner for node in q.walk(test))
    ]
    theirs = q.all_of(by.where, *(test for test in q.conjuncts(ranking.where) if test not in own))
    none = q.Query(owner, columns, q.all_of(*own, q.Not(q.Exists(owner, by.table, theirs))), through=ranking.through)
    return none if scene.schema.probe(replace(none, limit=1)) else None


def _is_ordered(scene: Scene, key: q.Expression) -> bool:
    field = scene.schema.field_of(key)
    return isinstance(unnamed(key), q.TimeBucket | q.DatePart | q.Band) or (
        field is not None and (field.role in ("time", "measure") or bool(field.values and field.applies_to))
    )


def _named_only(scene: Scene, key: q.Expression) -> q.Filter | None:
    """Rows with no value for a group cannot be its winner."""
    column = next((node for node in q.walk(key) if isinstance(node, q.Column)), None)
    if column is None:
        return None
    profile = scene.schema.model.field(column.table, column.name).profile
    return q.Not(q.Missing(column)) if profile and profile.missing else None


def _hoisted(query: q.Query) -> q.Query:
    """A filter that every figure shares is the query's own, so that groups with no such rows are left out."""
    figures = [
        each for each in query.select if not any(each == key for key in query.group_by) and mentions_figure(each)
    ]
    plain = [each for each in figures if isinstance(each, q.Aggregate) and each.where is not None]
    if (
        not figures
        or len(plain) != len(figures)
        or len({each.where for each in plain}) != 1
        or query.having is not None
    ):
        return query

    def bare(each: q.Expression) -> q.Expression:
        return replace(each, where=None) if isinstance(each, q.Aggregate) else each

    order = tuple(replace(sort, by=bare(sort.by)) for sort in query.order)
    return replace(
        query, select=tuple(map(bare, query.select)), where=q.all_of(query.where, plain[0].where), order=order
    )
