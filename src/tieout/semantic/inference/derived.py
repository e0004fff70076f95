"""Fields that no column holds and any analyst would work out: revenue, tenure, the parts of an address."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tieout.language.vocabulary import name_words
from tieout.semantic.inference.amounts import headline_measure
from tieout.semantic.inference.entities import stem
from tieout.semantic.inference.probe import Probe
from tieout.semantic.model import Entity, Field, Relationship
from tieout.warehouse.quoting import identifier

NET_DEBIT = "net_debit"
_US_ADDRESS = r",\s*([^,]+),\s*([A-Z]{2})\s+(\d{5})(?:-\d{4})?$"
_HELD_ALREADY = {"revenue", "sales", "total", "amount", "subtotal", "extended", "value", "turnover"}
_NOT_THE_SALE = {"discount", "tax", "shipping", "freight", "refund", "fee", "cost", "quantity", "paid", "vat"}
_SOLD = {"selling", "sale", "sold", "close", "closing", "final"}
_NOT_SOLD = {"stock", "hand", "inventory", "reorder", "available", "per", "on", "returned", "minimum", "maximum"}


def with_derived(entity: Entity, entities: dict[str, Entity], links: list[Relationship], probe: Probe) -> Entity:
    """`links` are the relationships by which this table points to others."""
    parents = [entities[link.to_table] for link in links if link.to_table != entity.name]
    taken = {name.casefold() for name in entity.fields} | {field.words for field in entity.fields.values()}
    added = [
        field
        for field in [
            *_line_value(entity, parents),
            *_net_debit(entity),
            *_tenure(entity),
            *_address_parts(entity, probe),
        ]
        if field.words not in taken
    ]
    entity = replace(entity, fields=entity.fields | dict(_repeated_totals(entity, probe)))
    if not added:
        return entity
    entity = replace(entity, fields=entity.fields | {field.name: field for field in added})
    amount = next((field.name for field in added if field.role == "measure" and field.additive), None)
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
    if not quantities and (price := _price_fetched(entity) or (not held and _price_of_line(entity))):
        said, sql = f"the {price.words} of each", identifier(price.name)
        return [Field("revenue", "decimal", "measure", "revenue", None, price.unit, description=said, sql=sql)]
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
        sql, said = f"{identifier(quantity.name)} * {identifier(cost.name)}", f"{quantity.words} × {cost.words}"
        return [Field("total_cost", "decimal", "measure", "total cost", None, cost.unit, description=said, sql=sql)]
    price_sql = identifier(price.name) if owner is entity else identifier(*owner.path, price.name)
    sql = f"{identifier(quantity.name)} * {price_sql}"
    said = f"{quantity.words} × {price.words if owner is entity else f'the {price.words} of the {owner.words}'}"
    if owner is not entity and any(word.startswith(("restock", "replenish")) for word in entity.words.split()):
        return []
    bought = not {"supplier", "vendor"}.isdisjoint(
        word
        for each in (entity, *(p for p in parents if p.time))
        for field in each.fields.values()
        for word in field.words.split()
    )
    words = "line amount" if bought else "revenue"
    gross = Field(words.replace(" ", "_"), "decimal", "measure", words, None, price.unit, description=said, sql=sql)
    discount = next((field for field, words in measures if words & {"discount", "discounts"}), None)
    if discount is None:
        return [gross]
    said_of = set(discount.words.split())
    if "price" in said_of:
        return []
    off = f"coalesce({identifier(discount.name)}, 0)"
    if discount.unit == "%":
        taken, how = f"{sql} * {off}", discount.words
    elif said_of & {"percent", "percentage", "rate"} or _looks_like_percentages(discount):
        taken, how = f"{sql} * {off} * 0.01", f"{discount.words} as a percentage"
    elif said_of & {"unit", "each"}:
        taken, how = f"{identifier(quantity.name)} * {off}", f"{discount.words} on each"
    else:
        taken, how = off, f"{discount.words} as an amount"
    net = f"{sql} * (1 - {off})" if discount.unit == "%" else f"{sql} - {taken}"
    fields = [
        replace(gross, sql=net, description=f"{said}, less {how}", synonyms=(f"net {words}",)),
        replace(gross, name=f"gross_{gross.name}", words=f"gross {words}"),
    ]
    if taken != off:
        fields.append(
            replace(gross, name="discount_amount", words="discount amount", sql=taken, description=f"{how}, of {said}")
        )
    return fields


def _price_of_line(entity: Entity) -> Field | None:
    """With no quantity, each line of an order is one unit."""
    *before, last = entity.words.split()
    counted = any(words & name_words("quantity") for _, words in _measures(entity))
    lines = last in ("sale", "order") or (last in ("item", "line") and not name_words("selling").isdisjoint(before))
    return _unit_amount(entity, "price") if lines and not counted else None


def _price_fetched(entity: Entity) -> Field | None:
    """Of a thing that is sold once, such as a house."""
    dated = any(field.role == "time" and _SOLD & set(field.words.split()) for field in entity.fields.values())
    earned = any(words & {"revenue", "sales", "amount"} for _, words in _measures(entity))
    prices = (field for field, words in _measures(entity) if "price" in words and words & _SOLD)
    return next(prices, None) if dated and not earned else None


def _looks_like_percentages(discount: Field) -> bool:
    """A few round steps such as 0, 5, 10 and 20, under a name that does not say they are money."""
    steps = discount.profile.common if discount.profile and discount.profile.distinct <= 10 else ()
    rounded = all(isinstance(step, int | float) and 0 <= step <= 90 and step % 2.5 == 0 for step in steps)
    return bool(steps) and rounded and discount.unit in (None, "money") and "amount" not in discount.words


def _repeated_totals(entity: Entity, probe: Probe) -> Iterator[tuple[str, Field]]:
    """An order's total or freight, written again on each of its lines."""
    keys = (
        field for field in entity.fields.values() if field.role == "key" and field.profile and not field.profile.unique
    )
    for key in keys:
        of_the_whole = {stem(key), *(["freight", "shipping"] if stem(key) in ("order", "invoice") else [])}
        for field, words in _measures(entity):
            if field.additive and words & of_the_whole and not words & {"line", "item", "quantity"}:
                whole, amount, table = identifier(key.name), identifier(field.name), probe.source(entity)
                sql = f"SELECT count(DISTINCT ({whole}, {amount})) - count(DISTINCT {whole}) FROM {table}"
                if probe.table(entity).sampled:  # Its first rows show nothing unless the key repeats in them.
                    sql += f" HAVING count(*) > count(DISTINCT {whole})"
                if probe.rows(sql) == [[0]]:
                    yield field.name, replace(field, repeats_for=key.name)


def _net_debit(entity: Entity) -> list[Field]:
    sides = [
        next((field for field, words in _measures(entity) if side in words and len(words) <= 2), None)
        for side in ("debit", "credit")
    ]
    debit, credit = sides
    if debit is None or credit is None or entity.measure not in (None, debit.name, credit.name):
        return []
    sql = f"coalesce({identifier(debit.name)}, 0) - coalesce({identifier(credit.name)}, 0)"
    return [
        Field(
            NET_DEBIT,
            "decimal",
            "measure",
            "net amount",
            None,
            debit.unit,
            description=f"{debit.words} less {credit.words}",
            sql=sql,
        )
    ]


def _tenure(entity: Entity) -> list[Field]:
    """How long each of the staff has served, or did before leaving."""
    hired = entity.fields[entity.time] if entity.time else None
    words = {word for field in entity.fields.values() for word in field.words.split()}
    if (
        hired is None
        or hired.kind == "integer"
        or {"hire", "hired"}.isdisjoint(hired.words.split())
        or "tenure" in words
    ):
        return []
    end, until = "as_of", "the as-of date"
    if entity.span and entity.span[0] == hired.name:
        left = entity.fields[entity.span[1]]
        end, until = (
            f"least(coalesce(CAST({identifier(left.name)} AS DATE), as_of), as_of)",
            f"{left.words}, or {until}",
        )
    sql = f"date_diff('day', CAST({identifier(hired.name)} AS DATE), {end}) / 365.25"
    said = f"years from {hired.words} to {until}"
    return [Field("tenure", "decimal", "measure", "tenure", None, "years", False, description=said, sql=sql)]


def _address_parts(entity: Entity, probe: Probe) -> list[Field]:
    for field in entity.fields.values():
        samples = field.profile.common if field.profile and field.kind == "text" else ()
        if samples and all(re.search(_US_ADDRESS, str(sample)) for sample in samples):
            return [_address_part(entity, field, name, group, probe) for group, name in enumerate(("city", "state"), 1)]
    return []


def _address_part(entity: Entity, address: Field, name: str, group: int, probe: Probe) -> Field:
    sql = f"nullif(regexp_extract({identifier(address.name)}, '{_US_ADDRESS}', {group}), '')"
    rows = probe.rows(f"SELECT DISTINCT {sql} AS part FROM {probe.source(entity)} ORDER BY 1")
    values = tuple(row[0] for row in rows if row[0] is not None)
    said = f"the {name} in {address.words}"
    return Field(name, "text", "dimension", name, additive=False, description=said, sql=sql, values=values)
