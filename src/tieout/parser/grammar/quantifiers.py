"""Rules about all of a thing's rows, or several: "only ever", "repeat customers", "the same city as", "including"."""

from dataclasses import replace

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.meanings import Condition, Grounded, Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.filters import both, having_some, holds, joint_filter, negated
from tieout.parser.grammar.logic import subjects_beyond
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Bound, Having
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import counted
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_WITHOUT_EXCEPTION = frozenset({"always", "exclusively", "solely"})
_RELATIVE = frozenset({"who", "that", "which", "have", "has", "had"})


def exclusively(scene: Scene) -> None:
    """Those who "only ever paid by card" have such a row, and no other."""
    words = scene.all_words
    at = next((at for at in range(1, len(words)) if _is_universal(words, at) and words[at] in scene.words), None)
    if at is None:
        return
    later = scene.clause_after(Phrase(start=at, end=at + 1))
    periods = [each for each in later if isinstance(each, Condition) and isinstance(each.filter, q.During)]
    tested = next((each for each in later if isinstance(each, Condition) and each not in periods), None)
    if tested is None and not periods:
        if words[at] != "only":
            raise Unfit
        return
    if tested is None:
        tested = periods.pop(0)
    if not (subjects := subjects_beyond(scene, tested)):
        return
    subject, scope = scene.one_of("subject_of_only", subjects), joint_filter(periods)
    some, other = (
        having_some(scene, subject, tested.table, both(scope, test)) for test in (tested.filter, negated(tested.filter))
    )
    verbs = [each for each in later if isinstance(each, Table | Term) and each.verbal and each.start < tested.start]
    scene.put(Condition(subject.table, both(some, q.Not(other))), tested, *periods, *verbs)


def _is_universal(words: list[str], at: int) -> bool:
    """ "Who only buys" and "who bought only" are, while "for 2024 only" just narrows the question."""
    if words[at] != "only":
        return words[at] in _WITHOUT_EXCEPTION
    after = words[at + 1] if at + 1 < len(words) else "."
    if after.isdigit() or after in section("questions", "numbers")["words"] + ("once", "twice"):
        return False
    beside_verb = look_up(words[at - 1]).participle or look_up(after).parts.startswith("v")
    asks_who = not (_RELATIVE | {"many"}).isdisjoint(words[:at])
    return words[at - 1] in _RELATIVE or after == "ever" or (beside_verb and asks_who and after not in ".?")


@rule("several condition* table|attribute?")
def several(scene: Scene, word: Operator, conditions: list[Condition], noun: Table | Term | None) -> list[Phrase]:
    """ "Multiple orders" are more than one, "repeat customers" have more than one, and so has a duplicate value."""
    if noun is None or scene.lead(noun):
        raise Unfit
    if word.variant == "many":
        return [Bound(">", Number(1), start=word.start, end=word.end), *conditions, noun]
    pointer = isinstance(noun, Term) and noun.field and (noun.table, noun.field.name) in scene.schema.pointers
    if isinstance(noun, Term) and not (pointer and noun.whole and word.variant == "duplicate"):
        rows = _rows_of_party(scene, noun) if word.variant == "repeat" else counted(noun.table)
    elif word.variant == "repeat":
        dated = [name for name in scene.schema.children(noun.table) if scene.schema.entities[name].time]
        rows = scene.one_of("repeated_in", [(scene.schema.events_in(name), "child") for name in dated])
    else:
        raise Unfit("Say which column's values may be duplicated.")
    test = q.Compare(">", rows.expression, q.Value(1))
    having = Having(rows.table, rows.expression, test, start=noun.end, end=noun.end)
    return [*conditions, replace(noun, start=noun.start if conditions else word.start), having]


def _rows_of_party(scene: Scene, party: Term) -> Term:
    """On a sheet of order lines, coming back takes a second order and not a second line."""
    entity = scene.schema.entities[party.table]
    if entity.key:
        return counted(party.table)
    if entity.time is None:
        raise Unfit
    days = q.Aggregate("count", entity.name, q.TimeBucket("day", q.Column(entity.name, entity.time)), distinct=True)
    return Term(entity.name, days, "total")


@rule("field|table table|attribute? condition")
def same_as(scene: Scene, shared: Table | Term, _: Table | Term | None, other: Condition) -> Condition | None:
    """As in "in the same city as Acme"."""
    following = scene.next(shared)
    if not scene.led_by(shared, "same") or following is None or not scene.led_by(following, "as"):
        return None
    value = scene.schema.identity(shared)
    scene.words -= {"same"}
    alike = q.Among(value, q.Query(other.table, (value,), other.filter, distinct=True))
    return Condition(other.table, both(alike, negated(other.filter)), value)


def inclusions(scene: Scene) -> None:
    """ "Including the cancelled ones" leaves nothing out, whereas "orders including tea" are those that have some."""
    words = scene.all_words
    for event in scene.terms("event"):
        if event.plural and (scene.led_by(event, "including") or words[event.end : event.end + 1] == ["included"]):
            scene.put(holds(event), event)
    for condition in scene.every(Condition):
        earlier = [each for each in scene.before(condition) if isinstance(each, Grounded)]
        introduced = scene.led_by(condition, "including", "incl", "counting", "even")
        if not (introduced or words[condition.end : condition.end + 1] == ["included"]):
            continue
        table = earlier[-1].table if earlier else scene.previous.table if scene.previous else None
        if table is None or not scene.schema.determines(table, condition.table):
            continue
        if any(isinstance(each, Condition) and each.about == condition.about for each in earlier):
            raise Unfit
        if scene.previous is not None:
            if (excluded := negated(condition.filter)) not in q.conjuncts(scene.previous.where):
                raise Unfit
            scene.released.append(excluded)
        noun = scene.next(condition)
        scene.remove(condition, noun if earlier and noun and is_thing(noun) and not scene.lead(noun) else None)
        scene.trail.note("inclusion")
