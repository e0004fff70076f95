"""Rules for figures that a question works out itself: "hours times rate", "the average rate weighted by balance"."""

from dataclasses import replace
from typing import Literal, cast

from tieout.linking.meanings import Condition, Number, Operator, Phrase, Term
from tieout.parser.grammar.filters import negated
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.ratios import ratio_of
from tieout.parser.scene import Scene
from tieout.parser.schema import totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q


@rule("amount|number arithmetic amount|number")
def products(scene: Scene, left: Term | Number, sign: Operator, right: Term | Number) -> Term | None:
    """These bind before sums do."""
    if sign.variant not in "*/":
        return None
    if isinstance(left, Number):
        return _worked_out(scene, right, "*", left) if isinstance(right, Term) and sign.variant == "*" else None
    if isinstance(right, Term) and sign.variant == "/" and _add_up(left, right):
        of_totals = scene.trail.which("quotient", ["of_totals", "of_rows"]) == "of_totals"
        left, right = (totalled(left), totalled(right)) if of_totals else (left, right)
    return _worked_out(scene, left, sign.variant, right)


@rule("amount arithmetic amount|number")
def sums(scene: Scene, left: Term, sign: Operator, right: Term | Number) -> Term:
    """Row by row, a row that lacks either amount would be left out of the total."""
    patchy = isinstance(right, Term) and (left.table != right.table or left.has_gaps or right.has_gaps)
    if patchy and isinstance(right, Term) and _add_up(left, right):
        left, right = totalled(left), totalled(right)
    return _worked_out(scene, left, sign.variant, right)


def _add_up(*terms: Term) -> bool:
    return all(each.field and each.field.additive for each in terms)


def _worked_out(scene: Scene, left: Term, sign: str, right: Term | Number) -> Term:
    other = Term(left.table, q.Value(right.value), left.role) if isinstance(right, Number) else right
    if isinstance(right, Number) and right.unit == "%":
        if sign != "*":
            raise Unfit
        other.expression = q.Value(right.value / 100)
    if left.role != other.role:
        left, other = totalled(left), totalled(other)
    table = other.table if not scene.schema.determines(left.table, other.table) else left.table
    result = q.Arithmetic(cast(Literal["+", "-", "*", "/"], sign), left.expression, other.expression)
    fields = [each.field for each in (left, other) if each.field]
    if sign == "*" and any("percent" in field.words.split() and field.unit != "%" for field in fields):
        result = q.Arithmetic("/", result, q.Value(100))
    return Term(table, result, left.role)


@rule("aggregate? measure each? thing? weighted measure")
def weighted_after(
    scene: Scene, how: Operator | None, term: Term, each: Phrase | None, by: Phrase | None, word: Operator, weight: Term
) -> list[Phrase] | None:
    if not scene.said(word).lower().endswith("by"):
        return None
    figure = _weighted(scene, how, term, weight)
    figure.start, figure.end = (how or term).start, term.end
    return [figure, *filter(None, (each, by))]


@rule("measure? weighted aggregate? measure")
def weighted_before(scene: Scene, weight: Term | None, word: Operator, how: Operator | None, term: Term) -> Phrase:
    """With no weight named, it is the table's own amount."""
    weight = weight or scene.schema.amount(term.table)
    if weight is None or scene.said(word).lower().endswith("by") or len(scene.operators("weighted")) > 1:
        raise Unfit
    return _weighted(scene, how, term, weight)


def _weighted(scene: Scene, how: Operator | None, term: Term, weight: Term) -> Term:
    if term.expression == weight.expression or term.field is None or weight.field is None:
        raise Unfit
    if "probability" in weight.field.words and term.field.additive and (how is None or how.variant == "sum"):
        high = weight.field.profile.high if weight.field.profile else None
        expected = q.Arithmetic("*", term.expression, weight.expression)
        expected = q.Arithmetic("/", expected, q.Value(100)) if isinstance(high, int | float) and high > 1 else expected
        return Term(term.table, q.Named(expected, f"weighted {term.field.words}", term.field.unit), "measure")
    if how.variant != "avg" if how else term.field.additive:
        raise Unfit
    if not scene.schema.determines(weight.table, term.table):
        raise Unfit
    known = q.Not(q.Missing(term.expression)) if term.has_gaps else None
    top = q.Aggregate("sum", weight.table, q.Arithmetic("*", term.expression, weight.expression))
    bottom = q.Aggregate("sum", weight.table, weight.expression, known)
    words = f"average {term.field.words} weighted by {weight.field.words}"
    return ratio_of(Term(weight.table, top, "total"), Term(weight.table, bottom, "total"), words, term.field.unit)


@rule("measure arithmetic condition table?")
def net_of_rows(scene: Scene, amount: Term, sign: Operator, rows: Condition, _: Phrase | None) -> list[Phrase] | None:
    """Revenue "net of returns" is that of the other rows, where a returned row keeps its amount."""
    field = amount.field
    if scene.said(sign).lower() != "net of" or field is None or field.has_negatives or scene.lead(rows):
        return None
    return [amount, replace(rows, filter=negated(rows.filter), start=sign.start)]
