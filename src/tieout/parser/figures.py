"""The figures that a question asks for without saying sum or count."""

from dataclasses import replace

from tieout.linking.meanings import Condition, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.draft import Draft
from tieout.parser.grammar.counting import count_of
from tieout.parser.scene import Scene
from tieout.parser.schema import counted, totalled
from tieout.semantic import query as q

_OPENINGS = frozenset({"what", "which", "who", "show", "list", "find", "give", "return", "how", "for"})


def total_sort_key(scene: Scene, draft: Draft) -> None:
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


def imply_totals(scene: Scene, draft: Draft) -> None:
    """Add the sum of "revenue by year" or the count of "tickets per industry"."""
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
            f"headline:{scene.schema.is_headline(first)}",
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


def _picks_one_row(scene: Scene, condition: Condition, table: str) -> bool:
    field = scene.schema.field_of(condition.about)
    equality = isinstance(condition.filter, q.Compare) and condition.filter.operator == "="
    unique = (
        field is not None
        and field.profile is not None
        and field.profile.distinct >= 0.8 * scene.schema.entities[condition.table].rows
    )
    return equality and unique and scene.schema.determines(condition.table, table)
