"""Files that each list the same things again with their balances, and are dated only by their names."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from tieout.language.vocabulary import name_words
from tieout.warehouse.catalog import SNAPSHOT_DATE, StoredColumn
from tieout.warehouse.loads import Member
from tieout.warehouse.options import Place
from tieout.warehouse.quoting import identifier
from tieout.warehouse.reading.cells import heading_words, names_a_code


class Snapshots(NamedTuple):
    proven: bool
    doubts: dict[str, str]
    """By column, for balances that may have been listed again."""


def could_be_snapshots(members: Sequence[Member]) -> bool:
    """Whether each has a balance and a period of its own, which its rows do not already give."""
    periods = {last_day(member) or tuple(member.named.values()) for member in members} - {()}
    if not 1 < len(periods) == len(members) or any(member.keys or member.column(SNAPSHOT_DATE) for member in members):
        return False
    columns = members[0].part.table.columns
    dates = (each.name for each in columns if each.kind in ("date", "timestamp"))
    return any(map(_is_balance, columns)) and not any(_dates_its_file(name, members) for name in dates)


def last_day(member: Member) -> date | None:
    """Of the period in its name, unless that lacks a year."""
    if member.days:
        return member.days[1]
    year, quarter = (each.text if (each := member.named.get(name)) else None for name in ("year", "quarter"))
    month = 3 * int(quarter[1]) if quarter else 12
    return date(int(year), month, monthrange(int(year), month)[1]) if year else None


def find_snapshots(db: DuckDBPyConnection, table: str, members: Sequence[Member], origin: str) -> Snapshots:
    """Whatever tells a file's rows apart must recur: a few branches do so among files of new loans too."""
    columns = members[0].part.table.columns
    labels = [c.name for at, c in enumerate(columns) if c.kind == "text" or (c.kind == "integer" and _numbers(c, at))]
    unique = [name for name in labels if all((own := m.column(name)) and own.profile.unique for m in members)]
    identities = [[name] for name in unique] or [labels]
    share = min(_share_recurring(db, table, members, origin, each) for each in identities) if labels else 0
    dated = all(map(last_day, members))
    proven = share > 0.5 and dated
    if proven or not share or any(member.options.repeated_rows for member in members):
        return Snapshots(proven, {})
    place = Place(members[0].part.table.files[0])
    doubt = (
        f"Some of what {members[0].origin} and the files like it list is in more than one, so their balances may not "
        f"add up. Add {place.line(stack=False)} to tieout.yaml for each, to ask about them one by one, or "
        "`repeated_rows: keep` to add them up."
    )
    if share > 0.5:
        doubt = (
            f"{members[0].origin} and those like it list the same things again, so their balances do not add up, and "
            "their names do not say which is the latest. Put the year in each name, as in `2024-01`."
        )
    return Snapshots(False, {column.name: doubt for column in columns if _is_balance(column)})


def _share_recurring(
    db: DuckDBPyConnection, table: str, members: Sequence[Member], origin: str, names: Sequence[str]
) -> float:
    """Of the rows outside the longest file, those that another file has too. Zero if these columns repeat in one."""
    cells = ", ".join(map(identifier, names))
    [(rows, listed, distinct)] = db.execute(
        f"SELECT count(*), count(DISTINCT row({cells}, {identifier(origin)})), count(DISTINCT row({cells})) "
        f"FROM {table}"
    ).fetchall()
    spare = rows - max(member.part.table.rows for member in members)
    return float((rows - distinct) / spare) if spare and listed == rows else 0


def _is_balance(column: StoredColumn) -> bool:
    words = f" {' '.join(heading_words(column.name))}"
    return column.kind in ("integer", "decimal") and any(words.endswith(f" {each}") for each in name_words("levels"))


def _numbers(column: StoredColumn, position: int) -> bool:
    """Whether these whole numbers are the names of things."""
    return names_a_code(column.name) or (not position and not _is_balance(column))


def _dates_its_file(name: str, members: Sequence[Member]) -> bool:
    """Whether each file has a range of these dates to itself."""
    profiles = [own.profile for member in members if (own := member.column(name)) and own.profile.distinct]
    spans = sorted((str(profile.low), str(profile.high)) for profile in profiles)
    return len(spans) == len(members) and all(before[1] < after[0] for before, after in pairwise(spans))
