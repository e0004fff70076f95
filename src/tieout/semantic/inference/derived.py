"""Fields that no column holds and any analyst would work out: revenue, and the parts of an address."""

import re
from dataclasses import replace

from tieout.language.vocabulary import name_words
from tieout.semantic.inference.entities import headline_measure
from tieout.semantic.inference.probe import Probe, quoted
from tieout.semantic.model import Entity, Field, Relationship

_US_ADDRESS = r",\s*([^,]+),\s*([A-Z]{2})\s+(\d{5})(?:-\d{4})?$"
_HELD_ALREADY = {"revenue", "sales", "total", "amount", "subtotal", "extended", "value", "turnover"}
_NOT_THE_SALE = {"discount", "tax", "shipping", "freight", "refund", "fee", "cost", "quantity", "paid", "vat"}
_NOT_SOLD = {"stock", "hand", "inventory", "reorder", "available", "per", "on", "returned", "minimum", "maximum"}


def with_derived(entity: Entity, entities: dict[str, Entity], links: list[Relationship], probe: Probe) -> Entity:
    """`links` are the relationships by which this table points to others."""
    parents = [entities[link.to_table] for link in links if link.to_table != entity.name]
    taken = {name.casefold() for name in entity.fields} | {field.words for field in entity.fields.values()}
    added = [
        field for field in [*_line_value(entity, parents), *_address_parts(entity, probe)] if field.words not in taken
    ]
    if not added:
        return entity
    entity = replace(entity, fields=entity.fields | {field.name: field for field in added})
    amount = next((field.name for field in added if field.role == "measure"), None)
    return replace(entity, measure=amount or headline_measure(entity))


def _measures(entity: Entity) -> list[tuple[Field, set[str]]]:
    return [(field, set(field.words.split())) for field in entity.fields.values() if field.role == "measure"]


def _unit_amount(entity: Entity, word: str) -> Field | None:
    prices = [(field, words) for field, words in _measures(entity) if word in words and "total" not in words]
    other_kinds = {"list", "cost", "purchase", "manufacturing", "buy", "standard", "range", "shipping"} - {word}
    ranked = sorted(prices, key=lambda each: len(each[1] & other_kinds))
    return ranked[0][0] if ranked and not ranked[0][1] & (other_kinds - {"list", "standard"}) else None


def _line_value(entity: Entity, parents: list[Entity]) -> list[Field]:
    measures = _measures(entity)
    quantities = [
        field
        for field, words in measures
        if words & {"quantity", "units"} and not words & (_NOT_SOLD | name_words("price")) and field.additive
    ]
    held = any(words & _HELD_ALREADY and not words & (_NOT_THE_SALE | {"units"}) for _, words in measures)
    if not quantities or held:
        return []
    quantity = quantities[0]
    for owner in (entity, *parents):
        if price := _unit_amount(owner, "price"):
            break
    else:
        cost = _unit_amount(entity, "cost")
        if cost is None or not {"unit", "each", "per"} & set(cost.words.split()):
            return []
        sql, said = f"{quoted(quantity.name)} * {quoted(cost.name)}", f"{quantity.words} × {cost.words}"
        return [Field("total_cost", "decimal", "measure", "total cost", None, cost.unit, description=said, sql=sql)]
    sql = f"{quoted(quantity.name)} * {quoted(price.name) if owner is entity else quoted(*owner.path, price.name)}"
    said = f"{quantity.words} × {price.words if owner is entity else f'the {price.words} of the {owner.words}'}"
    gross = Field("revenue", "decimal", "measure", "revenue", None, price.unit, description=said, sql=sql)
    discount = next((field for field, words in measures if words & {"discount", "discounts"}), None)
    if discount is None:
        return [gross]
    off, words = f"coalesce({quoted(discount.name)}, 0)", set(discount.words.split())
    if discount.unit == "%":
        taken = f"{sql} * {off}"
    elif words & {"percent", "percentage", "rate"}:
        taken = f"{sql} * {off} * 0.01"
    else:
        taken = off
    net = f"{sql} * (1 - {off})" if discount.unit == "%" else f"{sql} - {taken}"
    fields = [
        replace(gross, sql=net, description=f"{said}, less {discount.words}", synonyms=("net revenue",)),
        replace(gross, name="gross_revenue", words="gross revenue"),
    ]
    if taken != off:
        how = f"{said} × {discount.words}"
        fields.append(replace(gross, name="discount_amount", words="discount amount", sql=taken, description=how))
    return fields


def _address_parts(entity: Entity, probe: Probe) -> list[Field]:
    for field in entity.fields.values():
        samples = field.profile.common if field.profile and field.kind == "text" else ()
        if samples and all(re.search(_US_ADDRESS, str(sample)) for sample in samples):
            return [_address_part(entity, field, name, group, probe) for group, name in enumerate(("city", "state"), 1)]
    return []


def _address_part(entity: Entity, address: Field, name: str, group: int, probe: Probe) -> Field:
    sql = f"nullif(regexp_extract({quoted(address.name)}, '{_US_ADDRESS}', {group}), '')"
    rows = probe.rows(f"SELECT DISTINCT {sql} AS part FROM {quoted(*entity.path)} ORDER BY 1")
    values = tuple(row[0] for row in rows if row[0] is not None)
    said = f"the {name} in {address.words}"
    return Field(name, "text", "dimension", name, additive=False, description=said, sql=sql, values=values)
