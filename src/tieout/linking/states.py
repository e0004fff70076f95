"""The states that a row can be in without a column that says so: open, late, overdrawn, sold out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from tieout.language.vocabulary import name_words
from tieout.linking.debts import falling_due
from tieout.linking.meanings import Condition, Grounded
from tieout.semantic.inference import debts
from tieout.semantic.inference.derived import NET_DEBIT
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.outcomes import outcomes_of
from tieout.semantic.query import (
    All,
    Column,
    Compare,
    Missing,
    Not,
    Value,
    conjuncts,
)
from tieout.semantic.spans import shows_open_rows
from tieout.warehouse.catalog import Scalar


def states(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    def column(field: Field) -> Column:
        return Column(entity.name, field.name)

    closing = entity.with_words("flag", {"closed"})
    outcomes = outcomes_of(entity)
    if outcomes and not outcomes.all_decided and entity.measure and "pipeline" not in entity.words:
        yield "pipeline", Condition(entity.name, Not(outcomes.decided), outcomes.column)
    if outcomes and not outcomes.all_decided and not shows_open_rows(entity):
        yield "still_open", Condition(entity.name, All((Not(outcomes.decided),)), outcomes.column)
        yield "now_closed", Condition(entity.name, outcomes.decided, outcomes.column)
    elif closing and closing[0].yes is not None:
        is_closed = Compare("=", column(closing[0]), Value(closing[0].yes))
        yield "still_open", Condition(entity.name, Not(is_closed), column(closing[0]))
    elif entity.span:
        closed = column(entity.fields[entity.span[1]])
        unpaid = debts.unsettled(entity) if debts.paid_date(entity) else None
        yield "still_open", Condition(entity.name, unpaid or Missing(closed), closed)
        yield "now_closed", Condition(entity.name, Not(Missing(closed)), closed)
    elif (unpaid := debts.unsettled(entity)) is not None:
        yield "unpaid", Condition(entity.name, All(conjuncts(unpaid)), debts.left_to_pay(entity))
    for flag in entity.with_words("flag", name_words("closing") - {"paid", "out", "return", "returned"})[:1]:
        if flag.yes is not None and entity.span is None and not closing:
            yield "still_open", Condition(entity.name, Not(Compare("=", column(flag), Value(flag.yes))), column(flag))
    for field in entity.with_words("measure", {"balance"})[:1]:
        if field.has_negatives:
            yield "overdrawn", Condition(entity.name, Compare("<", column(field), Value(0)), column(field))
    for field in entity.with_words("measure", {"profit", "net"})[: entity.measure != NET_DEBIT]:
        yield "loss", Condition(entity.name, Compare("<", column(field), Value(0)), column(field))
    for field in entity.with_words("measure", {"stock", "hand"})[:1]:
        yield "sold_out", Condition(entity.name, Compare("<=", column(field), Value(0)), column(field))


def timeliness(entity: Entity, model: SemanticModel) -> Iterator[tuple[str, Grounded]]:
    """Where the data has only one of late and overdue, that stands for both."""
    lateness = entity.with_words("measure", {"late", "overdue", "past", "delay", "delayed", "delinquent"})
    lateness = [field for field in lateness if "fee" not in field.words.split()]
    found = dict(_lateness(entity, lateness))
    bucketed = any({"aging", "ageing", "bucket"} & set(field.words.split()) for field in entity.fields.values())
    for concept, meaning in falling_due(entity, model.as_of):
        if not (bucketed if concept == "aging" else concept == "overdue" and _counts_overdue(lateness)):
            found[concept] = meaning
    for one, other in (("late", "overdue"), ("overdue", "late")):
        if one in found:
            found.setdefault(other, replace(found[one]))
    yield from found.items()


def _counts_overdue(lateness: list[Field]) -> bool:
    return any("late" not in field.words.split() for field in lateness)


def _lateness(entity: Entity, stored: list[Field]) -> Iterator[tuple[str, Grounded]]:
    deadlines = entity.with_words("time", name_words("deadline"))
    finishes = entity.with_words("time", name_words("closing") | name_words("finishing"))
    finishes = [field for field in finishes if field not in deadlines and field.name != entity.time]
    if flags := [field for field in entity.with_words("flag", {"late", "delayed"}) if field.yes is not None]:
        flag = Column(entity.name, flags[0].name)
        yield "on_time", Condition(entity.name, Not(Compare("=", flag, Value(cast(Scalar, flags[0].yes)))), flag)
    elif stored:
        days = Column(entity.name, stored[0].name)
        yield "late", Condition(entity.name, Compare(">", days, Value(0)), days)
        yield "on_time", Condition(entity.name, Compare("<=", days, Value(0)), days)
    elif deadlines and finishes:
        done, due = Column(entity.name, finishes[-1].name), Column(entity.name, deadlines[0].name)
        yield "late", Condition(entity.name, Compare(">", done, due), due)
        yield "on_time", Condition(entity.name, Compare("<=", done, due), due)
