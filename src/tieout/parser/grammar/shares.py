"""Rules for shares of a whole: "what share of revenue", "as a percentage of budget"."""

from dataclasses import replace
from typing import cast

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.filters import filtered, holds, joint_filter, passing
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.ratios import amount_near, figure_of, ratio_of
from tieout.parser.grammar.superlatives import GENERAL_SCALES, take_of
from tieout.parser.phrases import Bound, Contrast, Having, Rank, Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import counted, is_count, rises_with, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money

_ACTUALS = frozenset({"actual", "actuals", "spent", "spend"})
_VERBS = (
    "are",
    "is",
    "were",
    "was",
    "have",
    "has",
    "had",
    "that",
    "which",
    "who",
    "come",
    "comes",
    "came",
    "got",
    "get",
    "do",
    "did",
    "does",
)


def shares(scene: Scene) -> None:
    for word in scene.operators("share"):
        if scene.said(word).lower() == "shares" and _holds_stock(scene):
            raise Unfit
        if (
            scene.led_by(word, "as")
            and scene.before(word)
            and scene.next(word)
            and scene.led_by(scene.after(word)[0], "of")
        ):
            _as_share_of(scene, word)
        elif scene.operators("growth") or any(_is_the_share(scene, word, each) for each in scene.terms("total")):
            scene.remove(word)
            scene.in_percent = True
        else:
            _share(scene, word)


def _holds_stock(scene: Scene) -> bool:
    fields = (field for entity in scene.schema.entities.values() for field in entity.fields.values())
    return any(field.additive and "shares" in field.name.lower() for field in fields)


def _is_the_share(scene: Scene, word: Operator, total: Term) -> bool:
    """A named figure is itself the percentage in "margin %", and only its base in "share of stock value"."""
    base = total.start > word.start and scene.led_by(total, "of") and getattr(total.expression, "unit", None) != "%"
    return isinstance(total.expression, q.Named | q.Metric) and not base


def _as_share_of(scene: Scene, word: Operator) -> None:
    """As in "discounts as a percentage of gross sales"."""
    above = [each for each in scene.before(word) if isinstance(each, Condition) or each.tag in ("measure", "total")][:2]
    below: list[Phrase] = []
    for phrase in scene.after(word):
        if below and (scene.lead(phrase) or not isinstance(phrase, Table | Term | Condition)):
            break
        below.append(phrase)
    nouns = [each for each in below if isinstance(each, Table | Term)]
    amounts = [each for each in above if isinstance(each, Term)]
    base = figure_of(scene, nouns[0]) if nouns else totalled(amounts[0]) if amounts else amount_near(scene, word)[0]
    top = totalled(amounts[0]) if amounts else base
    if amounts and getattr(top.expression, "unit", None) == "%":
        # A rate is a percentage already, of what it counts.
        if not is_count(base):
            raise Unfit
        scene.remove(word, *nouns[:1])
        return
    if len({getattr(each.expression, "function", "") for each in (top, base)} & {"sum", "avg"}) > 1:
        # A total is no percentage of an average.
        raise Unfit
    parts = [
        each
        for each in above
        if isinstance(each, Condition) and (top.expression == base.expression or not isinstance(each.filter, q.During))
    ]
    own = top.expression.where if isinstance(top.expression, q.Aggregate) and not nouns else None
    if own is not None and isinstance(top.expression, q.Aggregate):
        # "Disputed amount as a share of the total" has its condition inside the amount.
        base = replace(top, expression=replace(top.expression, where=None))
    last = scene.last(word)
    if not amounts and not parts and isinstance(last, Table) and nouns and nouns[0].tag == "measure":
        # "Refunds as a share of sales" are not sales as a share of themselves.
        own_amount = scene.schema.amount(last.table)
        if own_amount is None or totalled(own_amount).expression == base.expression:
            raise Unfit
        top = totalled(own_amount)
    if top.expression == base.expression and not parts:
        scene.put(replace(base, expression=q.Share(base.expression)), word, *nouns[:1])
        return
    whole = replace(
        base,
        expression=filtered(base.expression, joint_filter([each for each in below if isinstance(each, Condition)])),
    )
    wholes = joint_filter(each for each in below if isinstance(each, Condition))
    # Salaries are no part of revenue, though a ledger has both in one column.
    apart = bool(parts and wholes) and scene.schema.implies(
        base.table, joint_filter(parts), q.Not(cast(q.Filter, wholes))
    )
    result = ratio_of(
        replace(
            top,
            expression=filtered(
                (whole if top.expression == base.expression and not apart else top).expression, joint_filter(parts)
            ),
        ),
        whole,
        "share",
    )
    scene.put(
        result, word, *amounts[:1], *parts, *below, *(e for e in scene.operators("aggregate") if e.variant == "sum")
    )


def _share(scene: Scene, word: Operator) -> None:
    """As in "what share of revenue comes from Web", "% of orders that were late", "share of sales by region"."""
    if _of_those_so(scene, word):
        return
    noun = _whole(scene, word)
    if noun is not None and (_of_the_top(scene, word, noun) or _of_those_passing(scene, word, noun)):
        return
    if isinstance(noun, Term) and _of_another_amount(scene, word, noun):
        return
    _fields_to_conditions(scene, noun or word)
    conditions = [each for each in scene.every(Condition) if not (isinstance(each, Contrast) and each.split)]
    if noun is None:
        amounts = scene.terms("measure", "total")
        noun = amounts[0] if amounts else None
    if isinstance(noun, Term) and noun.role == "measure" and noun.field is not None and not noun.field.additive:
        raise Unfit
    if noun is not None:
        base = figure_of(scene, noun)
    elif scene.previous and (earlier := [e for e in scene.previous.select if isinstance(e, q.Aggregate)]):
        base = Term(scene.previous.table, earlier[0], "total")
    else:
        base = counted(conditions[0].table if conditions else scene.tables_around(word)[0])
    if (
        isinstance(noun, Term)
        and noun.field
        and not name_words("planned").isdisjoint(noun.field.words.split())
        and {"used", "reached", "spent", "achieved"} & set(scene.all_words)
    ):
        scene.put(_ratio_to_plan(scene, noun.table, noun.field.words, base), word, noun)
        return
    parts = _numerator(scene, word, noun, conditions)
    if (
        scene.previous
        and not conditions
        and not scene.previous.group_by
        and (tests := q.conjuncts(scene.previous.where))
    ):
        # "As a percentage of all of them?" makes the last filter the part.
        parts, scene.released = [Condition(scene.previous.table, tests[-1])], [tests[-1]]
    grouped = any(scene.is_grouping_or_asked(each) for each in scene.phrases) or scene.every(Contrast) or scene.previous
    if parts:
        result = part_of(base, joint_filter(parts))
    elif scene.every(Having):
        raise Unfit
    elif grouped or scene.terms("attribute"):
        result = replace(base, expression=q.Share(base.expression))
    else:
        raise Unfit
    scene.remove(*parts, noun if noun is not None and noun.tag != "event" else None)
    scene.put(result, word)


def part_of(base: Term, part: q.Filter | None) -> Term:
    return ratio_of(replace(base, expression=filtered(base.expression, part)), base, "share")


def _of_those_so(scene: Scene, word: Operator) -> bool:
    """In "what share of attendees booked a demo", the noun is itself a condition, and narrows the whole."""
    noun, outcome, *_ = (*scene.after(word), None, None)
    if not (isinstance(noun, Condition) and isinstance(outcome, Term) and outcome.role == "event"):
        return False
    if not (outcome.has_gaps and scene.led_by(noun, "of") and scene.said(noun).endswith("s")):
        return False
    scene.put(part_of(counted(noun.table), holds(outcome).filter), word, outcome)
    return True


def _of_another_amount(scene: Scene, word: Operator, whole: Term) -> bool:
    """As in "what share of the losses did we recover", where both are amounts."""
    others = [each for each in scene.terms("measure") if each.start > whole.start and not scene.is_grouping(each)]
    if len(others) != 1 or others[0].expression == whole.expression:
        return False
    fields = [each.field for each in (whole, others[0]) if each.field and each.field.additive]
    done_to_it = look_up(scene.said(others[0]).lower().partition(" ")[0]).participle and scene.led_by(
        others[0], *_VERBS
    )
    if len(fields) < 2 or not (done_to_it or all(map(is_money, fields))):
        return False
    options = ["condition", "ratio"] if scene.led_by(others[0], "with", "have", "had") else ["ratio", "condition"]
    if scene.trail.which("second_amount", options, f"verbal:{others[0].verbal}") == "condition":
        return False
    scene.put(ratio_of(totalled(others[0]), totalled(whole), "share"), word, whole, others[0])
    return True


def _of_the_top(scene: Scene, word: Operator, amount: Thing) -> bool:
    """As in "what share of revenue comes from the top 10 products"."""
    most = next((each for each in scene.operators("most") if each.start > max(word.start, amount.start)), None)
    if most is None or not (most.variant in ("top", "bottom") or most.scale in GENERAL_SCALES):
        return False
    number = next((each for each in (scene.next(most), scene.last(most)) if isinstance(each, Number)), None)
    rest = [each for each in scene.after(most) if each is not number]
    thing = rest[0] if rest else None
    take = take_of(number) if number else "first"
    if not (isinstance(thing, Table | Term) and is_thing(thing) and take) or (thing.plural and number is None):
        return False
    stated = next((each for each in rest[1:2] if isinstance(each, Term) and each.role in ("measure", "total")), None)
    if any(scene.is_grouping_or_asked(each) for each in scene.phrases if each is not stated):
        raise Unfit
    base = figure_of(scene, amount)
    descending = (most.variant != "bottom") == rises_with(most.scale, base)
    rank = Rank(totalled(stated) if stated else base, descending, int(number.value) if number else None, take=take)
    part = passing(scene, thing, joint_filter(scene.every(Condition)), [], rank)
    scene.put(part_of(base, part), word, amount, most, number, thing, stated)
    return True


def _of_those_passing(scene: Scene, word: Operator, noun: Thing) -> bool:
    """As in "what share of customers placed more than 10 orders"."""
    havings = scene.every(Having)
    if not havings or not is_thing(noun):
        return False
    conditions = scene.every(Condition)
    theirs = [each for each in conditions if not scene.schema.determines(noun.table, each.table)]
    part = passing(scene, noun, joint_filter(conditions), havings)
    verbs = [each for each in scene.after(noun) if each.verbal and not isinstance(each, Condition)]
    scene.put(part_of(figure_of(scene, noun), part), word, noun, *havings, *theirs, *verbs)
    return True


def _whole(scene: Scene, word: Operator) -> Thing | None:
    """What it is a share of."""
    last = scene.last(word)
    before = [last] if isinstance(last, Term) and last.role in ("measure", "total") and not scene.lead(word) else []
    later = [
        each
        for each in scene.after(word)
        if isinstance(each, Table | Term) and not each.verbal and not scene.is_grouping_or_asked(each)
    ]
    later = [each for each in later if not isinstance(each, Term) or each.role != "attribute" or each.whole]
    noun = next(iter([*before, *later]), None)
    if (
        isinstance(noun, Table)
        and isinstance(following := scene.next(noun), Term)
        and following.role in ("measure", "total")
        and not scene.lead(following)
    ):
        noun = following
    return noun


def _fields_to_conditions(scene: Scene, noun: Phrase) -> None:
    """A field after the noun says which of them: "% of orders shipped", "share of staff with a bonus"."""
    for each in scene.after(noun):
        if isinstance(each, Term) and not scene.is_grouping_or_asked(each) and not scene.every(Condition):
            optional = each.role == "attribute" and each.has_gaps
            if optional or each.role in ("event", "measure"):
                scene.put(holds(each), each)
    owned = scene.next(noun)
    if isinstance(noun, Table) and isinstance(owned, Table) and scene.led_by(owned, "with", *_VERBS):
        # "What share of orders had a return?"
        following = scene.next(owned)
        bare = following is None or following.tag == "each" or scene.led_by(following, "by", ",")
        if bare and not scene.schema.determines(noun.table, owned.table):
            scene.put(Condition(noun.table, q.Exists(noun.table, owned.table)), owned)


def _ratio_to_plan(scene: Scene, table: str, words: str, plan: Term) -> Term:
    """As in "what share of the budget is used"."""
    actual = scene.schema.amount(table)
    if actual is None or actual.field is None or _ACTUALS.isdisjoint(actual.field.words.split()):
        raise Unfit
    return ratio_of(totalled(actual), plan, f"share of {words} used")


def _numerator(scene: Scene, word: Operator, noun: Phrase | None, conditions: list[Condition]) -> list[Condition]:
    """Which conditions pick out the part; the rest apply to the whole as well."""
    timeless = [each for each in conditions if not isinstance(each.filter, q.During)]
    pivot = (noun or word).start
    predicates = [each for each in timeless if each.start > pivot]
    # "Of orders in France were late": what comes before the verb narrows the whole.
    verb_at = next((at for at, each in enumerate(predicates) if scene.led_by(each, *_VERBS)), 0)
    scoped = [
        each
        for at, each in enumerate(predicates[verb_at:])
        if not (at and scene.led_by(each, "among", "for", "in", "within", ","))
    ]
    adjectives = [
        each
        for each in timeless
        if (after := scene.next(each)) is not None and isinstance(after, Table) and not scene.lead(after)
    ]
    scoped = [each for each in scoped if each not in adjectives] or scoped
    relative = [each for each in scoped[:-1] if scene.led_by(each, "that", "which", "who")]
    scoped = [each for each in scoped if each not in relative]
    options = {
        "predicate": scoped,
        "adjective": [each for each in timeless if word.start < each.start < pivot] or timeless,
        "last": predicates[-1:],
        "period": conditions[-1:],
    }
    distinct = {
        label: parts
        for label, parts in options.items()
        if parts and parts not in list(options.values())[: list(options).index(label)]
    }
    if any(scene.is_grouping_or_asked(each) for each in scene.phrases):
        distinct = {**distinct, "none": []} if timeless else {"none": [], **distinct}
    return scene.trail.choose("numerator", distinct) if distinct else []


@rule("bound|number condition? table?")
def share_bound(
    scene: Scene, figure: Bound | Number, condition: Condition | None, table: Table | None
) -> list[Phrase] | None:
    """As in "late on more than 80% of them"."""
    number = figure.number if isinstance(figure, Bound) else figure
    after = scene.leads.get(min((each.start for each in scene.after(figure)), default=len(scene.tokens)), ())
    if number.unit != "%" or after[:1] != ("of",) or scene.follows(figure, "most"):
        return None
    whole = scene.next(figure)
    if isinstance(figure, Bound) and isinstance(whole, Term) and whole.role in ("measure", "total"):
        # "Products that make up more than 10% of sales."
        portion = q.Share(totalled(whole).expression)
        scene.put(
            Having(whole.table, portion, q.Compare(figure.operator, portion, q.Value(number.value / 100))),
            figure,
            whole,
        )
        return None
    part = condition or next(
        (each for each in (scene.last(figure), *scene.after(figure)) if isinstance(each, Condition)), None
    )
    if part is None:
        return None
    base = counted(table.table if table else part.table)
    share = part_of(base, part.filter)
    test = q.Compare(
        figure.operator if isinstance(figure, Bound) else "=", share.expression, q.Value(number.value / 100)
    )
    scene.put(Having(base.table, share.expression, test), figure, part, table)
    return None
