"""What a ranking or a test of totals is about, and the rows that it picks."""

from dataclasses import replace

from tieout.linking.meanings import Condition, Table, Term
from tieout.parser.draft import Draft
from tieout.parser.grammar.filters import joint_filter, passing
from tieout.parser.layout import routes
from tieout.parser.phrases import Having, Rank, Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import aggregated, is_count, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q

DEFAULT_TOP = 10


def subject_of(scene: Scene, draft: Draft, phrase: Rank | Having, by: Term | None) -> list[Thing]:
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
            in_total = isinstance(phrase, Having) or (by is not None and by.role == "total")
            if not (in_total and measured and scene.schema.determines(thing.table, measured, thing.via)):
                options.append(([thing], "table"))
        elif thing.whole or thing not in attributes:
            options.append(([thing], "attribute"))
    if attributes:
        options += _shown_or_owner(scene, attributes, measured)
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


def _shown_or_owner(scene: Scene, attributes: list[Thing], measured: str | None) -> list[tuple[list[Thing], str]]:
    """The columns shown, or their table, which is likelier when they name its rows."""
    owner, entities = Table(attributes[0].table), scene.schema.entities
    if measured is None or scene.schema.determines(owner.table, measured):
        return [(attributes, "shown")]
    identifies = any(
        isinstance(each, Term)
        and each.field
        and each.field.name in (*entities[each.table].key, *entities[each.table].label)
        for each in attributes
    )
    options: list[tuple[list[Thing], str]] = [([owner], f"owner:{identifies}"), (attributes, "shown")]
    return options if identifies else options[::-1]


def settle_rank(scene: Scene, draft: Draft, rank: Rank) -> tuple[Rank, list[Thing]]:
    """Decide whether rows are ranked by their own value, or groups by their total."""
    by = rank.by or next((order.by for order in draft.orders if order.by), None) or next(iter(draft.totals), None)
    if rank.by is None and draft.orders:
        rank = replace(rank, descending=draft.orders.pop(0).descending)
    if by is None:
        raise Unfit
    subject = subject_of(scene, draft, rank, by)
    if by.role == "measure" and subject:
        by = _at_level(scene, rank, by, subject[0])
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


def _at_level(scene: Scene, rank: Rank, by: Term, ranked: Thing) -> Term:
    """The measure itself if rows are ranked, or its figure for each group."""
    repeats = isinstance(ranked, Term) and not ranked.is_unique
    if scene.schema.determines(ranked.table, by.table) and not repeats:
        return by
    entity = scene.schema.entities[by.table]
    additive = by.field.additive if by.field else not isinstance(by.expression, q.DateDiff)
    field = ranked.field if isinstance(ranked, Term) and ranked.table == by.table else None
    labelled = field is not None and field.name in entity.label
    in_total = additive and not labelled and not {"single", "individual"} & scene.words
    options = {"total": totalled(by), "row": by} if in_total else {"row": by, "total": totalled(by)}
    if in_total and "top" in scene.all_words and scene.schema.is_headline(by) and repeats and (rank.count or 1) > 1:
        # The top regions by amount are not those with the largest single row.
        del options["row"]
    cues = (
        ranked.tag,
        f"additive:{additive}",
        f"headline:{scene.schema.is_headline(by)}",
        f"verbal:{by.verbal}",
        f"keyed:{bool(entity.label)}",
        f"many:{entity.rows > 100}",
    )
    by = scene.trail.choose("rank_level", options, *cues)
    each_once = isinstance(ranked, Term) and (ranked.whole or ranked is rank.subject)
    if by.role != "total" and (rank.count or 1) > 1 and each_once:
        return aggregated(by, "max" if rank.descending else "min")
    return by


def stands_alone(scene: Scene, draft: Draft, subject: list[Thing]) -> bool:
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


def narrow(scene: Scene, draft: Draft, rank: Rank | None, subject: list[Thing], havings: list[Having]) -> None:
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
    where = joint_filter((*inner, *timed))
    order = (q.Sort(by.expression, rank.descending),) if by and rank else ()
    if rank is not None and by is not None and by.role != "total":
        elsewhere = bool(subject) and subject[0].table != by.table
        rows = subject[0] if subject and isinstance(subject[0], Table) else Table(by.table)
        identity = scene.schema.identity(rows) if (rank.count or 1) > 1 or elsewhere else by.expression
        test: q.Filter = q.Among(identity, rank.limiting(q.Query(by.table, (identity,), where, order=order)))
        outer = draft.conditions
    else:
        if len(subject) != 1:
            raise Unfit
        test = passing(scene, subject[0], where, havings, rank, routes(scene, draft))
        outer = [each for each in draft.conditions if each not in inner or each.table == subject[0].table != measured]
        figures = {each.table for each in draft.totals if not is_count(each)}
        outer += [each for each in inner if each.table in figures and each not in outer]
    draft.conditions = [*outer, Condition(subject[0].table if subject else measured, test)]
    draft.context = [each for each in draft.context if each.table != measured]
    draft.havings = []
