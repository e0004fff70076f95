"""Levels are figures such as balances and headcounts, which belong to a date and do not add up over time."""

from tieout.language.vocabulary import name_words
from tieout.semantic.model import Entity, Field
from tieout.warehouse.catalog import SNAPSHOT_DATE

_BEGINNINGS = frozenset(
    {"open", "opened", "opening", "joined", "signup", "origination", "originated", "issue", "issued"}
)
_MOST_DATES = 0.6
"""As a share of the rows. A table with more has a date for each thing, and not things for each date."""


def is_level(field: Field) -> bool:
    return any(f" {field.words}".endswith(f" {each}") for each in name_words("levels"))


def lists_afresh(entity: Entity) -> bool:
    """Whether it is a stack of snapshots that are chiefly of a level, so that none of its rows add up across files."""
    dated = entity.time == SNAPSHOT_DATE and entity.fields[SNAPSHOT_DATE].added
    return dated and entity.measure is not None and is_level(entity.fields[entity.measure])


def is_snapshot(entity: Entity, field: Field) -> bool:
    """Whether the table holds this level again for each of its dates."""
    time = entity.fields[entity.time] if entity.time else None
    if time is None or time.profile is None or entity.key or not is_level(field):
        return False
    if time.added:
        return time.name == SNAPSHOT_DATE
    repeated = 1 < time.profile.distinct <= _MOST_DATES * entity.rows
    if name_words("reading_dates").issuperset(time.words.split()):
        return repeated or (time.profile.unique and entity.rows > 1 and not entity.label)
    of_each_thing = (name_words("deadline") | _BEGINNINGS) & set(time.words.split())
    return repeated and field.words.endswith("balance") and not of_each_thing
