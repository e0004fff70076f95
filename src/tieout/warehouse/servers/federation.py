"""The tables of every source beside those of the files, and the running of a query on the server that holds them."""

import logging
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tieout.warehouse.cache import fingerprint
from tieout.warehouse.catalog import BeyondSource, Catalog, StoredTable
from tieout.warehouse.engine import Engine
from tieout.warehouse.guard import Checked
from tieout.warehouse.names import Naming, assign_paths, snake_case
from tieout.warehouse.quoting import identifier
from tieout.warehouse.rows import Rows
from tieout.warehouse.servers.source import Source
from tieout.warehouse.servers.survey import Surveyed, kind_of
from tieout.warehouse.translation.values import Type

if TYPE_CHECKING:
    from tieout.warehouse.arrays import Arrays

log = logging.getLogger(__name__)

STREAM_TIME = 20
"""The server gives a query that is read in several batches this many times the deadline in all."""
_ARRAY_BATCH = 20_000
_IN_DUCKDB: dict[Type, str] = {"decimal": "DECIMAL(18, 3)", "other": "TEXT"}
_FROM_DUCKDB: dict[str, Type] = {
    **{"decimal": "decimal", "double": "double", "float": "double", "boolean": "boolean", "date": "date"},
    **{"timestamp": "timestamp", "time": "time"},
}


@dataclass(frozen=True)
class _Plan:
    source: Source
    sql: str
    headings: tuple[str, ...]
    types: tuple[Type, ...]
    joined_on: frozenset[tuple[str, str]]


class Federation:
    """For one state of the files and the sources."""

    def __init__(self, files: Catalog, sources: Sequence[Source], engine: Engine) -> None:
        self._engine = engine
        self._plan = lru_cache(maxsize=256)(self._planned)
        found = [(source, table) for source in sources for table in source.survey.tables]
        # A file keeps its name when a server has a table of the same one.
        namings = [
            *(Naming(name, ("",)) for name in files.tables),
            *(each for source in sources for each in _namings(source)),
        ]
        paths = assign_paths(namings)[len(files.tables) :]
        renamed = {
            (source.name, each.stored.name): replace(each.stored, path=path)
            for (source, each), path in zip(found, paths, strict=True)
        }
        tables = {table.name: _with_keys_renamed(table, renamed) for table in renamed.values()}
        self._homes: dict[str, tuple[Source, Surveyed]] = dict(zip(tables, found, strict=True))
        self.catalog = Catalog(
            files.tables | tables,
            files.unreadable,
            fingerprint(files.version, [source.survey.version for source in sources]),
            (*files.skipped, *(sentence for source in sources for sentence in source.survey.skipped)),
        )

    def holds(self, checked: Checked) -> bool:
        return not self._homes.keys().isdisjoint(checked.tables)

    def values(self, table: str, column: str) -> Sequence[str] | None:
        return self._homes[table][1].values.get(column, ()) if table in self._homes else None

    def batches(
        self, checked: Checked, size: int, timeout_s: float, cancel: threading.Event | None, *, only_first: bool
    ) -> Generator[Rows, None, None]:
        plan = self._plan(checked, size + 1 if only_first else None)
        timeouts_s = (timeout_s, timeout_s * (1 if only_first else STREAM_TIME))
        with closing(self._run(plan, size, timeouts_s, cancel)) as batches:
            for columns, more in batches:
                yield Rows(plan.headings, list(zip(*columns, strict=True)), more, checked.sql)

    def arrays(self, checked: Checked, max_rows: int, timeout_s: float, cancel: threading.Event | None) -> "Arrays":
        from tieout.warehouse.arrays import gather_arrays

        plan = self._plan(checked, max_rows + 1)
        with closing(self._run(plan, _ARRAY_BATCH, (timeout_s, timeout_s * STREAM_TIME), cancel)) as batches:
            kinds = [kind_of(each) for each in plan.types]
            return gather_arrays(plan.headings, kinds, (columns for columns, _ in batches), max_rows, checked.sql)

    def _run(
        self, plan: _Plan, size: int, timeouts_s: tuple[float, float], cancel: threading.Event | None
    ) -> Generator[tuple[list[Sequence[Any]], bool], None, None]:
        for table, column in sorted(plan.joined_on):
            plan.source.require_unique(self._homes[table][1], column, timeouts_s[0], cancel)
        log.debug("On %s: %s", plan.source.name, plan.sql)
        return plan.source.batches(plan.sql, plan.types, size, timeouts_s, cancel)

    def _planned(self, checked: Checked, max_rows: int | None) -> _Plan:
        from tieout.warehouse.translation.translating import translate

        source = self._only_source(checked)
        tables = {name: self._homes[name][1].native for name in checked.tables}
        # DuckDB says what the result looks like, and refuses what it would refuse of files, however lenient the server.
        empty = {
            self.catalog.tables[name].path: ", ".join(
                f"NULL::{_IN_DUCKDB.get(each.type, each.type)} AS {identifier(each.name)}" for each in table.columns
            )
            for name, table in tables.items()
        }
        translation = translate(checked, self.catalog, tables, source.survey.dialect, max_rows)
        headings, types = self._engine.describe(checked, empty)
        return _Plan(source, translation.sql, headings, tuple(map(_type_of, types)), translation.joined_on)

    def _only_source(self, checked: Checked) -> Source:
        homes = {self._homes[name][0] if name in self._homes else None: name for name in sorted(checked.tables)}
        if len(homes) == 1 and (source := next(iter(homes))):
            return source
        places = (
            f'{table} is in the source "{home.name}"' if home else f"{table} is a file" for home, table in homes.items()
        )
        raise BeyondSource(
            f"This needs tables from more than one place: {', and '.join(places)}. A query runs where its data lives, "
            "so ask about one at a time, or reach both through Trino."
        )


def _namings(source: Source) -> Iterator[Naming]:
    paths = [table.native.path for table in source.survey.tables]
    several = len({path[:-1] for path in paths}) > 1
    for *above, name in paths:
        qualifiers = (
            above[-1] if several else source.name,
            f"{source.name} {above[-1]}",
            " ".join((source.name, *above)),
        )
        yield Naming(name.replace(".", "_"), tuple(map(snake_case, qualifiers)))


def _with_keys_renamed(table: StoredTable, tables: Mapping[tuple[str, str], StoredTable]) -> StoredTable:
    targets = ((key, tables.get((table.source or "", key.to_table))) for key in table.foreign_keys)
    keys = (
        replace(key, to_table=target.name)
        for key, target in targets
        if target and {column.name for column in target.columns} >= set(key.to_columns)
    )
    return replace(table, foreign_keys=tuple(keys))


def _type_of(name: str) -> Type:
    whole = name.endswith(("int", "integer"))
    return (
        "integer" if whole else next((type_ for start, type_ in _FROM_DUCKDB.items() if name.startswith(start)), "text")
    )
