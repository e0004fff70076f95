"""Which date a period, a time bucket or a time of day refers to."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Period, Phrase, Table, Term
from tieout.linking.periods import PLACEHOLDER_YEAR, Clock, read_period, shifted
from tieout.linking.tokens import fold
from tieout.parser.grammar.logic import about_of
from tieout.parser.phrases import When
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference import debts
from tieout.semantic.model import Field
from tieout.semantic.outcomes import outcomes_of
from tieout.semantic.spans import lasts

_ENDINGS = (
    {"won", "lost", "close", "closed"},
    {"attrition", "churn", "churned", "exit", "exited", "left", "leaving", "termination", "terminated", "separation"},
)


def is_year(term: Term) -> bool:
    return term.field is not None and term.field.kind == "integer"


def date_for(scene: Scene, phrase: Phrase, *, needs_days: bool) -> Term:
    """The date that a period or a time bucket refers to."""
    if asks_for_a_position(scene):
        raise cannot_wind_back(scene)
    schema = scene.schema
    said = sorted(scene.terms("event", "time"), key=lambda term: abs(term.start - phrase.start))
    options = [(term, f"said:{term.role}") for term in said if isinstance(term.expression, q.Column)]
    earlier = [
        each for each in scene.every(Condition) if (field := schema.field_of(each.about)) and field.role == "time"
    ]
    columns = [about_of(each.filter) for each in earlier if isinstance(each.filter, q.During | q.Compare)]
    columns += [node.of for node in q.walk(scene.previous) if isinstance(node, q.During | q.TimeBucket)]
    columns += [
        node.left
        for node in q.walk(scene.previous)
        if isinstance(node, q.Compare) and (field := schema.field_of(node.left)) and field.role == "time"
    ]
    options += [(schema.term(c.table, c.name), "earlier") for c in columns if isinstance(c, q.Column)]
    options += [(term, "by_status") for term in _dates_implied(scene, phrase)]
    if not said and (paid_on := _when_paid(scene)):
        return paid_on
    amounts = [term.table for term in scene.terms("measure", "total")]
    if not amounts and scene.operators("growth") and not scene.every(Table) and scene.terms("attribute"):
        # What grew, if nothing is named, is the nearest amount.
        amounts = [term.table for term in schema.amounts_near(scene.terms("attribute")[0].table)]
    tables = list(dict.fromkeys([*amounts[:1], *scene.tables_around(phrase)]))
    if amounts and schema.amount(amounts[0]) and (own := schema.time(amounts[0])) and "new" not in scene.words:
        # Revenue from some customers is dated by their orders, and not by when they signed up.
        tables = [each for each in tables if each in (amounts[0], own.table) or not schema.determines(amounts[0], each)]
    options += [(term, "own") for table in tables if (term := schema.time(table))]
    if phrase.tag != "growth" or schema.time(tables[0]) is None:
        options += [(term, "other") for term in schema.times(tables[0])]
    options += [(term, "near") for table in schema.nearby(tables[0]) if (term := schema.time(table))]
    if "fiscal" in (
        phrase.note or getattr(getattr(phrase, "period", None), "note", None) or getattr(phrase, "variant", "")
    ):
        # The data's own fiscal years are better than ours.
        dated = dict.fromkeys(term.table for term, _ in options)
        stored = [
            term for table in dated for term in schema.times(table) if term.field and "fiscal" in term.field.words
        ]
        options = [(term, "own") for term in stored] or options
    usable = {term.expression: (term, why) for term, why in reversed(options) if not (needs_days and is_year(term))}
    ordered = [each for each in options if usable.get(each[0].expression, (None,))[0] is each[0]]
    if not ordered:
        raise Unfit(f'There is no date in {schema.entities[tables[0]].name} for "{scene.said(phrase)}" to refer to.')
    return scene.one_of("date", ordered, phrase.tag)


def _when_paid(scene: Scene) -> Term | None:
    """What has been paid on an invoice is not dated by the invoice."""
    for term in scene.terms("measure", "total")[:1]:
        entity = scene.schema.entities[term.table]
        collected = "concept:collected" in term.features or (term.field and term.field is debts.paid_amount(entity))
        if not collected or not debts.is_debt(entity) or scene.every(Table):
            return None
        if debts.is_payment(entity) and not debts.due_date(entity):
            return None
        if payments := scene.schema.payments_of(entity.name):
            return scene.schema.time(payments.name)
        if paid_on := debts.paid_date(entity):
            return scene.schema.term(entity.name, paid_on.name)
    return None


def _dates_implied(scene: Scene, phrase: Phrase) -> Iterator[Term]:
    """A status such as Delivered or Closed Won points to the date of that name, as "quantity received" does."""
    schema = scene.schema
    earlier = [
        Condition(about.table, test, about, start=-1, end=-1)
        for test in _tests_before(scene)
        if isinstance(about := about_of(test), q.Column)
    ]
    for condition in (*scene.every(Condition), *earlier):
        values = [str(node.value) for node in q.walk(condition.filter) if isinstance(node, q.Value)]
        values += [scene.said(condition)] if condition.start >= 0 else []
        stems = {word[:5] for word in fold(" ".join(values)).split() if len(word) > 3}
        stems |= {"payof", "payme"} if "paid" in stems else set()
        times = (term for table in schema.nearby(condition.table) for term in schema.times(table))
        yield from (term for term in times if term.field and term.field.words[:5] in stems)
        entity = schema.entities[condition.table]
        span = entity.span
        if condition.start < 0 and not (outcomes_of(entity) or lasts(entity)):
            continue
        if span and (_closes(scene, condition, values, span[1]) or _befell_in(scene, condition, phrase, span[1])):
            yield schema.term(condition.table, span[1])
    for term in (each for each in scene.terms("measure", "attribute") if each.field and not scene.operators("share")):
        if scene.said(term).lower() in ("due", "amount due") and (due := debts.due_date(schema.entities[term.table])):
            yield schema.term(term.table, due.name)
        span = schema.entities[term.table].span
        closed = schema.term(term.table, span[1]) if span else None
        of_deals = "concept:revenue" in term.features and outcomes_of(schema.entities[term.table])
        if closed and closed.field and term.field and (of_deals or _stems(closed.field) & _stems(term.field)):
            yield closed


def _tests_before(scene: Scene) -> list[q.Filter]:
    """Those of the question before, on its rows or within its figures."""
    if scene.previous is None:
        return []
    within = (node.where for node in q.walk(scene.previous.select) if isinstance(node, q.Aggregate))
    return [test for where in (scene.previous.where, *within) for test in q.conjuncts(where)]


def _stems(field: Field) -> set[str]:
    """Of the words that say what became of a row."""
    ending = name_words("closing") | name_words("finishing") - {"actual", "ship", "shipped", "delivery", "payment"}
    return {word[:6] for word in field.words.split() if word in ending}


def _befell_in(scene: Scene, condition: Condition, period: Phrase, end: str) -> bool:
    """Claims that "were denied in May" were closed in May, if only closed ones are denied."""
    verb = scene.led_by(condition, "was", "were", "did", "got") or look_up(scene.said(condition).lower()).participle
    if not (verb and scene.holds(condition) and scene.next(condition) is period and scene.before(condition)):
        return False
    return scene.schema.implies(condition.table, condition.filter, q.Not(q.Missing(q.Column(condition.table, end))))


def _closes(scene: Scene, condition: Condition, values: list[str], end: str) -> bool:
    """A deal is won, and a customer churns, on the day that closes the row."""
    field = scene.schema.field_of(condition.about)
    words = fold(" ".join([*values, field.words if field else ""])).split()
    positive = isinstance(condition.filter, q.Compare | q.OneOf) and field is not None and field.role != "time"
    ending = scene.schema.model.field(condition.table, end).words.split()
    alike = any(not kind.isdisjoint(words) and not kind.isdisjoint(ending) for kind in _ENDINGS)
    return positive and alike and not scene.follows(condition, "not")


def asks_for_a_position(scene: Scene) -> bool:
    """A defined balance is today's. In "the balance in March", March cannot be the date of the rows behind it."""
    if any(each.tag in ("time", "event", "table") for each in scene.phrases):
        return False
    return any(
        is_looked_up(term) or (isinstance(term.expression, q.Metric) and "balance" in scene.said(term).lower().split())
        for term in scene.terms("measure", "total")
    )


def is_looked_up(term: Term) -> bool:
    """A column derived from other rows, which a date on its own row does not narrow."""
    return bool(term.field and term.field.sql and "SELECT" in term.field.sql.upper())


def cannot_wind_back(scene: Scene) -> Unfit:
    return Unfit(f"That figure is defined as of {scene.schema.model.as_of}, and cannot be wound back to another date.")


def with_year(scene: Scene, when: When, term: Term) -> Period:
    """A period with no year takes that of its neighbour, of the question before, or the latest that has data."""
    period, as_of = when.period, scene.schema.model.as_of
    high = term.field.profile.high if term.field and term.field.profile else None
    reached = date(high, 12, 31) if isinstance(high, int) else high.date() if isinstance(high, datetime) else high
    latest = min(reached if isinstance(reached, date) else as_of, max(as_of, date.today()))
    if period.latest:
        words = f"this {period.grain}"
        return replace(read_period(words, Clock(latest))[0], relative=False) if period.grain else period
    if not period.yearless:
        return period
    years = [other.period.first.year for other in scene.every(When) if not other.period.yearless]
    tests = (*(each.filter for each in scene.every(Condition)), scene.previous)
    years += [node.start.year for node in q.walk(tests) if isinstance(node, q.During) and node.start]
    if not years:
        years = [latest.year - (shifted(period, 12 * (latest.year - PLACEHOLDER_YEAR)).first > latest)]
        scene.notes.append(f'Read "{scene.said(when)}" as in {years[0]}, the latest that the data reaches.')
    return shifted(period, 12 * (years[0] - PLACEHOLDER_YEAR))
