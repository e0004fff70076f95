"""Which rows of a ledger or a statement are revenue, and which are costs."""

from dataclasses import dataclass

from tieout.language.vocabulary import name_words
from tieout.semantic import query as q
from tieout.semantic.inference.derived import NET_DEBIT
from tieout.semantic.model import Entity, SemanticModel
from tieout.semantic.naming import split_name

EARNINGS = frozenset({"revenue", "revenues", "sales", "income", "earned"})
_MOST_KINDS = 12


@dataclass(frozen=True)
class AccountKinds:
    column: q.Column
    revenue: q.Filter
    costs: q.Filter


def account_kinds(entity: Entity, model: SemanticModel) -> AccountKinds | None:
    """From a column of the ledger, or of its accounts, that has values of both kinds."""
    if entity.measure is None:
        return None
    # With no debits and credits, only a statement's sections are sure to be of one amount with two meanings.
    names = {"type", "class", "category", "group", "classification"} if entity.measure == NET_DEBIT else {"section"}
    parents = (model.entities[link.to_table] for link in model.relationships if link.table == entity.name)
    for owner in (entity, *parents):
        for field in owner.with_words("dimension", names):
            values = field.profile.common if field.profile and field.profile.distinct <= _MOST_KINDS else ()
            costs = tuple(each for each in values if not name_words("outflow").isdisjoint(split_name(str(each))))
            revenue = tuple(each for each in values if EARNINGS & set(split_name(str(each))) and each not in costs)
            if costs and revenue:
                column = q.Column(owner.name, field.name)
                return AccountKinds(column, q.OneOf(column, revenue), q.OneOf(column, costs))
    return None
