"""Describe a stored table's columns, for the semantic model and for matching values in questions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from tieout.warehouse.catalog import COMMON_VALUES, Kind, Profile, Scalar
from tieout.warehouse.quoting import identifier

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_VALUES = 20_000
MAX_VALUE_CHARS = 120
EXACT_DISTINCT = 100_000
_SORTED_AT_ONCE = 20_000_000
_FETCHED_ROWS = 3_000
"""Up to here, counting in Python beats a query for each column."""

_KINDS: dict[str, Kind] = {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIME": "time",
    "TIMESTAMP": "timestamp",
    "DOUBLE": "decimal",
    "DECIMAL": "decimal",
    "BIGINT": "integer",
    "HUGEINT": "integer",
}


class Described(NamedTuple):
    kind: Kind
    profile: Profile
    values: list[str]


def kind_of_type(type_: str) -> Kind:
    return "other" if type_.endswith("]") else _KINDS.get(type_.partition("(")[0], "other")


def describe(db: DuckDBPyConnection, table: str, types: dict[str, str], rows: int) -> list[Described]:
    kinds = {identifier(name): kind_of_type(type_) for name, type_ in types.items()}
    cells = [_comparable(column, kind) for column, kind in kinds.items()]
    if rows <= _FETCHED_ROWS:
        columns = list(zip(*db.execute(f"SELECT {', '.join(cells)} FROM {table}").fetchall(), strict=True))
        return [count_cells(kind, columns[at] if rows else ()) for at, kind in enumerate(kinds.values())]
    return [_query(db, table, rows, cell, kind) for cell, kind in zip(cells, kinds.values(), strict=True)]


def in_pythons_range(column: str, kind: Kind) -> str:
    """The SQL for a column without the dates and times that Python lacks, such as a year 20240 or 24:00."""
    if kind in ("date", "timestamp"):
        last = "DATE '9999-12-31'" if kind == "date" else "TIMESTAMP '9999-12-31 23:59:59.999999'"
        return f"CASE WHEN {column} >= DATE '0001-01-01' AND {column} <= {last} THEN {column} END"
    return f"CASE WHEN {column} <= TIME '23:59:59.999999' THEN {column} END" if kind == "time" else column


def _comparable(column: str, kind: Kind) -> str:
    """Lists and structs are counted by their hashes."""
    if kind == "other":
        return f"CASE WHEN {column} IS NOT NULL THEN hash({column}) END"
    return in_pythons_range(column, kind)


def count_cells(kind: Kind, cells: Sequence[Any]) -> Described:
    counts = Counter(cells)
    missing = counts.pop(None, 0)
    ordered = sorted(counts)
    ranked = sorted(ordered, key=counts.__getitem__, reverse=True)
    span = (ordered[0], ordered[-1]) if ordered else (None, None)
    return described(kind, missing, len(counts), len(counts) == len(cells), span, ranked)


def _query(db: DuckDBPyConnection, table: str, rows: int, cell: str, kind: Kind) -> Described:
    """Count every value, unless a sample shows that there are very many: their frequencies then come from it."""
    if rows > 2 * EXACT_DISTINCT:
        sample = f"{table} TABLESAMPLE {100 * EXACT_DISTINCT / rows:.6f}% (system, 1)"
        sampled, distinct, _, _, ranked = _frequencies(db, sample, cell, kind)
        if distinct > EXACT_DISTINCT * 0.6:
            return _estimate(db, table, rows, cell, kind, ranked, could_be_unique=sampled == distinct)
    present, distinct, low, high, ranked = _frequencies(db, table, cell, kind)
    return described(kind, rows - (present or 0), distinct, distinct == rows, (low, high), ranked or [])


def _frequencies(db: DuckDBPyConnection, source: str, cell: str, kind: Kind) -> tuple[Any, ...]:
    most = MAX_VALUES if kind == "text" else COMMON_VALUES
    [found] = db.execute(
        f"""WITH counts AS MATERIALIZED (SELECT {cell} AS value, count(*) AS n FROM {source} GROUP BY ALL),
        present AS (FROM counts WHERE value IS NOT NULL),
        top AS (FROM present ORDER BY n DESC, value LIMIT {most})
        SELECT sum(n), count(*), min(value), max(value), (SELECT list(value ORDER BY n DESC, value) FROM top)
        FROM present"""
    ).fetchall()
    return found


def _estimate(
    db: DuckDBPyConnection, table: str, rows: int, cell: str, kind: Kind, ranked: Sequence[Any], could_be_unique: bool
) -> Described:
    estimate = "0" if could_be_unique else f"approx_count_distinct({cell})"
    [(present, low, high, distinct)] = db.execute(
        f"SELECT count({cell}), min({cell}), max({cell}), {estimate} FROM {table}"
    ).fetchall()
    distinct = _count_distinct(db, table, cell, present) if could_be_unique else min(distinct, present - 1)
    return described(kind, rows - present, distinct, distinct == rows, (low, high), ranked)


def _count_distinct(db: DuckDBPyConnection, table: str, cell: str, present: int) -> int:
    """Distinct hashes prove distinct values, and sorting them takes a fraction of a hash table's time and memory."""
    repeats, batches = 0, present // _SORTED_AT_ONCE + 1
    for batch in range(batches):
        share = f"AND hash({cell}) % {batches} = {batch}" if batches > 1 else ""
        select = f"SELECT hash({cell}) AS hashed FROM {table} WHERE {cell} IS NOT NULL {share}"
        hashes: Any = db.execute(select).fetchnumpy()["hashed"]
        hashes.sort()
        repeats += int((hashes[1:] == hashes[:-1]).sum())
    if 0 < repeats <= 2:  # Perhaps only the hashes collide.
        return int(db.execute(f"SELECT count(DISTINCT {cell}) FROM {table}").fetchall()[0][0])
    return present - repeats


def described(
    kind: Kind, missing: int, distinct: int, unique: bool, span: tuple[Any, Any], ranked: Sequence[Any]
) -> Described:
    if kind == "other":
        return Described(kind, Profile(missing, distinct, unique), [])
    low, high = (None if value is None else _scalar(value) for value in span)
    profile = Profile(missing, distinct, unique, low, high, tuple(map(_scalar, ranked[:COMMON_VALUES])))
    values = [value for value in ranked[:MAX_VALUES] if len(value) <= MAX_VALUE_CHARS] if kind == "text" else []
    return Described(kind, profile, values)


def _scalar(value: Any) -> Scalar:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, str):
        return value[:500]  # The catalog is read at every opening, and a cell can hold a whole document.
    scalar: Scalar = value.isoformat() if isinstance(value, time) else value
    return scalar
