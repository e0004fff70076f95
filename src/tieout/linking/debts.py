"""The words of collections: what is owed, overdue, not yet due and collected."""

from collections.abc import Iterator
from datetime import date

from tieout.linking.meanings import Condition, Grounded, Term
from tieout.linking.names import term_for
from tieout.semantic import debts
from tieout.semantic import query as q
from tieout.semantic.model import Entity

AGING = "aging bucket"
_AGES = (("Current", None, 0), ("1-30", 1, 30), ("31-60", 31, 60), ("61-90", 61, 90), ("Over 90", 91, None))


def owing(entity: Entity, children: list[Entity]) -> Iterator[tuple[str, Grounded]]:
    """What is owed is a balance, or what was billed less what was paid, or the amount of the rows not yet paid."""
    amount, paid = entity.fields[entity.measure] if entity.measure else None, debts.paid_amount(entity)
    left, settled = debts.left_to_pay(entity), debts.paid_date(entity)
    whole = amount and settled and not entity.with_words("measure", {"paid", "balance", "outstanding"})
    if (field := debts.balance(entity)) and (overdue := debts.balance(entity, overdue=True)):
        yield "owed", term_for(entity, field)
        yield "arrears", term_for(entity, overdue)
    elif left is not None and amount and paid:
        yield "owed", Term(entity.name, left, "measure", note=f"What is owed is {amount.words} less {paid.words}.")
    elif whole and amount:
        yield "owed", Term(entity.name, _sum(entity, amount.name, debts.unsettled(entity)), "total", amount)
    if debts.is_payment(entity) and (paid or amount):
        yield "collected", term_for(entity, paid or entity.fields[entity.measure or ""])
    elif any(debts.is_payment(child) and child.time for child in children):
        return
    elif paid:
        yield "collected", term_for(entity, paid)
    elif whole and amount and settled and debts.is_debt(entity):
        was_paid = q.Not(q.Missing(q.Column(entity.name, settled.name)))
        yield "collected", Term(entity.name, _sum(entity, amount.name, was_paid), "total", amount)


def _sum(entity: Entity, name: str, where: q.Filter | None) -> q.Aggregate:
    return q.Aggregate("sum", entity.name, q.Column(entity.name, name), where)


def falling_due(entity: Entity, as_of: date) -> Iterator[tuple[str, Grounded]]:
    """Overdue is what is still open after its due date. What was paid after it was only late."""
    due, unsettled = debts.due_date(entity), debts.unsettled(entity)
    if due is None or (unsettled is None and entity.measure is None):
        return
    column = q.Column(entity.name, due.name)
    days = q.DateDiff("day", column, q.Value(as_of))

    def aged(low: int | None, high: int | None) -> q.Filter:
        tests = [q.Compare(">", days, q.Value(low - 1))] if low else []
        return q.All(
            (*q.conjuncts(unsettled), *tests, *([] if high is None else [q.Compare("<=", days, q.Value(high))]))
        )

    if unsettled is not None:
        note = f"Overdue is counted from {due.words} to {as_of}."
        yield "overdue", Condition(entity.name, aged(1, None), days, note=note)
        yield "not_due", Condition(entity.name, aged(None, 0), days)
    if unsettled is not None and debts.is_debt(entity):
        bands = q.Band(days, tuple((label, aged(low, high)) for label, low, high in _AGES))
        yield "aging", Term(entity.name, q.Named(bands, AGING), "attribute", note=note)
