"""Periods that ask how things stood, and not what happened: "open on 30 June", "owed at year end"."""

from dataclasses import replace
from datetime import timedelta

from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.grammar.dates import (
    asks_for_a_position,
    cannot_wind_back,
    is_looked_up,
    with_year,
)
from tieout.parser.phrases import When
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference import debts
from tieout.semantic.spans import lasts


def is_position(scene: Scene, when: When) -> bool:
    """If it is, the period has been dealt with."""
    return _means_now(scene, when) or _owed_at(scene, when) or _open_at(scene, _as_stood(scene, when))


def _are_going(scene: Scene) -> bool:
    """Whether it counts things that go on, like members, and names nothing that happened to them."""
    counted = [each for each in scene.every(Table) if not each.verbal][:1] if scene.operators("count") else []
    happened = scene.terms("event", "time") or "new" in scene.words or scene.trail.features.get("skip:linking_verb")
    return not happened and any(lasts(scene.schema.entities[each.table]) for each in counted)


def _as_stood(scene: Scene, when: When) -> When:
    """The MRR in June, and the staff that we had in June, are not just those that began in June."""
    if when.relation != "=" or _is_a_day(when) or scene.terms("event", "time") or "new" in scene.words:
        return when
    active = any(scene.said(each).lower() in ("active", "in force") for each in scene.every(Condition))
    did = scene.trail.features.get("skip:linking_verb")
    had = (active and not did) or (_are_going(scene) and bool({"have", "had"} & set(scene.lead(when))))
    if not (had or (recurring(scene) and not scene.named)):
        return when
    if did:
        raise Unfit("The data holds what is due while each goes on, and not what was paid in a period.")
    if len(scene.every(When)) > 1 or scene.operators("growth", "grain", "every") or when.period.ends:
        raise Unfit("That is a figure for a date. Ask for it at the end of one period, or of those that began in it.")
    scene.notes.append(f'Read "{scene.said(when)}" as at the end of it.')
    return replace(when, relation="at")


def recurring(scene: Scene) -> bool:
    """Whether it asks for an amount that is due again and again while its row goes on."""
    amounts = (each for each in scene.terms("measure") if lasts(scene.schema.entities[each.table]))
    return any(each.field and name_words("recurring") & set(each.field.words.split()) for each in amounts)


def _is_a_day(when: When) -> bool:
    return when.relation == "=" and when.period.grain == "day"


def _means_now(scene: Scene, when: When) -> bool:
    """A rule applied as things stand filters on no date: "who should go on hold this week?"."""
    as_of = scene.schema.model.as_of
    present = when.period.first <= as_of < when.period.after and (when.period.relative or when.relation == "at")
    ruled = any(isinstance(each.filter, q.Meets) for each in scene.every(Condition))
    advising = bool({"should", "must", "need", "can"} & scene.words) and ruled
    defined = any(isinstance(term.expression, q.Metric) for term in scene.terms("total")) and (
        when.relation == "at" or when.period.grain == "day"
    )
    compares = len(scene.every(When)) > 1 or scene.operators("growth", "versus", "grain", "every")
    defined = defined or (when.relation == "=" and not compares and asks_for_a_position(scene))
    if (
        not present
        or not (advising or defined or (ruled and when.period.grain == "day"))
        or scene.terms("event", "time")
    ):
        return False
    scene.notes.append(f'Read "{scene.said(when)}" as the position on {as_of}.')
    scene.remove(when)
    return True


def _owed_at(scene: Scene, when: When) -> bool:
    """A debt's balance is that of the day of the export. Only what was paid all at once can be wound back."""
    overdue = [each for each in scene.every(Condition) if _is_overdue(each)]
    balances = [each for each in scene.terms("measure", "total") if _is_owed(scene, each)]
    tables = [each.table for each in balances] + [each.table for each in overdue]
    if not tables or scene.terms("event", "time") or not (when.relation == "at" or _is_a_day(when)):
        return False
    entity = scene.schema.entities[tables[0]]
    if not (entity.key and entity.time):
        return False
    day = with_year(scene, when, scene.schema.term(entity.name, entity.time)).after - timedelta(days=1)
    dates = entity.fields[entity.time].profile
    if day == scene.schema.model.as_of or (not overdue and dates and str(dates.high)[:10] <= str(day)):
        scene.remove(when)
        return True
    if overdue or debts.left_to_pay(entity) is not None or entity.span is None:
        raise cannot_wind_back(scene)
    opened, closed = (q.Column(entity.name, name) for name in entity.span)
    for term in balances:
        if isinstance(term.expression, q.Aggregate):
            scene.put(replace(term, expression=replace(term.expression, where=None)), term)
    scene.put(Condition(entity.name, q.OpenAt(opened, closed, day), closed), when)
    return True


def _is_overdue(state: Condition) -> bool:
    return isinstance(state.about, q.DateDiff) and "concept:late" in state.features


def _is_owed(scene: Scene, term: Term) -> bool:
    balance = debts.balance(scene.schema.entities[term.table])
    return "concept:owed" in term.features or (balance is not None and term.field is balance)


def _open_at(scene: Scene, when: When) -> bool:
    """What had begun and not yet ended: "open on 30 June", "headcount at the end of 2020"."""
    states: list[Table | Term | Condition] = [
        each
        for each in scene.every(Condition)
        if scene.said(each).lower() in question_words("still_open") and not isinstance(each.filter, q.Meets)
    ]
    heads = any(each.variant == "people" for each in scene.operators("count"))
    if when.relation != "at" and not (_is_a_day(when) and (states or heads or _are_going(scene))):
        return False
    if any(isinstance(term.expression, q.Metric) or is_looked_up(term) for term in scene.terms("measure", "total")):
        raise cannot_wind_back(scene)
    staff = [name for name in scene.schema.entities if heads and scene.schema.is_person(name)]
    tables = (*(state.table for state in states), *staff, *scene.tables_around(when))
    table = next((name for name in tables if scene.schema.entities[name].span), None)
    counted = next((each for each in scene.every(Table) if not each.verbal), None)
    if table and counted and not scene.schema.determines(counted.table, table):
        raise Unfit(f"{counted.table} has no dates of beginning and ending to say how things stood then.")
    if table is None and states and not scene.terms("event", "time"):
        raise Unfit(
            f'The data says what is "{scene.said(states[0])}" now, and has no dates to say how things stood then.'
        )
    if table is None or (span := scene.schema.entities[table].span) is None:
        return False

    opened, closed = (scene.schema.term(table, name) for name in span)
    day = with_year(scene, when, opened).after - timedelta(days=1)
    placed = next(each for each in scene.every(When) if each.start == when.start)
    scene.put(Condition(table, q.OpenAt(opened.expression, closed.expression, day), closed.expression), placed)
    scene.remove(*states)
    for event in scene.terms("event"):
        # "Billed but not yet paid" says in other words that it was open.
        no = scene.last(event)
        if event.expression == closed.expression and no is not None and no.tag == "not":
            scene.remove(no, event)
    return True
