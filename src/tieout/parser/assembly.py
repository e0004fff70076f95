"""Turn a draft into a Query: a list of rows, or figures for groups."""

from dataclasses import replace

from tieout.linking.meanings import Condition, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.draft import Draft
from tieout.parser.grammar.filters import negated
from tieout.parser.grammar.totals import count_of
from tieout.parser.layout import columns_of, grouping_of, list_rows, participation, routes, with_parents
from tieout.parser.phrases import Contrast, Having, Rank, Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import aggregated, counted, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.reading import describe

DEFAULT_TOP = 10


def assemble(scene: Scene, draft: Draft) -> q.Query:
    _split_contrasts(scene, draft)
    while len(draft.ranks) > 1:
        # Of two superlatives, the later one picks the rows that the earlier one is about.
        scene.trail.note("two_ranks")
        _narrow(scene, draft, *_settle_rank(scene, draft, draft.ranks.pop()), [])
    rank, subject = _settle_rank(scene, draft, draft.ranks[0]) if draft.ranks else (None, [])
    draft.ranks = []
    in_total = rank is not None and rank.by is not None and rank.by.role == "total"
    if draft.havings and not any(
        isinstance(node, q.Measure) for each in draft.havings for node in q.walk(each.filter, stop=q.Query)
    ):
        return _against_own_group(scene, draft, rank)
    if draft.havings and not in_total:
        having_subject = _subject(scene, draft, draft.havings[0], None)
        if rank is None:
            subject = having_subject
        else:
            _narrow(scene, draft, None, having_subject, draft.havings)
    if in_total or draft.havings:
        if _stands_alone(scene, draft, subject):
            return _grouped(scene, draft, rank, subject)
        _narrow(scene, draft, rank, subject, draft.havings)
        rank = None
    elif rank is not None and draft.totals:
        _narrow(scene, draft, rank, subject, [])
        rank = None
    if rank is None:
        _sorted_by_total(scene, draft)
        _imply_totals(scene, draft)
    return _grouped(scene, draft, None, []) if draft.totals else list_rows(scene, draft, rank)


def _split_contrasts(scene: Scene, draft: Draft) -> None:
    """ "France vs Germany" gives a row for each."""
    for contrast in (each for each in draft.conditions if isinstance(each, Contrast) and each.split):
        by_value = all(isinstance(part.filter, q.Compare) and part.filter.operator == "=" for part in contrast.parts)
        flag = (field := scene.schema.field_of(contrast.about)) is not None and field.role == "flag"
        if contrast.about is None:
            raise Unfit
        labelled = tuple((_label(scene, part), part.filter) for part in contrast.parts)
        group = contrast.about if by_value or flag else q.Band(contrast.about, labelled)
        if all(not isinstance(each, Term) or each.expression != group for each in (*draft.groups, *draft.shown)):
            draft.groups.append(
                Term(contrast.table, group, "attribute", scene.schema.field_of(group), start=contrast.start)
            )


def _label(scene: Scene, part: Condition) -> str:
    test = part.filter
    if isinstance(test, q.During) and test.start and test.end and (test.start.day, test.end.day) == (1, 1):
        months = 12 * (test.end.year - test.start.year) + test.end.month - test.start.month
        quarter = f"{test.start.year}-Q{test.start.month // 3 + 1}" if test.start.month % 3 == 1 else None
        if label := {
            1: f"{test.start:%Y-%m}",
            3: quarter,
            12: str(test.start.year) if test.start.month == 1 else None,
        }.get(months):
            return label
    return scene.said(part) if part.start >= 0 else describe(test, scene.schema.model)


def _subject(scene: Scene, draft: Draft, phrase: Rank | Having, by: Term | None) -> list[Thing]:
    """What is ranked or tested in total."""
    if isinstance(phrase, Rank) and phrase.subject is not None:
        partners = [
            each
            for each in draft.shown
            if each.tag == "attribute"
            and each is not phrase.subject
            and (scene.listed(each) or scene.listed(phrase.subject))
        ]
        return [phrase.subject, *(partners if isinstance(phrase.subject, Term) else [])]
    measured = by.table if by else phrase.table if isinstance(phrase, Having) else None
    attributes: list[Thing] = [each for each in draft.shown if each.tag in ("attribute", "time")]
    things = [
        each for each in (*draft.shown, *draft.context, *scene.counted) if is_thing(each) and each.start < phrase.start
    ]
    options: list[tuple[list[Thing], str]] = []
    for thing in sorted(things, key=lambda each: -each.start):
        if isinstance(thing, Table):
            useless = by is not None and by.role == "total" or isinstance(phrase, Having)
            if not (useless and measured and scene.schema.determines(thing.table, measured, thing.via)):
                options.append(([thing], "table"))
        elif thing.whole or thing not in attributes:
            options.append(([thing], "attribute"))
    if attributes:
        owner = Table(attributes[0].table)
        several = measured is not None and not scene.schema.determines(owner.table, measured)
        identifies = any(
            isinstance(each, Term)
            and each.field
            and each.field.name in (*scene.schema.entities[each.table].key, *scene.schema.entities[each.table].label)
            for each in attributes
        )
        by_owner: list[tuple[list[Thing], str]] = [([owner], f"owner:{identifies}")] if several else []
        options += [*by_owner, (attributes, "shown")] if identifies else [(attributes, "shown"), *by_owner]
    if draft.subject is not None:
        options.insert(0 if not options or phrase.start < 0 else len(options), ([draft.subject], "previous"))
    if not options:
        later = [each for each in (*draft.shown, *draft.context) if is_thing(each) and each.start > phrase.start]
        options = [([each], "later") for each in later[:1]] + ([(list(draft.groups), "groups")] if draft.groups else [])
    unique = {
        repr([(getattr(t, "expression", None), t.table) for t in things]): (things, why)
        for things, why in reversed(options)
    }
    scored = [
        (
            things,
            {
                "preference": float(at),
                f"subject={why}": 1.0,
                f"subject={why}|{phrase.tag}:{by.role if by else ''}": 1.0,
            },
        )
        for at, (things, why) in enumerate(o for o in options if o in unique.values())
    ]
    return scene.trail.pick(scored) if scored else []


def _settle_rank(scene: Scene, draft: Draft, rank: Rank) -> tuple[Rank, list[Thing]]:
    """Decide whether rows are ranked by their own value, or groups by their total."""
    by = rank.by or next((order.by for order in draft.orders if order.by), None) or next(iter(draft.totals), None)
    if rank.by is None and draft.orders:
        rank = replace(rank, descending=draft.orders.pop(0).descending)
    if by is None:
        raise Unfit
    subject = _subject(scene, draft, rank, by)
    if by.role == "measure" and subject:
        first = subject[0]
        unique = isinstance(first, Term) and bool(first.field and first.field.profile and first.field.profile.unique)
        coarser = not scene.schema.determines(first.table, by.table) or (isinstance(first, Term) and not unique)
        if coarser:
            additive = by.field.additive if by.field else not isinstance(by.expression, q.DateDiff)
            entity = scene.schema.entities[by.table]
            labelled = (
                isinstance(first, Term)
                and first.field is not None
                and first.table == by.table
                and first.field.name in entity.label
            )
            single = {"single", "individual"} & scene.words
            options = (
                {"total": totalled(by), "row": by}
                if additive and not labelled and not single
                else {"row": by, "total": totalled(by)}
            )
            cues = (
                first.tag,
                f"additive:{additive}",
                f"headline:{by.field is not None and by.field.name == entity.measure}",
                f"verbal:{by.verbal}",
                f"keyed:{bool(entity.label)}",
                f"many:{entity.rows > 100}",
            )
            by = scene.trail.choose("rank_level", options, *cues)
            if (
                by.role != "total"
                and (rank.count or 1) > 1
                and isinstance(first, Term)
                and (first.whole or first is rank.subject)
            ):
                by = aggregated(by, "max" if rank.descending else "min")
    if by.role == "total" and not subject:
        raise Unfit
    if (
        rank.count is None
        and subject
        and subject[0].plural
        and scene.holds(rank)
        and scene.tokens[rank.start].word in ("top", "bottom")
    ):
        rank = replace(rank, count=DEFAULT_TOP)
    return replace(rank, by=by), subject


def _stands_alone(scene: Scene, draft: Draft, subject: list[Thing]) -> bool:
    """Whether the ranked or tested groups are themselves the answer, or only pick the rows that it is about."""
    if not subject:
        raise Unfit
    first = subject[0]
    others = [each for each in draft.shown if not any(each is member for member in subject)]
    if any(each is first for each in scene.counted) and not draft.shown:
        return False
    if isinstance(first, Table):
        fits = all(scene.schema.determines(first.table, each.table) or each.tag == "measure" for each in others)
    else:
        fits = all(
            each.tag == "measure" or (isinstance(each, Term) and each.expression == first.expression) for each in others
        )
    if draft.totals and not draft.shown and not any(each is first for each in draft.groups):
        return scene.trail.which("selection", ["narrows", "answers"], first.tag) == "answers"
    return fits or scene.trail.which("selection_with_others", ["narrows", "answers"], first.tag) == "answers"


def _narrow(scene: Scene, draft: Draft, rank: Rank | None, subject: list[Thing], havings: list[Having]) -> None:
    """Replace a ranking or a test of totals by a condition that keeps the rows which pass it."""
    by = rank.by if rank else None
    measured = by.table if by else havings[0].table
    starts = min(each.start for each in (*subject, *havings, *([rank] if rank else [])))
    recalled = all(each.start < 0 for each in (*havings, *([rank] if rank else [])))
    earlier = [each for each in draft.conditions if each.start < 0 or not recalled]
    inner = [
        each for each in earlier if recalled or each.start >= starts or (subject and each.table == subject[0].table)
    ]
    timed = [each for each in earlier if isinstance(each.filter, q.During) and each not in inner]
    where = q.all_of(*(each.filter for each in (*inner, *timed)))
    order = (q.Sort(by.expression, rank.descending),) if by and rank else ()
    limit, ties = (rank.count or 1, rank.count is None) if rank else (None, False)
    if by is not None and by.role != "total":
        identity = (
            scene.schema.identity(subject[0] if subject and isinstance(subject[0], Table) else Table(by.table))
            if limit != 1 or subject and subject[0].table != by.table
            else by.expression
        )
        test: q.Filter = q.Among(identity, q.Query(by.table, (identity,), where, order=order, limit=limit, ties=ties))
        outer = draft.conditions
    else:
        if len(subject) != 1:
            raise Unfit
        identity = scene.schema.identity(subject[0])
        having = q.all_of(*(each.filter for each in havings))
        of_none = rank is None and len(havings) == 1 and havings[0].true_of_none and having is not None
        passing = q.Query(
            measured,
            (identity,),
            where,
            (identity,),
            negated(having) if of_none and having else having,
            order,
            limit,
            ties=ties,
            through=routes(scene, draft),
        )
        test = q.Not(q.Among(identity, passing)) if of_none else q.Among(identity, passing)
        outer = [each for each in draft.conditions if each not in inner or each.table == subject[0].table != measured]
        figures = {
            each.table
            for each in draft.totals
            if not (isinstance(each.expression, q.Aggregate) and each.expression.function == "count")
        }
        outer += [each for each in inner if each.table in figures and each not in outer]
    draft.conditions = [*outer, Condition(subject[0].table if subject else measured, test)]
    draft.context = [each for each in draft.context if each.table != measured]
    draft.havings = []


def _against_own_group(scene: Scene, draft: Draft, rank: Rank | None) -> q.Query:
    """Rows compared with their group's average."""
    having = q.all_of(*(each.filter for each in draft.havings))
    table = draft.havings[0].table
    draft.havings = []
    if not draft.totals:
        return replace(list_rows(scene, draft, rank), having=having)
    assert having is not None
    rows = q.Query(table, (), having=having)
    tests = [node for node in q.walk(having) if isinstance(node, q.Compare)]
    key = scene.schema.key(Table(table))
    if key is not None:
        identity: q.Expression = key
    else:
        across = next(node for node in q.walk(tests) if isinstance(node, q.Across))
        identity = q.Joined((*across.within, across.of))
    draft.conditions.append(Condition(table, q.Among(identity, replace(rows, select=(identity,)))))
    return _grouped(scene, draft, None, [])


def _sorted_by_total(scene: Scene, draft: Draft) -> None:
    """Channels sorted by spend are sorted by their total spend."""
    by = draft.orders[0].by if draft.orders else None
    if (
        by is None
        or draft.totals
        or not (things := [*draft.shown, *draft.groups])
        or by.role not in ("measure", "total")
    ):
        return
    if by.role == "measure":
        first = things[0]
        repeats = isinstance(first, Term) and bool(
            first.field
            and first.field.profile
            and first.field.profile.distinct < 0.5 * scene.schema.entities[first.table].rows
        )
        far = not scene.schema.determines(first.table, by.table)
        additive = by.field is None or by.field.additive
        if (
            not (far or repeats)
            or scene.trail.which(
                "sort_level",
                ["total", "row"] if far or additive else ["row", "total"],
                f"far:{far}",
                f"many:{scene.schema.entities[by.table].rows > 100}",
            )
            == "row"
        ):
            return
    draft.totals.append(totalled(by))


def _imply_totals(scene: Scene, draft: Draft) -> None:
    """ "revenue by year" and "tickets per industry" ask for figures without saying sum or count."""
    measures = [each for each in draft.shown if isinstance(each, Term) and each.role == "measure"]
    opening = next((token.word for token in scene.tokens if not token.is_sign), "")
    terse = bool(scene.phrases) and not scene.lead(scene.phrases[0])
    cues = [f"groups:{bool(draft.groups)}", f"terse:{terse}", f"opening:{opening if opening in _OPENINGS else ''}"]
    if measures and draft.distinct and not draft.totals:
        return
    if measures:
        first = measures[0]
        entity = scene.schema.entities[first.table]
        others = [each for each in draft.shown if each.tag != "measure"]
        additive = first.field is None or first.field.additive
        one_row = any(_picks_one_row(scene, each, first.table) for each in draft.conditions)
        each_row = any(
            isinstance(each, Table) and scene.schema.determines(each.table, first.table)
            for each in (*draft.groups, *others)
        )
        owner = any(each.table == first.table and not each.verbal for each in draft.context)
        cues.append(f"listing:{draft.listing}")
        likely = bool(draft.totals) or (
            not draft.listing
            and not one_row
            and not each_row
            and (bool(draft.groups) or (additive and not others and not owner and not draft.orders))
        )
        cues += [
            f"additive:{additive}",
            f"others:{bool(others)}",
            f"one_row:{one_row}",
            f"owner:{owner}",
            f"plural:{first.plural}",
            f"each_row:{each_row}",
        ]
        cues += [
            f"headline:{first.field is not None and first.field.name == entity.measure}",
            f"many:{entity.rows > 100}",
            f"totals:{bool(draft.totals)}",
        ]
        options = ["total", "list"] if likely else ["list", "total"]
        if scene.trail.which("bare_measure", options, *cues) == "total":
            draft.totals += [replace(totalled(each), verbal=False) for each in measures]
            draft.shown = [
                each
                for each in others
                if not (isinstance(each, Table) and scene.schema.determines(each.table, first.table))
            ]
        return
    if draft.totals or draft.distinct:
        return
    nouns = [each for each in draft.shown if isinstance(each, Table) or each.whole]
    if len(nouns) != len(draft.shown) or len(nouns) > 1 or not (nouns or draft.conditions or draft.groups):
        return
    table = nouns[0].table if nouns else next(each.table for each in (*draft.conditions, *draft.context, *draft.groups))
    event = bool(nouns) and "event" in nouns[0].features
    if not draft.groups and not (terse and draft.conditions and not draft.orders):
        return
    moneyed = (
        bool(nouns)
        and nouns[0].start >= 0
        and scene.said(nouns[0]).lower() in question_words("revenue") | question_words("costing")
    )
    amount = scene.schema.amount(table) if not nouns or moneyed else None
    plural = any(each.plural for each in draft.conditions)
    figures = ["count", "amount" if amount else ""] if plural else ["amount" if amount else "", "count"]
    options = [*figures, "list"] if draft.groups or event or moneyed else ["list", *figures]
    options = [option for option in options if option != "list" or not (terse and draft.groups and not draft.orders)]
    how = scene.trail.which("bare_noun", options, *cues, f"event:{event}", f"noun:{bool(nouns)}", f"moneyed:{moneyed}")
    if how != "list":
        draft.totals.append(
            totalled(amount)
            if amount and how == "amount"
            else count_of(scene, nouns[0], [], distinct=isinstance(nouns[0], Term))
            if nouns
            else counted(table)
        )
        draft.shown = []


_OPENINGS = frozenset({"what", "which", "who", "show", "list", "find", "give", "return", "how", "for"})


def _picks_one_row(scene: Scene, condition: Condition, table: str) -> bool:
    field = scene.schema.field_of(condition.about)
    equality = isinstance(condition.filter, q.Compare) and condition.filter.operator == "="
    unique = (
        field is not None
        and field.profile is not None
        and field.profile.distinct >= 0.8 * scene.schema.entities[condition.table].rows
    )
    return equality and unique and scene.schema.determines(condition.table, table)


def _grouped(scene: Scene, draft: Draft, rank: Rank | None, subject: list[Thing]) -> q.Query:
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
    tested = [each.total for each in draft.havings] + ([rank.by.expression] if rank and rank.by else [])
    order = (
        [q.Sort(rank.by.expression, rank.descending != bool(rank.by.features.get("falling")))]
        if rank and rank.by
        else []
    )
    for each in draft.orders[: not order]:
        by = each.by
        if by is not None and by.role == "measure" and by.expression not in keys:
            by = next((total for total in draft.totals if by.expression in q.walk(total.expression)), totalled(by))
        key = (
            by.expression
            if by
            else (shown or figures)[0]
            if each.features.get("alphabetical")
            else (figures or tested or shown)[0]
        )
        if by is not None and by.role == "total":
            tested.append(key)
        elif by is not None:
            keys.append(key)
            shown.append(key)
        order.append(q.Sort(key, each.descending))
    if not order and keys and figures and not any(_is_ordered(scene, key) for key in shown):
        order = [q.Sort(figures[0], descending=True)]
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
        q.all_of(*(each.filter for each in draft.havings)),
        tuple(order),
        through=routes(scene, draft),
    )
    if rank is not None:
        query = replace(
            query,
            limit=rank.count or 1,
            ties=rank.count is None,
            per=tuple(key for each in per for key in columns_of(scene, each)[0]),
        )
    if rank is not None and subject and not rank.descending and not per and (owner or subject[0].table != home):
        scene.rival = _those_with_none(scene, query, subject[0].table)
    if len(draft.havings) == 1 and draft.havings[0].true_of_none and owner and not draft.totals and rank is None:
        if scene.trail.which("those_with_none", ["kept", "left_out"]) == "kept":
            _narrow(scene, draft, None, subject, draft.havings)
            return list_rows(scene, draft, None)
    return _hoisted(query)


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
    return isinstance(key, q.TimeBucket | q.DatePart | q.Band) or (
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
        each
        for each in query.select
        if not any(each == key for key in query.group_by) and any(isinstance(n, q.Measure) for n in q.walk(each))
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
