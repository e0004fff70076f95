"""Profile some of a table's rows with plain SQL, wherever the table is kept."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tieout.warehouse.catalog import COMMON_VALUES, StoredColumn, StoredTable
from tieout.warehouse.quoting import identifier
from tieout.warehouse.reading.profiles import MAX_VALUES, Described, count_cells, described, in_pythons_range

Fetch = Callable[[str, int], list[tuple[Any, ...]]]
"""Runs SQL, and gives up to so many rows."""

_FETCHED_CELLS = 100_000
"""Up to here, counting in Python beats a query for each column."""


def survey(table: StoredTable, fetch: Fetch) -> list[Described]:
    """One for each column. `table.rows` is the number of rows that `fetch` finds in it, or of those to sample."""
    source, columns = identifier(*table.path), table.columns
    if table.sampled or table.rows * len(columns) <= _FETCHED_CELLS:
        rows = fetch(f"SELECT {', '.join(map(_cell, columns))} FROM {source} LIMIT {table.rows}", table.rows + 1)
        found = [count_cells(column.kind, [row[at] for row in rows]) for at, column in enumerate(columns)]
    else:
        found = [_by_query(column, source, table.rows, fetch) for column in columns]
    # A column that is unique only by chance, among these rows, must not change how tables join.
    return [
        each._replace(profile=replace(each.profile, unique=column.profile.unique, sampled=table.sampled))
        for each, column in zip(found, columns, strict=True)
    ]


def _cell(column: StoredColumn) -> str:
    name = identifier(column.name)
    return f"CAST({name} AS TEXT)" if column.kind == "other" else in_pythons_range(name, column.kind)


def _by_query(column: StoredColumn, source: str, rows: int, fetch: Fetch) -> Described:
    most = MAX_VALUES if column.kind == "text" else COMMON_VALUES
    cells = f"(SELECT {_cell(column)} AS v FROM {source}) AS cells WHERE v IS NOT NULL"
    counts = f"SELECT v, count(*) AS n FROM {cells} GROUP BY v"
    span = "min(v) OVER (), max(v) OVER ()" if column.kind != "boolean" else "NULL, NULL"
    found = fetch(
        f"SELECT v, sum(n) OVER (), count(*) OVER (), {span} FROM ({counts}) AS counts ORDER BY n DESC, v LIMIT {most}",
        most,
    )
    ranked = [row[0] for row in found]
    present, distinct, low, high = found[0][1:] if found else (0, 0, None, None)
    if column.kind == "boolean" and ranked:
        low, high = min(ranked), max(ranked)
    return described(column.kind, rows - int(present), distinct, False, (low, high), ranked)
