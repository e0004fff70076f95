"""Rules for one figure against another: "revenue per unit", "the ratio of cost to revenue"."""

from dataclasses import replace

from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.counting import count_of, stands_for_money
from tieout.parser.grammar.filters import filtered
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Contrast, Thing
from tieout.parser.scene import Scene
from tieout.parser.schema import totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q


def ratio_of(top: Term, bottom: Term, words: str, unit: str | None = "%") -> Term:
    return Term(top.table, q.Named(q.Arithmetic("/", top.expression, bottom.expression), words, unit), "total")


def figure_of(scene: Scene, noun: Table | Term) -> Term:
    return (
        totalled(noun)
        if isinstance(noun, Term) and noun.role in ("measure", "total")
        else count_of(scene, noun, [], distinct=isinstance(noun, Term))
    )


def amount_near(scene: Scene, word: Operator) -> tuple[Term, Phrase | None]:
    """The figure that an operator works on, and the phrase that named it."""
    near = sorted(scene.phrases, key=lambda each: abs(each.start - word.start))
    amounts = [each for each in near if isinstance(each, Term) and each.role in ("measure", "total")]
    nouns = [each for each in near if each.tag in ("table", "event") or (isinstance(each, Term) and each.whole)]
    nouns = [each for each in nouns if not scene.is_grouping_or_asked(each)]
    if amounts:
        return totalled(amounts[0]), amounts[0]
    if nouns and isinstance(nouns[0], Table | Term):
        amount = scene.schema.amount(nouns[0].table) if stands_for_money(scene, nouns[0]) else None
        if amount and scene.trail.which("changed", ["amount", "count"]) == "amount":
            return totalled(amount), nouns[0]
        return figure_of(scene, nouns[0]), nouns[0]
    if scene.previous and (earlier := [e for e in scene.previous.select if isinstance(e, q.Aggregate | q.Metric)]):
        return Term(scene.previous.table, earlier[0], "total"), None
    options = [(term, "amount") for term in scene.schema.amounts_near(scene.tables_around(word)[0])[:1]]
    return totalled(scene.one_of("changed_amount", options)), None


@rule("amount each amount")
def per_unit(scene: Scene, top: Term, word: Operator, bottom: Term) -> Term | None:
    """As in "revenue per unit"."""
    if scene.said(word).lower() != "per" or scene.trail.which("per_measure", ["ratio", "group"], bottom.tag) == "group":
        return None
    summed = totalled(top)
    if isinstance(inner := summed.expression, q.Aggregate) and inner.function == "avg":
        of_units = bottom.field is not None and not name_words("quantity").isdisjoint(bottom.field.words.split())
        if of_units and top.field is not None and not top.field.additive:
            # A price is per unit already.
            return summed
        summed = replace(summed, expression=replace(inner, function="sum"))
    if summed.expression == totalled(bottom).expression:
        raise Unfit
    return ratio_of(
        summed,
        totalled(bottom),
        f"{scene.said(top)} per {scene.said(bottom)}".lower(),
        top.field.unit if top.field else None,
    )


@rule("amount|table each number amount|table")
def per_so_many(scene: Scene, top: Table | Term, word: Operator, many: Number, bottom: Table | Term) -> Term | None:
    """As in "complaints per 1,000 customers"."""
    if scene.said(word).lower() != "per" or many.unit or scene.lead(many) or scene.lead(bottom):
        return None
    above = figure_of(scene, top)
    scaled = replace(above, expression=q.Arithmetic("*", q.Value(many.value), above.expression))
    words = f"{scene.said(top)} per {many.value:,} {scene.said(bottom)}".lower()
    return ratio_of(scaled, figure_of(scene, bottom), words, None)


def ratios(scene: Scene) -> None:
    """As in "the ratio of cost to revenue", "the difference between France and Germany"."""
    for word in scene.operators("ratio"):
        amounts = scene.terms("measure", "total")
        contrast = next((each for each in scene.every(Contrast) if len(each.parts) == 2), None)
        used: list[Phrase | None] = [*scene.operators("between", "versus")]
        if len(amounts) == 2:
            by_row = word.variant == "difference" and all(each.role == "measure" for each in amounts)
            first, second = amounts if by_row else map(totalled, amounts)
            used += amounts
        elif contrast is not None:
            total, phrase = amount_near(scene, word)
            first, second = (
                replace(total, expression=filtered(total.expression, part.filter)) for part in contrast.parts
            )
            used += [phrase, contrast]
        else:
            raise Unfit
        difference = replace(first, expression=q.Arithmetic("-", first.expression, second.expression), field=None)
        scene.put(difference if word.variant == "difference" else ratio_of(first, second, "ratio", None), word, *used)


@rule("measure each thing attribute")
def per_head_by_group(scene: Scene, amount: Term, word: Operator, thing: Thing, group: Term) -> list[Phrase] | None:
    """ "Revenue per customer by segment" is one figure for each segment."""
    if scene.said(word).lower() != "per" or scene.lead(group) != ("by",) or not isinstance(thing, Table):
        return None
    if not (amount.field and amount.field.additive and scene.schema.is_coarser(thing, amount.table)):
        return None
    if not scene.schema.determines(thing.table, group.table):
        return None
    each = q.Rollup("avg", totalled(amount).expression, (scene.schema.identity(thing),))
    return [Term(amount.table, each, "total", start=amount.start, end=thing.end), group]
