"""Rules for the share of rows that are so: "churn rate", "more likely to leave"."""

from dataclasses import replace

from tieout.linking.meanings import Condition, Operator, Phrase, Table, Term
from tieout.parser.grammar.filters import filtered, holds, joint_filter
from tieout.parser.grammar.logic import either
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.ratios import ratio_of
from tieout.parser.grammar.shares import part_of
from tieout.parser.grammar.values import IS
from tieout.parser.phrases import Bound, Rank
from tieout.parser.scene import Scene
from tieout.parser.schema import counted, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.outcomes import outcomes_of


def likelihoods(scene: Scene) -> None:
    """As in "are women more likely to leave than men?", which is answered by the rate for each."""
    for word in scene.operators("likely"):
        outcome = scene.next(word) if "often" not in scene.said(word).lower() else scene.last(word)
        if not isinstance(outcome, Condition | Term) or outcome.tag not in ("condition", "event"):
            raise Unfit
        part = outcome if isinstance(outcome, Condition) else holds(outcome)
        rate = part_of(counted(part.table), part.filter)
        if word.variant != "likely":
            scene.put(Rank(rate, word.variant == "most"), word, outcome)
            continue
        sides = [each for each in scene.every(Condition) if each is not outcome]
        other = next((each for each in sides if scene.led_by(each, "than")), None)
        first = next((each for each in sides if other and each is not other and each.about == other.about), None)
        if other is None or first is None:
            raise Unfit
        scene.put(either((first, other), split=True), first, other)
        scene.put(rate, word, outcome)


def rates(scene: Scene) -> None:
    for word in scene.operators("share"):
        last = scene.last(word)
        if word.variant == "rate" or (
            isinstance(last, Condition)
            and not scene.lead(word)
            and not isinstance(last.filter, q.During)
            and not scene.led_by(scene.next(word) or word, "of")
        ):
            _rate(scene, word)


@rule("condition bound")
def rate_bound(scene: Scene, condition: Condition, bound: Bound) -> list[Phrase] | None:
    """In "regions where churn is above 15%", churn is a rate."""
    field = scene.schema.field_of(condition.about)
    if bound.number.unit != "%" or field is None or field.role != "flag" or not scene.led_only_by(bound, *IS):
        return None
    rate = part_of(counted(condition.table), condition.filter)
    return [replace(rate, start=condition.start, end=condition.end), bound]


def _rate(scene: Scene, word: Operator) -> None:
    """As in "churn rate", "late payment rate": the share of rows that are so."""
    run: list[Phrase] = []
    for phrase in scene.before(word) if not scene.lead(word) else ():
        if not isinstance(phrase, Table | Term | Condition):
            break
        run.append(phrase)
        if scene.lead(phrase):
            break
    run = run or [each for each in scene.after(word)[:1] if scene.led_by(each, "of")]
    parts = [each for each in run if isinstance(each, Condition)] or [
        holds(each)
        for each in run[:1]
        if isinstance(each, Term) and each.role not in ("total", "measure") and (each.has_gaps or each.role == "flag")
    ]
    tables = [each.table for each in run if isinstance(each, Table)]
    if not parts and len(run) == len(tables) == 1:
        # A "claim rate" is the share of whatever claims are made on.
        hops = [hop for hop in scene.schema.graph.hops(tables[0]) if hop.forward]
        owners = sorted((hop.end for hop in hops), key=lambda name: -scene.schema.entities[name].rows)
        larger = [name for name in owners if scene.schema.entities[name].rows > scene.schema.entities[tables[0]].rows]
        parts, tables = [Condition(name, q.Exists(name, tables[0])) for name in larger[:1]], []
    if not parts:
        raise Unfit
    base = counted(tables[-1]) if tables else _rated(scene, parts[0])
    if (
        run
        and isinstance(amount := run[-1], Term)
        and amount.role == "measure"
        and amount.field
        and amount.field.additive
    ):
        base = totalled(amount)  # As in "revenue churn rate".
    top = replace(base, expression=filtered(base.expression, joint_filter(parts[:1])))
    base = replace(base, expression=filtered(base.expression, _decided(scene, parts[0])))
    words = " ".join(scene.said(each) for each in sorted([*run, word], key=lambda each: each.start))
    scene.put(ratio_of(top, base, words.lower()), word, *(each for each in run if each not in parts[1:]))


def _rated(scene: Scene, part: Condition) -> Term:
    """On a sheet of order lines, a status is the order's."""
    field = scene.schema.field_of(part.about)
    own = field is not None and field.words.endswith("status") and {"line", "item"}.isdisjoint(field.words.split())
    return scene.schema.events_in(part.table) if own else counted(part.table)


def _decided(scene: Scene, part: Condition) -> q.Filter | None:
    """The rows that a rate is out of, if not all: those that have a yes or a no, or that were won or lost."""
    field = scene.schema.field_of(part.about)
    if field is None or field.profile is None or part.about is None:
        return None
    if field.role == "flag":
        return q.Not(q.Missing(part.about)) if field.profile.missing and field.profile.distinct == 2 else None
    outcomes = outcomes_of(scene.schema.entities[part.table])
    if (
        outcomes is None
        or outcomes.all_decided
        or outcomes.column != part.about
        or not isinstance(part.filter, q.Compare)
    ):
        return None
    return (
        outcomes.decided
        if getattr(part.filter.right, "value", None) in getattr(outcomes.decided, "values", ())
        else None
    )
