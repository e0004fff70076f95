"""How a table of invoices, bills or loans shows what is still owed, and what has been paid."""

from tieout.language.vocabulary import name_words
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money
from tieout.semantic.model import Entity, Field
from tieout.semantic.outcomes import outcomes_of
from tieout.semantic.spans import shows_open_rows
from tieout.warehouse.catalog import Scalar

_PAST = frozenset({"past", "overdue", "arrears"})
_BILLED = frozenset({"billed", "charges", "charge", "invoice", "invoiced", "due", "total", "fee"})


def due_date(entity: Entity) -> Field | None:
    """Or, for what has a date of finishing, the date that it was promised for."""
    promised = entity.with_words("time", {"expected", "promised", "required"}) if entity.span else []
    return next((field for field in (*entity.with_words("time", {"due"}), *promised) if field.kind != "integer"), None)


def is_debt(entity: Entity) -> bool:
    named = not name_words("debts").isdisjoint(" ".join([entity.words, *entity.synonyms]).split())
    return named or bool(due_date(entity) and entity.measure and (_balances(entity) or paid_date(entity)))


def is_payment(entity: Entity) -> bool:
    return entity.measure is not None and entity.words.split()[-1] in name_words("payments")


def paid_date(entity: Entity) -> Field | None:
    closed = entity.fields[entity.span[1]] if entity.span else None
    return closed if closed and not name_words("settling").isdisjoint(closed.words.split()) else None


def paid_amount(entity: Entity) -> Field | None:
    return next((field for field in entity.with_words("measure", {"paid", "collected"}) if field.additive), None)


def balance(entity: Entity, *, overdue: bool = False) -> Field | None:
    """The column for what is left to pay or, if there is one and it is asked for, for the part that is overdue."""
    found = _balances(entity) if is_debt(entity) else []
    return min(found, key=lambda field: _PAST.isdisjoint(field.words.split()) == overdue, default=None)


def left_to_pay(entity: Entity) -> q.Expression | None:
    """Of one row, where it can be paid in part: its balance, or else what was billed less what was paid."""
    if field := balance(entity):
        return q.Column(entity.name, field.name)
    amount, paid = entity.fields[entity.measure] if entity.measure else None, paid_amount(entity)
    if not amount or not paid or amount is paid or _balances(entity) or _BILLED.isdisjoint(amount.words.split()):
        return None
    if (paid.profile and paid.profile.missing) or "claim" in entity.words:
        return None
    gap = q.Arithmetic("-", q.Column(entity.name, amount.name), q.Column(entity.name, paid.name))
    return q.Named(gap, "amount owed", amount.unit)


def unsettled(entity: Entity) -> q.Filter | None:
    """The rows that something is left of. With no balance to say so, those neither closed nor void."""
    if (left := left_to_pay(entity)) is not None and is_debt(entity):
        return q.Compare(">", left, q.Value(0))
    dead = [q.Not(q.OneOf(q.Column(entity.name, each.name), values)) for each, values in statuses(entity, "void")]
    closed = entity.fields[entity.span[1]] if entity.span else None
    if closed and (shows_open_rows(entity) or not outcomes_of(entity)):
        return q.all_of(q.Missing(q.Column(entity.name, closed.name)), *dead)
    paid = [q.Not(q.OneOf(q.Column(entity.name, each.name), values)) for each, values in statuses(entity, "settled")]
    return q.all_of(*paid, *dead) if paid and is_debt(entity) else None


def statuses(entity: Entity, kind: str) -> list[tuple[Field, tuple[Scalar, ...]]]:
    """Each status column that has values of this kind, with those values."""
    found = (
        (field, tuple(value for value in field.profile.common if str(value).casefold() in name_words(kind)))
        for field in entity.with_words("dimension", {"status"})
        if field.profile
    )
    return [(field, values) for field, values in found if values]


def _balances(entity: Entity) -> list[Field]:
    """An "amount due" that stays as it is once paid is not one."""
    left = {"balance", "outstanding", "open", "unpaid", "owed"}
    return [
        field
        for field in entity.with_words("measure", left | {"due"})
        if is_money(field) and {"opening", "original", "placed", "reserve", "starting"}.isdisjoint(field.words.split())
        if left & set(field.words.split()) or not paid_date(entity) or (field.profile and field.profile.low == 0)
    ]
