"""Tell when a figure would add up amounts in different currencies."""

from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money
from tieout.semantic.model import Field, SemanticModel

_CONVERTED = frozenset({"base", "converted", "reporting", "functional", "home"})


def mixed_currency(query: q.Query, model: SemanticModel) -> Field | None:
    """The column of currencies, if the query totals, averages or ranks money across its values."""
    entity = model.entities[query.table]
    summed = [
        field
        for node in q.walk((query.select, query.order), stop=q.Query)
        if isinstance(node, q.Aggregate) and node.function in ("sum", "avg", "median", "min", "max")
        if isinstance(node.of, q.Column) and node.of.table == entity.name
        if is_money(field := entity.fields[node.of.name])
    ]
    ranked = (each.by for each in query.order if query.limit and not query.group_by)
    summed += [
        field
        for each in ranked
        if isinstance(each, q.Column) and each.table == entity.name and is_money(field := entity.fields[each.name])
    ]
    converted = any("rate" in field.words.split() for field in entity.fields.values()) or any(
        field.unit != "money" or _CONVERTED & set(field.words.split()) for field in summed
    )
    if not summed or converted:
        return None
    fixed = {node.name for node in q.walk((query.where, query.group_by, query.per)) if isinstance(node, q.Column)}
    varying = (field for field in entity.fields.values() if field.profile and field.profile.distinct > 1)
    return next(
        (each for each in varying if each.words in ("currency", "currency code") and each.name not in fixed), None
    )
