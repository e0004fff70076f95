"""Read a server's catalog, and profile each table from a bounded sample."""

import json
import re
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any, Self

from tieout.errors import ConfigError, QueryError, QueryStopped
from tieout.progress import Progress
from tieout.warehouse.cache import fingerprint
from tieout.warehouse.catalog import ForeignKey, Kind, Profile, StoredColumn, StoredTable, Unreachable
from tieout.warehouse.loads import decode_table, encode
from tieout.warehouse.reading.profiles import Described, count_cells, in_pythons_range
from tieout.warehouse.servers.cells import as_columns
from tieout.warehouse.servers.driver import Fetch, Listed, Row, Statistics
from tieout.warehouse.servers.options import SourceOptions
from tieout.warehouse.servers.server import Server
from tieout.warehouse.translation.values import DAYS, Dialect, NativeColumn, NativeTable, Type

SAMPLE_ROWS = 10_000
"""A table of up to twice as many is read whole."""
MAX_TABLES = 2_000
SAMPLING_S = 60
"""Tables that are not reached in this time get no profile."""
_LEAST_ROWS, _CELLS_A_TABLE, _CELLS_IN_ALL = 100, 200_000, 2_000_000
_CELL_CHARS = 121
_LISTING_S = 60
_THREADS = 4
_NAMED_AS_KEY = re.compile(r".*(id|key|code|no|number|ref|sku)", re.IGNORECASE)
_NAMESAKES = '{} has more than one column called "{}", apart from letter case. Rename them in a view.'
_OWN_TABLES = "tieout_"
"""The store may share the database, and nobody's threads are data."""


@dataclass(frozen=True)
class Surveyed:
    stored: StoredTable
    """Under the server's own path, which its foreign keys also use."""
    native: NativeTable
    values: dict[str, list[str]]
    presumed: dict[str, float]
    """Columns that look unique but are not declared so, with the time until which a join may rely on it."""
    repeating: tuple[str, ...] = ()
    """Columns that looked unique and proved not to be."""


@dataclass(frozen=True)
class Survey:
    dialect: Dialect
    tables: list[Surveyed]
    skipped: list[str]
    read_at: float
    took_s: float
    version: str = ""

    def versioned(self) -> Self:
        facts = json.dumps([(each.stored, each.native, each.values) for each in self.tables], default=encode)
        return replace(self, version=fingerprint(facts))

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        tables = [
            Surveyed(
                decode_table(each["stored"]),
                NativeTable(tuple(each["native"]["path"]), tuple(NativeColumn(**c) for c in each["native"]["columns"])),
                each["values"],
                each["presumed"],
                tuple(each["repeating"]),
            )
            for each in saved["tables"]
        ]
        return replace(cls(**saved), dialect=Dialect(**saved["dialect"]), tables=tables)


def trusted_s(took_s: float) -> float:
    """How long to go by something that took this long to find out, so that finding out is a small part of the load."""
    return 200 * took_s


def survey(server: Server, options: SourceOptions, earlier: Survey | None, progress: Progress) -> Survey:
    started, task = time.time(), f"Reading {server.name}"
    server.fetch("SELECT 1", _LISTING_S)
    assert server.dialect is not None
    listed = server.driver.tables(partial(server.fetch, timeout_s=_LISTING_S), server.dialect, server.address, options)
    listed = [table for table in listed if not table.path[-1].startswith(_OWN_TABLES)]
    if len(listed) > MAX_TABLES:
        raise ConfigError(
            f'The source "{server.name}" has {len(listed):,} tables; the limit is {MAX_TABLES:,}. '
            "Choose some with `include`."
        )
    stop_at = time.time() + SAMPLING_S
    share = _CELLS_IN_ALL // max(1, sum(len(table.columns) for table in listed))
    repeating = {each.native.path: each.repeating for each in earlier.tables} if earlier else {}

    def read(table: Listed) -> Surveyed | str:
        if not table.columns:
            return f"{'.'.join(table.path)} is left out. It has no column that can be read."
        table.drop_namesakes()
        rows = max(_LEAST_ROWS, min(SAMPLE_ROWS, _CELLS_A_TABLE // len(table.columns), share))
        try:
            sample = _sample(server, table, rows) if time.time() < stop_at else _Sample([])
        except QueryStopped:
            sample = _Sample([])
        except Unreachable:
            raise
        except QueryError as error:
            return f"{'.'.join(table.path)} is left out. {error}"
        return _profiled(table, sample, server, repeating.get(table.path, ()))

    found: list[Surveyed | str] = []
    pool = ThreadPoolExecutor(_THREADS, "tieout-survey")
    try:
        for each in pool.map(read, listed):
            found.append(each)
            progress(task, len(found), len(listed))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    tables, skipped = (
        [each for each in found if not isinstance(each, str)],
        [each for each in found if isinstance(each, str)],
    )
    if not tables:
        skipped.append(f'The source "{server.name}" has no table that this login may read and the lists allow.')
    return Survey(server.dialect, tables, skipped, time.time(), time.time() - started).versioned()


@dataclass(frozen=True)
class _Sample:
    rows: list[Row]
    whole: bool = False
    spread: bool = False
    took_s: float = 0.0


def _sample(server: Server, table: Listed, rows: int) -> _Sample:
    dialect, started = server.dialect, time.monotonic()
    assert dialect is not None
    fetch: Fetch = partial(server.fetch, timeout_s=server.driver.sample_timeout_s)
    name = dialect.identifier(*table.path)
    cells = ", ".join(_cell(column, dialect) for column in table.columns)
    spread = server.driver.spread_sample(fetch, dialect, table, cells, rows)
    if spread and len(spread) > rows / 10:  # With fewer, the estimate was far too high.
        sample = _Sample(spread, spread=True)
    else:
        sample = _Sample(fetch(f"SELECT {cells} FROM {name} LIMIT {2 * rows + 1}"))
        if len(sample.rows) <= 2 * rows:
            return _Sample(sample.rows, whole=True, took_s=time.monotonic() - started)
    for column in (each for each in table.columns if each.name in table.indexed and each.type in (*DAYS, "integer")):
        with suppress(QueryError):
            bare = dialect.identifier(column.name)
            table.statistics[column.name] = Statistics(None, *fetch(f"SELECT min({bare}), max({bare}) FROM {name}")[0])
    return sample


def _cell(column: NativeColumn, dialect: Dialect) -> str:
    sql = column.read.format(dialect.identifier(column.name))
    if column.type in ("text", "other"):
        return f"substr({sql}, 1, {_CELL_CHARS})"
    return in_pythons_range(sql, kind_of(column.type)) if dialect.name == "postgresql" else sql


def _profiled(table: Listed, sample: _Sample, server: Server, repeating: tuple[str, ...]) -> Surveyed:
    rows = len(sample.rows) if sample.whole else max(table.rows or 0, len(sample.rows))
    raw = list(zip(*sample.rows, strict=True)) or [()] * len(table.columns)
    natives = []
    for column, seen in zip(table.columns, raw, strict=True):
        lowest = table.statistics.get(column.name, Statistics()).low
        natives.append(replace(server.driver.settled(column, (*seen, lowest)), indexed=column.name in table.indexed))
    columns, values = [], {}
    presumed: dict[str, float] = {}
    for column, cells in zip(natives, as_columns(sample.rows, [each.type for each in natives]), strict=True):
        _, profile, values[column.name] = _counted(column.type, cells)
        if not sample.whole:
            keyless = not table.primary_key and not presumed and column.name not in repeating
            profile = _estimated(profile, cells, column, table, rows, spread=sample.spread, may_be_key=keyless)
        if profile.unique and column.name not in table.unique:
            presumed[column.name] = time.time() + trusted_s(sample.took_s) if sample.whole else 0.0
        comment = table.comments.get(column.name) or None
        doubt = _NAMESAKES.format(table.path[-1], column.name) if column.name in table.namesakes else None
        stored_column = StoredColumn(column.name, kind_of(column.type), profile, column.unit, doubt, comment=comment)
        columns.append(stored_column.ordered_as(table.labels.get(column.name, ())))
    names, repeating = {column.name for column in columns}, tuple(name for name in repeating if name not in presumed)
    stored = StoredTable(
        table.path,
        tuple(columns),
        rows,
        files=(),
        primary_key=table.primary_key if names >= set(table.primary_key) else (),
        foreign_keys=tuple(
            ForeignKey(own, ".".join(to), other) for own, to, other in table.foreign_keys if names >= set(own)
        ),
        notes=table.notes,
        source=server.name,
        sampled=not sample.whole,
        comment=table.comment or None,
    )
    return Surveyed(stored, NativeTable(table.path, tuple(natives)), values, presumed, repeating)


def kind_of(type_: Type) -> Kind:
    return "decimal" if type_ == "double" else "other" if type_ == "null" else type_


def _counted(type_: Type, cells: Sequence[Any]) -> Described:
    # NaN, and a time of more than a day, have no place in an order.
    return count_cells(
        kind_of(type_), [None if cell != cell or isinstance(cell, timedelta) else cell for cell in cells]
    )


def _estimated(
    seen: Profile,
    cells: Sequence[Any],
    column: NativeColumn,
    table: Listed,
    rows: int,
    *,
    spread: bool,
    may_be_key: bool,
) -> Profile:
    known, scale = table.statistics.get(column.name, Statistics()), rows / max(1, len(cells))
    present = len(cells) - seen.missing
    once = sum(times == 1 for cell, times in Counter(cells).items() if cell is not None)
    # Haas and Stokes's estimator, which PostgreSQL also uses.
    distinct = known.distinct or (round(present * seen.distinct / (present - once + once / scale)) if present else 0)
    if column.name in table.unique:
        unique = column.required or bool(cells and not seen.missing)
    else:
        looks_it = seen.unique and bool(cells) and distinct > 0.9 * rows
        unique = looks_it and may_be_key and bool(_NAMED_AS_KEY.fullmatch(column.name))
    low, high = seen.low, seen.high
    if column.type in DAYS and not spread:  # The first rows say nothing of the latest date, which sets the as-of date.
        low = high = None
    if known.low is not None and known.high is not None and column.type not in ("text", "boolean", "other"):
        with suppress(ValueError, ArithmeticError):
            ends = _counted(column.type, as_columns([(known.low,), (known.high,)], [column.type])[0]).profile
            low, high = ends.low, ends.high
    distinct = rows if unique else max(seen.distinct, min(distinct, rows))
    return Profile(round(seen.missing * scale), distinct, unique, low, high, seen.common, sampled=True)
