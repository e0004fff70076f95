"""The figures that a question asks for without saying sum or count."""

from dataclasses import replace

from tieout.linking.linker import MAX_KINDS
from tieout.linking.meanings import Condition, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.draft import Draft
from tieout.parser.grammar.counting import count_of
from tieout.parser.phrases import Thing
from tieout.parser.scene import Scene
from tieout.parser.schema import counted, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.amounts import money_sides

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
    if measures and (draft.totals or not draft.distinct):
        _total_measures(scene, draft, measures, cues)
    elif not (draft.totals or draft.distinct or draft.listing):
        _total_noun(scene, draft, terse, cues)


def _total_measures(scene: Scene, draft: Draft, measures: list[Term], cues: list[str]) -> None:
    """A measure is either listed row by row or totalled."""
    first = measures[0]

    def is_its_row(thing: Thing) -> bool:
        return isinstance(thing, Table) and scene.schema.determines(thing.table, first.table)

    others = [each for each in draft.shown if each.tag != "measure"]
    additive = first.field is None or first.field.additive
    one_row = any(_picks_one_row(scene, each, first.table) for each in draft.conditions)
    each_row = any(map(is_its_row, (*draft.groups, *others)))
    owner = any(each.table == first.table and not each.verbal for each in draft.context)
    by_row = draft.listing or one_row or each_row
    alone = additive and not (others or owner or draft.orders)
    likely = draft.totals or (not by_row and (draft.groups or alone))
    own_cues = (
        f"listing:{draft.listing}",
        f"additive:{additive}",
        f"others:{bool(others)}",
        f"one_row:{one_row}",
        f"owner:{owner}",
        f"plural:{first.plural}",
        f"each_row:{each_row}",
        f"headline:{scene.schema.is_headline(first)}",
        f"many:{scene.schema.entities[first.table].rows > 100}",
        f"totals:{bool(draft.totals)}",
    )
    options = ["total", "list"] if likely else ["list", "total"]
    if scene.lead(first) == ("what",) and "concept:amount" in first.features and not (others or by_row or first.plural):
        # "What value of orders was cancelled?" asks for one figure.
        options = ["total"]
    if scene.trail.which("bare_measure", options, *cues, *own_cues) == "total":
        if scene.listed(first) and draft.groups:
            # "Loans and balance by branch."
            draft.totals += [counted(each.table) for each in others if is_its_row(each) and each.plural]
        draft.totals += [replace(totalled(each), verbal=False) for each in measures]
        draft.shown = [each for each in others if not is_its_row(each)]


def _total_noun(scene: Scene, draft: Draft, terse: bool, cues: list[str]) -> None:
    """Things with no measure are listed or counted, or stand for their amount."""
    nouns = [each for each in draft.shown if isinstance(each, Table) or each.whole]
    if terse and draft.groups and len(draft.shown) == 1 and _is_a_kind(draft.shown[0]) and not draft.orders:
        # "Outcomes by channel" asks how many there are of each.
        if scene.trail.which("kinds_by", ["count", "list"]) == "count":
            draft.totals.append(counted(draft.shown[0].table))
        return
    if len(nouns) != len(draft.shown) or len(nouns) > 1 or not (nouns or draft.conditions or draft.groups):
        return
    table = nouns[0].table if nouns else next(each.table for each in (*draft.conditions, *draft.context, *draft.groups))
    event = bool(nouns) and "event" in nouns[0].features
    described = not {"whose", "who", "that", "which"}.isdisjoint(scene.words)
    if not draft.groups and not (terse and draft.conditions and not draft.orders and not described):
        return
    moneyed = (
        bool(nouns)
        and nouns[0].start >= 0
        and scene.said(nouns[0]).lower() in question_words("revenue") | question_words("costing")
    )
    # One asks for "invoices by region", but for "quota by region".
    moneyed = moneyed or (bool(nouns and draft.groups) and _is_a_mass(scene, nouns[0]))
    if not nouns and money_sides(scene.schema.entities[table]) and not any(each.plural for each in draft.conditions):
        raise Unfit("Say whether you mean money in or money out.")
    happenings = any("event" in each.features for each in draft.context)
    amount = scene.schema.amount(table) if not (nouns or happenings) or moneyed else None
    plural = any(each.plural for each in draft.conditions)
    figures = ["count", "amount" if amount else ""] if plural else ["amount" if amount else "", "count"]
    figures = ["amount"] if moneyed and amount else figures
    options = [*figures, "list"] if draft.groups or event or moneyed else ["list", *figures]
    split = terse or any(word in ("breakdown", "split", "distribution") for word in scene.all_words)
    options = [option for option in options if option != "list" or not (split and draft.groups and not draft.orders)]
    how = scene.trail.which(
        "bare_noun", options, *cues, f"event:{event}", f"noun:{bool(nouns)}", f"moneyed:{moneyed}", f"plural:{plural}"
    )
    if how == "list":
        return
    if amount and how == "amount":
        total = totalled(amount)
    else:
        total = count_of(scene, nouns[0], [], distinct=isinstance(nouns[0], Term)) if nouns else counted(table)
    draft.totals.append(total)
    draft.shown = []


def _is_a_mass(scene: Scene, noun: Thing) -> bool:
    amount = scene.schema.amount(noun.table)
    if not isinstance(noun, Table) or noun.plural or noun.start < 0 or amount is None or amount.field is None:
        return False
    return scene.said(noun).lower() in amount.field.words.split()


def _is_a_kind(thing: Thing) -> bool:
    profile = thing.field.profile if isinstance(thing, Term) and thing.field and not thing.whole else None
    return thing.tag == "attribute" and profile is not None and profile.distinct <= MAX_KINDS and not profile.unique


def _picks_one_row(scene: Scene, condition: Condition, table: str) -> bool:
    field = scene.schema.field_of(condition.about)
    equality = isinstance(condition.filter, q.Compare) and condition.filter.operator == "="
    unique = (
        field is not None
        and field.profile is not None
        and field.profile.distinct >= 0.8 * scene.schema.entities[condition.table].rows
    )
    return equality and unique and scene.schema.determines(condition.table, table)
