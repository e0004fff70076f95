"""Month-end files that each list the same things again, and are dated only by their names."""

import re
from calendar import monthrange
from dataclasses import replace
from datetime import date

from tieout.language.vocabulary import name_words
from tieout.semantic.inference.probe import Probe
from tieout.semantic.kinds import MONTHS
from tieout.semantic.levels import is_level
from tieout.semantic.model import Entity, Field
from tieout.warehouse.catalog import Profile
from tieout.warehouse.quoting import identifier, literal

SNAPSHOT_DATE = "snapshot_date"
_NUMBERED = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_. ]?(0[1-9]|1[0-2])(?:[-_. ]?([0-3]\d))?(?!\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def with_snapshot_date(entity: Entity, probe: Probe) -> Entity:
    """Their balances would otherwise be added together."""
    origin = next((column.name for column in probe.table(entity).columns if column.added), None)
    dated = (field for field in entity.fields.values() if field.role == "time")
    if origin is None or entity.key or entity.measure is None or not is_level(entity.fields[entity.measure]):
        return entity
    if any(name_words("reading_dates").issuperset(field.words.split()) for field in dated):
        return entity
    file, first, table = identifier(origin), identifier(next(iter(entity.fields))), probe.source(entity)
    days = {name: day_named(name) for (name,) in probe.rows(f"SELECT DISTINCT {file} FROM {table} ORDER BY 1")}
    known = sorted({day for day in days.values() if day})
    recur = f"SELECT count(DISTINCT ({first}, {file})) > count(DISTINCT {first}) FROM {table}"
    if len(known) < len(days) or probe.rows(recur) != [[True]]:
        return entity
    cases = " ".join(f"WHEN {literal(name)} THEN DATE '{day}'" for name, day in days.items())
    field = Field(
        SNAPSHOT_DATE,
        "date",
        "time",
        "snapshot date",
        Profile(0, len(known), False, known[0], known[-1], tuple(known)),
        additive=False,
        description="the date in the file's name",
        sql=f"CASE {file} {cases} END",
    )
    return replace(entity, fields=entity.fields | {field.name: field}, time=field.name)


def day_named(file: str) -> date | None:
    """The day in a file's name, or the last of the month in it.

    >>> [str(day_named(name)) for name in ("ar_20240315.csv", "ar 2024-02.xlsx", "Stock_Jan_2025.csv", "part_2.csv")]
    ['2024-03-15', '2024-02-29', '2025-01-31', 'None']
    """
    words = re.findall("[a-z]+", file.lower())
    named = [at for at, name in enumerate(MONTHS, 1) if name.lower() in words or name[:3].lower() in words]
    if found := _NUMBERED.search(file):
        year, month, day = (int(part or 31) for part in found.groups())
    elif named and (found := _YEAR.search(file)):
        year, month, day = int(found[0]), named[0], 31
    else:
        return None
    return date(year, month, min(day or 31, monthrange(year, month)[1]))
