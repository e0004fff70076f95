"""Rules for aggregates: "average price", "total revenue per customer", "the 90th percentile"."""

from dataclasses import replace
from typing import cast

from tieout.linking.meanings import Condition, Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.counting import OF, count_of, default_amount, stands_for_money
from tieout.parser.grammar.filters import filtered, joint_filter
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Bound, Having, Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import aggregated, counted, is_count, rises_with, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.amounts import revenue_field

_OF_BUDGET = frozenset({"concept:over_budget", "concept:under_budget"})
_IN_TOTAL = _OF_BUDGET | {"concept:loss"}


@rule("number percentile measure")
def percentile(scene: Scene, number: Number, _: Operator, term: Term) -> Term | None:
    if not 0 < number.value < 100:
        return None
    return Term(
        term.table, q.Aggregate("percentile", term.table, term.expression, fraction=number.value / 100), "total"
    )


@rule("extent measure|time")
def extent(scene: Scene, word: Operator, term: Term) -> list[Phrase]:
    """The "range of prices" is the lowest and the highest."""
    return [replace(aggregated(term, function), start=word.start) for function in ("min", "max")]


def correlations(scene: Scene) -> None:
    for word in scene.operators("correlation"):
        terms = scene.terms("measure")
        if len(terms) != 2:
            raise Unfit
        first, second = terms
        table = first.table if scene.schema.determines(first.table, second.table) else second.table
        total = q.Aggregate("correlation", table, first.expression, against=second.expression)
        scene.put(Term(table, total, "total"), word, first, second, *scene.operators("between"))


def losses(scene: Scene) -> None:
    """A segment or a month makes a loss in total, not row by row."""
    for condition in scene.every(Condition):
        test, things = condition.filter, scene.things_before(condition)
        if (
            not _IN_TOTAL.isdisjoint(condition.features)
            and isinstance(test, q.Compare)
            and things
            and scene.schema.is_coarser(things[0], condition.table)
        ):
            total = q.Aggregate("sum", condition.table, test.left)
            scene.put(Having(condition.table, total, replace(test, left=total)), condition)


@rule("aggregate table bound|compare")
def average_thing(scene: Scene, word: Operator, table: Table, comparison: Phrase) -> list[Phrase] | None:
    """As in "whose average order is over 100"."""
    amounts = scene.schema.amounts_near(table.table)
    if word.variant == "sum" or table.plural or scene.lead(table) or not amounts:
        return None
    return [
        replace(_aggregate(scene, cast(q.Function, word.variant), amounts[0], table), start=word.start, end=table.end),
        comparison,
    ]


def _function(word: Operator, term: Term) -> q.Function:
    if word.kind == "aggregate":
        return cast(q.Function, word.variant)
    return "max" if (word.variant in ("max", "most", "top")) == rises_with(word.scale, term) else "min"


@rule("aggregate|most+ count? distinct? condition* table|attribute? measure|time")
def aggregates(
    scene: Scene,
    words: list[Operator],
    count: Operator | None,
    _: Operator | None,
    conditions: list[Condition],
    owner: Thing | None,
    term: Term,
) -> list[Phrase] | None:
    """As in "average price", "minimum and maximum age and height", "average order value"."""
    if len(words) > 1 and not all(scene.listed(word) for word in words[1:]):
        return None
    if len(words) == 1 and words[0].kind == "most" and not _beside_total(scene, words[0], term):
        return None
    between = [each for each in (count, *conditions, owner, term) if each is not None]
    if not all(scene.led_only_by(each, *OF) for each in between) or (
        term.role == "time"
        and any(w.kind == "aggregate" for w in words)
        and term.field
        and term.field.kind != "integer"
    ):
        return None
    if scene.all_words[term.start - 2 : term.start] in (["for", "their"], ["for", "its"]):
        return None
    if owner is not None and (owner.plural or count or scene.lead(term)):
        return None
    if term.role == "time" and any(word.variant == "sum" for word in words):
        return None
    if words[0].variant == "sum" and term.field and not term.field.additive:
        scene.trail.note("sum_of_non_additive")
    terms = [term]
    for following in scene.after(term):
        if not (isinstance(following, Term) and following.role == "measure" and scene.listed(following)):
            break
        if scene.trail.which("aggregate_scope", ["wide", "narrow"], words[0].variant) == "narrow":
            break
        terms.append(following)
    scene.remove(*terms[1:])
    totals = [_aggregate(scene, _function(word, each), each, owner) for each in terms for word in words]
    start, end = words[0].start, terms[-1].end
    placed: list[Phrase] = [replace(total, start=start, end=end, verbal=False) for total in totals]
    if conditions and len(scene.operators("aggregate", "count")) + len(scene.terms("total")) > len(words):
        test = joint_filter(conditions)
        return [
            replace(total, expression=filtered(total.expression, test)) for total in placed if isinstance(total, Term)
        ]
    return [*(replace(each, start=start, end=start) for each in conditions), *placed]


def _beside_total(scene: Scene, word: Operator, term: Term) -> bool:
    """In "the average age and the highest salary", highest is one more aggregate."""
    last, following = scene.last(word), scene.next(term)
    after = last is not None and last.tag == "total" and scene.listed(word)
    tested = following is not None and following.tag == "bound" and scene.led_by(word, "whose", "with", "have", "has")
    return (
        after
        or tested
        or (following is not None and following.tag in ("aggregate", "most") and scene.listed(following))
    )


def echoes(scene: Scene) -> None:
    """The "sold" of "average units per line sold" only repeats what is being averaged."""
    for term in scene.terms("measure"):
        earlier = (each.expression for each in scene.before(term) if isinstance(each, Term) and each.role == "total")
        idle = "concept:revenue" in term.features and not scene.lead(term)
        # Nor does that of "revenue from the items sold" add a figure.
        asked = any(each.tag == "measure" and getattr(each, "table", None) == term.table for each in scene.before(term))
        describes = asked and scene.follows(term, "table") and not scene.lead(term) and not scene.every(Bound)
        repeats = any(idle or getattr(total, "of", None) == term.expression for total in earlier)
        if term.verbal and (repeats or describes):
            scene.remove(term)


def _aggregate(scene: Scene, function: q.Function, term: Term, per: Thing | None) -> Term:
    if per is None or function == "sum" or not scene.schema.is_coarser(per, term.table):
        return aggregated(term, function)
    if term.field and not term.field.additive:
        # An "average customer rating" is of the ratings.
        return aggregated(term, function)
    return _rollup(scene, function, totalled(term), per)


def _rollup(scene: Scene, function: q.Function, total: Term, per: Thing) -> Term:
    return Term(total.table, q.Rollup(function, total.expression, (scene.schema.identity(per),)), "total")


@rule("total each condition thing")
def adjective_first(scene: Scene, total: Term, word: Operator, which: Condition, thing: Thing) -> list[Phrase] | None:
    """The "average spend per active customer" is that per customer, of the active ones."""
    averaged = isinstance(total.expression, q.Aggregate) and total.expression.function == "avg"
    if not averaged or scene.said(word).lower() != "per" or scene.lead(thing):
        return None
    return [replace(which, start=total.start, end=total.start), total, word, thing]


@rule("total each thing")
def average_per(scene: Scene, total: Term, word: Operator, thing: Thing) -> Term | None:
    """An "average freight per order" is one figure; an "average price per category" is several."""
    inner = total.expression.of if isinstance(total.expression, q.Named) else total.expression
    if not (
        isinstance(inner, q.Aggregate)
        and inner.function in ("avg", "median")
        and inner.of
        and scene.said(word).lower() == "per"
    ):
        return None
    if not scene.schema.is_coarser(thing, total.table):
        if not scene.schema.determines(total.table, thing.table):
            # A product's stock is not averaged per order line.
            raise Unfit
        return total
    if total.field is not None and not total.field.additive:
        return None
    field = thing.field if isinstance(thing, Term) else None
    size = (
        scene.schema.entities[thing.table].rows
        if isinstance(thing, Table)
        else field.profile.distinct
        if field and field.profile
        else 999
    )
    headline = scene.schema.is_headline(total)
    of_each = size > 30 or (headline and (isinstance(thing, Table) or thing.whole))
    options = ["rollup", "group"] if of_each else ["group", "rollup"]
    if scene.trail.which("average_per", options, f"many:{of_each}") == "group":
        return None
    return _rollup(scene, inner.function, Term(total.table, replace(inner, function="sum"), "total"), thing)


def loose_aggregates(scene: Scene) -> None:
    """An aggregate whose amount is elsewhere or unsaid: "spent in total", "the average invoice"."""
    for word in scene.operators("aggregate"):
        function, following = cast(q.Function, word.variant), scene.next(word)
        if isinstance(following, Term) and following.role == "total" and scene.led_only_by(following, *OF):
            _aggregate_of_total(scene, word, following)
            continue
        measures = sorted(scene.terms("measure"), key=lambda term: (term.verbal, abs(term.start - word.start)))
        totals = [each for each in scene.phrases if isinstance(each, Having) or each.tag == "total"]
        of_earlier_share = scene.previous is not None and bool(scene.operators("share"))
        if measures:
            listed = [each for each in scene.terms("measure") if word.plural or each is measures[0]]
            for term in listed:
                scene.put(replace(aggregated(term, function), verbal=False), term)
            scene.remove(word)
        elif function == "sum" and scene.lead(word) == ("and",) and _are_counts(totals) and not _has_noun(scene, word):
            # "The count and total."
            scene.put(aggregated(default_amount(scene, word), "sum"), word)
        elif function == "sum" and (totals or of_earlier_share):
            scene.remove(word)
        elif totals and isinstance(totals[0], Term) and not scene.listed(word):
            _aggregate_of_total(scene, word, totals[0])
        else:
            _aggregate_of_thing(scene, word, function)


def _are_counts(totals: list[Phrase]) -> bool:
    return bool(totals) and all(isinstance(each, Term) and is_count(each) for each in totals)


def _has_noun(scene: Scene, word: Operator) -> bool:
    following = scene.next(word)
    return following is not None and following.tag != "each" and scene.led_only_by(following, *OF)


def _aggregate_of_total(scene: Scene, word: Operator, total: Term) -> None:
    function, inner = cast(q.Function, word.variant), total.expression
    if function == "sum":
        scene.put(total, word, total)
        return
    words = [each for each in scene.operators("each") if each.start > total.start]
    per = scene.next(words[0]) if words else next((each for each in scene.phrases if is_thing(each)), None)
    said_per = bool(words) and scene.said(words[0]).lower() == "per"
    of_one = (
        isinstance(per, Table | Term)
        and not per.plural
        and scene.led_by(per, "of")
        and scene.schema.is_coarser(per, total.table)
    )
    each_of = said_per or of_one
    if isinstance(inner, q.Aggregate) and inner.function == "sum" and not each_of:
        scene.put(replace(total, expression=replace(inner, function=function)), word, total)
    elif isinstance(per, Table | Term) and is_thing(per):
        scene.put(_rollup(scene, function, total, per), word, total, *words[:1], per)
    elif isinstance(inner, q.Aggregate):
        raise Unfit
    else:
        scene.put(total, word, total)


def _aggregate_of_thing(scene: Scene, word: Operator, function: q.Function) -> None:
    following = [each for each in scene.clause_after(word) if not isinstance(each, Condition)][:1]
    noun = (
        following[0]
        if following and isinstance(following[0], Table | Term) and scene.led_only_by(following[0], *OF)
        else None
    )
    each = scene.next(noun) if noun is not None and noun.plural else None
    per = scene.next(each) if each is not None and scene.said(each).lower() == "per" else None
    if noun is not None and function != "sum" and isinstance(per, Table | Term):
        # "Average tickets per day."
        scene.put(_rollup(scene, function, count_of(scene, noun, []), per), word, noun, each, per)
        return
    earlier = next(
        (each for each in scene.before(word)[:1] if isinstance(each, Table | Condition) and each.plural), None
    )
    bare_total = function == "sum" and noun is None
    if bare_total and earlier and scene.trail.which("total_after", ["count", "amount"], earlier.tag) == "count":
        scene.put(counted(earlier.table), word, earlier if isinstance(earlier, Table) else None)
        return
    if function == "sum" and noun is not None and not noun.verbal and noun.tag != "time":
        has_amount = isinstance(noun, Table) and scene.schema.amount(noun.table) is not None
        sales = has_amount and revenue_field(scene.schema.entities[noun.table]) is not None
        if isinstance(noun, Table) and not (has_amount or noun.plural) and stands_for_money(scene, noun):
            raise Unfit(f"There is no amount in {noun.table} to add up.")
        moneyed = sales or stands_for_money(scene, noun) or scene.said(word).lower() != "total"
        if (
            scene.trail.which(
                "total_of",
                ["amount" if has_amount else "", "count"][:: 1 if moneyed else -1],
                noun.tag,
                f"plural:{noun.plural}",
                f"moneyed:{moneyed}",
            )
            == "count"
        ):
            scene.put(count_of(scene, noun, []), word)
            scene.remove(noun)
            return
    named = scene.next(noun) if noun is not None else None
    if any(
        isinstance(each, Term) and is_thing(each) and not each.whole and not scene.lead(each) for each in (noun, named)
    ):
        # The "average age band" is not an average of the amounts.
        raise Unfit
    after = scene.all_words[word.end : word.end + 1]
    if noun is None and after and after[0] in scene.words and after[0].endswith("ed") and not scene.previous:
        # The "total incurred" is of some amount that the data has no name for.
        raise Unfit
    term = default_amount(scene, word)
    scene.put(_aggregate(scene, function, term, noun if is_thing(noun) and noun and not noun.plural else None), word)
    if isinstance(noun, Term) and noun.whole and not noun.plural:
        scene.remove(noun)


def standing(scene: Scene) -> None:
    """ "Is marketing over budget?" and "how much are we over budget?" ask for the variance in total."""
    for condition in scene.every(Condition):
        test = condition.filter
        whole = scene.all_words[0] in ("is", "are", "was", "were") or bool(scene.operators("much"))
        if whole and condition.features.keys() & _OF_BUDGET and isinstance(test, q.Compare):
            if scene.every(Table) or scene.terms("measure", "total"):
                raise Unfit
            variance = q.Named(q.Aggregate("sum", condition.table, test.left), "amount over budget", "money")
            scene.put(Term(condition.table, variance, "total"), condition, *scene.operators("much"))
