"""What is left of an invoice, where only its payments and credit notes say."""

from dataclasses import replace

from tieout.semantic.inference import debts
from tieout.semantic.model import Entity, Field, Relationship
from tieout.warehouse.quoting import identifier, literal

_NAME = "open_balance"


def with_open_balance(entity: Entity, entities: dict[str, Entity], links: list[Relationship]) -> Entity:
    """`links` are the relationships by which other tables point to this one."""
    told = debts.left_to_pay(entity) is not None or debts.paid_amount(entity) or debts.paid_date(entity)
    if (
        told
        or _NAME in entity.fields
        or entity.measure is None
        or not debts.is_debt(entity)
        or not debts.due_date(entity)
    ):
        return entity
    against = [link for link in links if len(link.columns) == 1 and _settles(entities[link.table])]
    # A payment with a status may have failed.
    unsure = any(entities[link.table].with_words("dimension", {"status"}) for link in against)
    if unsure or not any(debts.is_payment(entities[link.table]) for link in against):
        return entity
    amount = entity.fields[entity.measure]
    taken = " - ".join(_total(entities[link.table], entity, link) for link in against)
    sql = f"round({identifier(amount.name)} - {taken}, 2)"
    for status, values in (*debts.statuses(entity, "void"), *debts.statuses(entity, "settled")):
        sql = f"CASE WHEN {identifier(status.name)} IN ({', '.join(map(literal, values))}) THEN 0 ELSE {sql} END"
    said = f"{amount.words} less {' and '.join(link.table for link in against)}"
    field = Field(_NAME, "decimal", "measure", "open balance", None, amount.unit, description=said, sql=sql)
    return replace(entity, fields=entity.fields | {field.name: field})


def _settles(entity: Entity) -> bool:
    return debts.is_payment(entity) or (entity.measure is not None and entity.words in ("credit note", "credit memo"))


def _total(child: Entity, parent: Entity, link: Relationship) -> str:
    joined = f"{identifier(*child.path, link.columns[0])} = {identifier(*parent.path, link.to_columns[0])}"
    total = f"SELECT abs(sum({identifier(*child.path, child.measure or '')})) FROM {identifier(*child.path)}"
    return f"coalesce(({total} WHERE {joined}), 0)"
