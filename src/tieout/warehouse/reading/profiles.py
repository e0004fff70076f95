"""Describe a stored table's columns, for the semantic model and for matching values in questions."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import time
from decimal import Decimal
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from tieout.warehouse.catalog import COMMON_VALUES, Kind, Profile, Scalar
from tieout.warehouse.reading.sql import identifier

MAX_VALUES = 20_000
MAX_VALUE_CHARS = 120
EXACT_DISTINCT = 100_000
_FETCHED_CELLS = 30_000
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
    if rows * len(types) <= _FETCHED_CELLS:
        columns = list(zip(*db.execute(f"SELECT {', '.join(cells)} FROM {table}").fetchall(), strict=True))
        return [_count(kind, columns[at] if rows else ()) for at, kind in enumerate(kinds.values())]
    totals = ", ".join(f"(count({cell}), approx_count_distinct({cell}), min({cell}), max({cell}))" for cell in cells)
    [summaries] = db.execute(f"SELECT {totals} FROM {table}").fetchall()
    return [
        _query(db, table, rows, cell, kind, summary)
        for cell, kind, summary in zip(cells, kinds.values(), summaries, strict=True)
    ]


def _comparable(column: str, kind: Kind) -> str:
    """Lists and structs are counted by their hashes. Dates are limited to those that Python has."""
    if kind in ("date", "timestamp"):
        return f"CASE WHEN {column} >= DATE '0001-01-01' AND {column} < DATE '10000-01-01' THEN {column} END"
    return f"CASE WHEN {column} IS NOT NULL THEN hash({column}) END" if kind == "other" else column


def _count(kind: Kind, cells: Sequence[Any]) -> Described:
    counts = Counter(cells)
    missing = counts.pop(None, 0)
    ordered = sorted(counts)
    ranked = sorted(ordered, key=counts.__getitem__, reverse=True)
    span = (ordered[0], ordered[-1]) if ordered else (None, None)
    return _described(kind, missing, len(counts), len(counts) == len(cells), span, ranked)


def _query(db: DuckDBPyConnection, table: str, rows: int, cell: str, kind: Kind, summary: Sequence[Any]) -> Described:
    present, estimate, low, high = summary
    exact = rows <= EXACT_DISTINCT or estimate <= EXACT_DISTINCT
    # With very many values, the most frequent are sought in an even sample of the rows.
    sample = "" if exact else f"AND hash(rowid) % {math.ceil(rows / EXACT_DISTINCT)} = 0"
    [(ranked, distinct)] = db.execute(
        f"""SELECT arg_min(value, (-n, value), {MAX_VALUES if kind == "text" else COMMON_VALUES}), count(*)
        FROM (SELECT {cell} AS value, count(*) AS n FROM {table} WHERE {cell} IS NOT NULL {sample} GROUP BY ALL)"""
    ).fetchall()
    if not exact:
        # The estimate is off by up to a third, so anything near the number of rows is counted.
        could_be_unique = present == rows and estimate > rows / 2
        distinct = _count_distinct(db, table, rows, cell) if could_be_unique else min(estimate, present - 1)
    return _described(kind, rows - present, distinct, distinct == rows, (low, high), ranked or [])


def _count_distinct(db: DuckDBPyConnection, table: str, rows: int, cell: str) -> int:
    """Distinct hashes prove distinct values, in a fraction of the memory that long text would take."""
    [(hashes,)] = db.execute(f"SELECT count(DISTINCT hash({cell})) FROM {table}").fetchall()
    if 0 < rows - hashes <= 2:  # Perhaps only the hashes collide.
        [(hashes,)] = db.execute(f"SELECT count(DISTINCT {cell}) FROM {table}").fetchall()
    return int(hashes)


def _described(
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
