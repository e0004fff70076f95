"""The words of collections: what is owed, overdue, not yet due and collected."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from tieout.linking.meanings import Condition, Grounded, Term
from tieout.linking.names import term_for
from tieout.semantic import query as q
from tieout.semantic.inference import debts
from tieout.semantic.model import Entity

AGING = "aging bucket"
_AGES = (("Current", None, 0), ("1-30", 1, 30), ("31-60", 31, 60), ("61-90", 61, 90), ("Over 90", 91, None))


def owing(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    """What is owed is a balance, or what was billed less what was paid, or the amount of the rows not yet paid."""
    amount, paid = entity.fields[entity.measure] if entity.measure else None, debts.paid_amount(entity)
    left, unsettled = debts.left_to_pay(entity), debts.unsettled(entity)
    if (field := debts.balance(entity)) and (overdue := debts.balance(entity, overdue=True)):
        yield "owed", term_for(entity, field)
        yield "arrears", term_for(entity, overdue)
    elif left is not None and amount and paid:
        owed = Term(entity.name, left, "measure", note=f"What is owed is {amount.words} less {paid.words}.")
        yield from (("owed", owed), ("balance", replace(owed)))
    elif amount and unsettled and _is_paid_whole(entity):
        yield "owed", Term(entity.name, _sum(entity, amount.name, unsettled), "total", amount)
    if left is not None and amount and amount is not field and debts.is_debt(entity):
        begun = q.Compare("<", left, q.Column(entity.name, amount.name))
        yield "part_paid", Condition(entity.name, q.All((q.Compare(">", left, q.Value(0)), begun)), left)
        if not debts.statuses(entity, "void"):
            yield "fully_paid", Condition(entity.name, q.Compare("<=", left, q.Value(0)), left)


def collected(entity: Entity, children: list[Entity], parents: list[Entity]) -> Iterator[tuple[str, Grounded]]:
    """Payments say it best. Against a debt, what was "paid" is that too, and not what was billed."""
    amount, paid = entity.fields[entity.measure] if entity.measure else None, debts.paid_amount(entity)
    settled = debts.paid_date(entity)
    if debts.is_payment(entity) and (field := paid or amount):
        term = term_for(entity, field)
    elif any(debts.is_payment(child) and child.time for child in children):
        return
    elif paid:
        term = term_for(entity, paid)
    elif amount and settled and debts.is_debt(entity) and _is_paid_whole(entity):
        was_paid = q.Not(q.Missing(q.Column(entity.name, settled.name)))
        term = Term(entity.name, _sum(entity, amount.name, was_paid), "total", amount)
    elif amount and debts.is_debt(entity) and _is_paid_whole(entity) and (told := debts.statuses(entity, "settled")):
        was_settled = q.OneOf(q.Column(entity.name, told[0][0].name), told[0][1])
        term = Term(entity.name, _sum(entity, amount.name, was_settled), "total", amount)
    else:
        return
    yield "collected", term
    if any(map(debts.due_date, (entity, *parents))) and (settled or term.role == "measure"):
        yield "paid", replace(term)


def _is_paid_whole(entity: Entity) -> bool:
    told = debts.paid_date(entity) or (entity.span is None and debts.statuses(entity, "settled"))
    return bool(told) and not entity.with_words("measure", {"paid", "balance", "outstanding"})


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
        left = debts.left_to_pay(entity)
        if left is not None and debts.balance(entity) is None:
            yield "arrears", Term(entity.name, q.Aggregate("sum", entity.name, left, aged(1, None)), "total", note=note)
        yield "not_due", Condition(entity.name, aged(None, 0), days)
    if unsettled is not None and debts.is_debt(entity):
        bands = q.Band(days, tuple((label, aged(low, high)) for label, low, high in _AGES))
        yield "aging", Term(entity.name, q.Named(bands, AGING), "attribute", note=note)
