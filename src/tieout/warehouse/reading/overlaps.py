"""Rows that are in two files of a stack because the periods that were exported overlap."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from tieout.warehouse.catalog import Profile, StoredColumn
from tieout.warehouse.loads import Member
from tieout.warehouse.options import Place
from tieout.warehouse.quoting import identifier, literal
from tieout.warehouse.reading.cells import heading_words, names_a_code

REPEATED = "also in another file"

_LASTING = frozenset(
    "birth birthday dob hire hired join joined start started end due expiry expires renewal since signup "  # noqa: SIM905
    "opened acquired effective maturity".split()
)
"""Dates that belong to a thing, which each month's file may rightly list again."""
_EVENTS = frozenset({"invoice", "order", "transaction", "txn", "payment", "receipt", "journal", "entry", "bill"})
_EVENT_DATES = _EVENTS | frozenset(
    "at booked booking created date datetime day issue issued of on ordered posted posting purchase sale sold "  # noqa: SIM905
    "time timestamp trans value".split()
)
"""A date headed by these words alone is when its row happened."""
_STANDING = frozenset(
    {"aging", "ageing", "aged", "open", "outstanding", "unpaid", "remaining", "snapshot", "stock", "inventory", "hand"}
)
_CHANGING = frozenset({"status", "stage", "paid", "shipped", "delivered", "closed", "cleared", "updated", "modified"})
"""What a later export may say differently of the same record, unless it is a number."""
_BEYOND_CHANCE = 3
_EXPORTED_WITHIN = timedelta(31)


class Overlap(NamedTuple):
    removed: int = 0
    doubt: str | None = None


class _Pair(NamedTuple):
    first: int
    second: int
    shared: int
    expected: int
    """The first's rows that the second would have, if it were an export of the same records."""
    missed: int
    """Those of them that it lacks."""


def remove_overlaps(db: DuckDBPyConnection, table: str, members: Sequence[Member], origin: str) -> Overlap:
    """A row stays as many times as any one file has it: in the earliest, or in the latest if it could have changed."""
    settings = {member.options.repeated_rows for member in members}
    if len(members) < 2 or "keep" in settings:
        return Overlap()
    columns = members[0].part.table.columns
    dates = [c for c in columns if c.kind in ("date", "timestamp") and not _words(c) & _LASTING]
    dated = min(dates, key=lambda c: (not _words(c) <= _EVENT_DATES, bool(_words(c) & _CHANGING)), default=None)
    day, happened = dated.name if dated else None, bool(dated and _words(dated) <= _EVENT_DATES)
    key = next((c for c in columns if _is_key(c, members)), None)
    as_named = [_ends_as_named(member, day) for member in members if member.days]
    suspect = happened or (key and _words(key) & _EVENTS) or (len(as_named) == len(members) and all(as_named))
    forced = "skip" in settings
    if not forced and (not suspect or _are_standing(members)):
        return Overlap()
    spans = [_span(member, day) for member in members]
    order = sorted(range(len(members)), key=lambda at: (spans[at][1], members[at].part.table.rows))
    if not forced and day and all(spans[a][1] < spans[b][0] for a, b in pairwise(order)):
        return Overlap()
    if not forced and key and _are_apart([c.profile for m in members if (c := m.column(key.name))]):
        return Overlap()
    members = [members[at] for at in order]
    changing = _changing(members, day) if key else set()
    headings = [{c.name.casefold() for c in member.part.table.columns} for member in members]
    changing |= set.union(*headings) - set.intersection(*headings)
    _number_rows(db, table, members, origin, day, key.name if key else None, changing)
    pairs = [_Pair(*pair) for pair in db.execute(_PAIRS).fetchall()]
    clash = bool(key and db.execute(_CLASH).fetchall())
    advance = all(spans[a][1] < spans[b][1] for a, b in pairwise(order))
    least = 1 if key or _has_clock(columns, day) else _BEYOND_CHANCE
    agree = not clash and all(not pair.missed for pair in pairs) and any(pair.shared >= least for pair in pairs)
    if forced or (happened and advance and all(as_named) and agree):
        spare = f"SELECT id FROM stacked WHERE file <> {'last' if changing else 'first'}"
        [(count,)] = db.execute(f"DELETE FROM {table} WHERE rowid IN ({spare})").fetchall()
        return Overlap(int(count))
    repeats = [pair for pair in pairs if 2 * pair.shared >= pair.expected and pair.shared >= max(least - 1, 1)]
    # Tills and branches number their own records, while a later export may have corrected one.
    if not repeats or (clash and not advance) or (key and any("balance" in _words(column) for column in columns)):
        return Overlap()
    first, second = members[repeats[0].first], members[repeats[0].second]
    line = Place(second.part.table.files[0]).line(repeated_rows="skip")
    return Overlap(
        doubt=f"{second.origin} repeats {repeats[0].shared:,} of the rows of {first.origin}, which may be the same "
        f"records exported twice. Remove one, or add {line} (or `keep`) to tieout.yaml."
    )


# An export can start or end part of the way through a day, so rows on those two days may be missing.
_PAIRS = """WITH spans AS (SELECT file, min(day) AS low, max(day) AS high FROM stacked GROUP BY file),
days AS (SELECT first, day, count(*) AS own FROM stacked WHERE file = first GROUP BY ALL),
again AS (SELECT first, file, day, count(*) AS shared FROM stacked WHERE file > first GROUP BY ALL),
pairs AS (SELECT DISTINCT first, file FROM again)
SELECT pairs.first, pairs.file, sum(shared), sum(own),
    coalesce(sum(own - coalesce(shared, 0)) FILTER (low IS NULL OR days.day > low AND days.day < high), 0)
    + CASE WHEN 2 * sum(shared) < sum(own) THEN 1 ELSE 0 END
FROM pairs JOIN spans USING (file)
JOIN days ON days.first = pairs.first AND coalesce(days.day BETWEEN low AND high, true)
LEFT JOIN again ON again.first = pairs.first AND again.file = pairs.file AND again.day IS NOT DISTINCT FROM days.day
GROUP BY ALL ORDER BY ALL"""
_CLASH = "SELECT 1 FROM stacked GROUP BY key HAVING min(cells) <> max(cells) LIMIT 1"


def _number_rows(
    db: DuckDBPyConnection,
    table: str,
    members: Sequence[Member],
    origin: str,
    day: str | None,
    key: str | None,
    ignored: set[str],
) -> None:
    """Each row with its file's place in the order, and those of the first and last files to have it."""
    names = {c.name.casefold(): identifier(c.name) for member in members for c in member.part.table.columns}
    names |= {name.casefold(): identifier(name) for name in members[0].keys}
    cells = ", ".join(cell for name, cell in names.items() if name not in ignored) or "rowid"
    origins = ", ".join(literal(member.origin) for member in members)
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE stacked AS
        SELECT id, file, day, key, cells, min(file) OVER alike AS first, max(file) OVER alike AS last FROM (
            SELECT *, row_number() OVER (PARTITION BY cells, file) AS nth FROM (
                SELECT rowid AS id, list_position([{origins}], {identifier(origin)}) - 1 AS file,
                    TRY_CAST({identifier(day) if day else "NULL"} AS DATE) AS day,
                    {identifier(key) if key else "NULL"} AS key,
                    md5_number(to_json(row({cells}))::VARCHAR) AS cells
                FROM {table}))
        WINDOW alike AS (PARTITION BY cells, nth)"""
    )


def _words(column: StoredColumn) -> set[str]:
    return set(heading_words(column.name))


def _is_key(column: StoredColumn, members: Sequence[Member]) -> bool:
    named = names_a_code(column.name) or _words(column) <= _EVENTS
    return (
        named
        and column.kind in ("text", "integer")
        and all((own := member.column(column.name)) and own.profile.unique for member in members)
    )


def _changing(members: Sequence[Member], day: str | None) -> set[str]:
    columns = [column for member in members for column in member.part.table.columns]
    numbers = {c.name.casefold() for c in columns if c.kind in ("integer", "decimal") or c.unit}
    return {c.name.casefold() for c in columns if c.name != day and _words(c) & _CHANGING} - numbers


def _ends_as_named(member: Member, day: str | None) -> bool:
    """Whether its last date is in the period that its name gives, or just before."""
    last = _span(member, day)[1][:10]
    return member.days is not None and str(member.days[0] - _EXPORTED_WITHIN) <= last <= str(member.days[1])


def _are_standing(members: Sequence[Member]) -> bool:
    """Whether each file lists what stood open on its day."""
    headings = {word for column in members[0].part.table.columns for word in _words(column)}
    named = set(heading_words(members[0].origin)) | headings
    return bool(named & _STANDING) or ("balance" in headings and bool(headings & {"due", "invoice", "bill"}))


def _are_apart(keys: Sequence[Profile]) -> bool:
    """Whether each file has a range of keys to itself, which saves comparing their rows."""
    spans: list[tuple[Any, Any]] = [(key.low, key.high) for key in keys if key.low is not None]
    return len({type(low) for low, _ in spans}) == 1 and all(a[1] < b[0] for a, b in pairwise(sorted(spans)))


def _has_clock(columns: Sequence[StoredColumn], day: str | None) -> bool:
    """Whether two rows that are alike must be one event, by a time of day or a running balance."""
    return any((c.name == day and c.kind == "timestamp") or (day and "balance" in _words(c)) for c in columns)


def _span(member: Member, day: str | None) -> tuple[str, str]:
    column = member.column(day) if day else None
    return (str(column.profile.low), str(column.profile.high)) if column and column.profile.distinct else ("", "")
