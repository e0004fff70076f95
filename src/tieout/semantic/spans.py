"""Rows that begin and end."""

from tieout.language.vocabulary import name_words
from tieout.semantic.model import Entity


def lasts(entity: Entity) -> bool:
    """Whether a row is something that goes on, like a membership, and not something that happens, like an order."""
    return entity.span is not None and not name_words("lapsing").isdisjoint(entity.fields[entity.span[1]].words.split())


def shows_open_rows(entity: Entity) -> bool:
    """Whether its closing date is blank for them, and not the date on which they are expected to close."""
    closed = entity.fields[entity.span[1]].profile if entity.span else None
    return closed is not None and closed.missing > 0
