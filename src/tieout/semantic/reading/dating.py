"""Tell when "in 2024" can stand alone, and when it must name the date that it goes by."""

from tieout.semantic import query as q
from tieout.semantic.joins import JoinGraph
from tieout.semantic.kinds import DATES, entity_of, field_of
from tieout.semantic.levels import is_level
from tieout.semantic.model import Entity, SemanticModel

_ANY_DATE = frozenset({"date", "time", "timestamp", "datetime", "day", "month", "period", "at", "on", "of"})
_OF_RECORD = frozenset({"posting", "transaction", "order", "invoice", "sale", "entry"})
_OF_BEGINNING = frozenset({"start", "started", "opened", "effective", "signup", "hire", "join", "joined"})
_OF_MAKING = frozenset({"created", "submitted", "raised", "placed", "issue", "issued"})


def is_own_date(date: q.Expression, table: str, figure: object, model: SemanticModel) -> bool:
    """Whether it is the date that a reader takes a figure of this table to go by.

    An order's date is that of its revenue. A customer's sign-up is not, and nor is an employee's hiring that of "85
    employees in 2021", nor an invoice's date that of the amount paid on it.
    """
    if not isinstance(date, q.Column) or date.via is not None:
        return False
    entity = entity_of(date.table, model)
    if date.name != entity.time or (date.table != table and _dated_by(table, model) != [date.table]):
        return False
    words = {each.name: set(each.words.split()) - _ANY_DATE for each in entity.fields.values() if each.kind in DATES}
    own = words.pop(date.name, set())
    if not own or own & _OF_BEGINNING:
        return not own
    measured = [field_of(each, model) for each in q.walk(figure, stop=q.Query) if isinstance(each, q.Column)]
    others = set().union(*words.values()) - own
    if any(is_level(field) or others & set(field.words.split()) for field in measured if field.role == "measure"):
        return False
    return own <= _OF_RECORD | set(entity.words.split()) or (not _lasts(entity) and (not words or own <= _OF_MAKING))


def picks_a_cohort(date: q.Column, table: str, model: SemanticModel) -> bool:
    """Whether a period on it says whose rows are meant, as a customer's sign-up or birth does, and not which days'."""
    entity = entity_of(date.table, model)
    if not _lasts(entity):
        return False
    if table == date.table:
        return "birth" in field_of(date, model).words.split()
    return not any(hop.to_many for hop in JoinGraph(model).path(table, date.table) or ())


def _lasts(entity: Entity) -> bool:
    """Its rows have names, as people and accounts do, so they are still there after their date."""
    return bool(entity.label) and entity.label != entity.key


def _dated_by(table: str, model: SemanticModel) -> list[str]:
    """The tables that could lend a date to one that has none, as an order does to its lines."""
    if entity_of(table, model).time:
        return []
    parents = (entity_of(each.to_table, model) for each in model.relationships if each.table == table)
    return [each.name for each in parents if each.time and not _lasts(each)]
