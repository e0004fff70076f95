"""A folder's files, and the tables of its sources, as tables that guarded SQL can read."""

import threading
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from tieout.access import OWNER, Principal
from tieout.answer import MAX_ROWS
from tieout.errors import DataInDoubt, QueryRefused, TieoutError
from tieout.progress import Progress, unwatched
from tieout.settings import Settings
from tieout.warehouse.build import Build, Snapshot, stamp_files
from tieout.warehouse.cache import Cache
from tieout.warehouse.catalog import Catalog
from tieout.warehouse.engine import Engine
from tieout.warehouse.guard import Checked, check
from tieout.warehouse.options import FileOptions
from tieout.warehouse.quoting import identifier
from tieout.warehouse.recent import Recent
from tieout.warehouse.rows import Rows
from tieout.warehouse.servers.options import SourceOptions

if TYPE_CHECKING:
    from tieout.warehouse.arrays import Arrays
    from tieout.warehouse.servers.federation import Federation
    from tieout.warehouse.servers.source import Source

BULK_TIME = 4


class Warehouse:
    """Thread-safe. Empty until the first `refresh`."""

    role: str | None = None
    """The role whose view of the tables this is."""

    def __init__(self, root: Path, settings: Settings, progress: Progress = unwatched) -> None:
        self.root = root.absolute()
        folder = self.root / ".tieout" / "cache"
        self._timeout_s = settings.query_timeout_s
        self._progress = progress
        self._cache = Cache(folder, grace_s=2 * settings.query_timeout_s + 60)
        self._engine = Engine(memory_mb=settings.query_memory_mb, scratch=folder / "scratch")
        self._snapshot = Snapshot(Catalog({}), {})
        self._values: dict[str, dict[str, dict[str, list[str]]]] = {}
        self._files: dict[str, FileOptions] = {}
        self._surveys = folder / "sources"
        self._sources: dict[str, Source] = {}
        self._federation: Federation | None = None
        self._federated: object = None
        self._recent = Recent()
        self._seen: object = None
        self._retry_at = 0.0
        self._refreshing = threading.Lock()

    @property
    def catalog(self) -> Catalog:
        return federation.catalog if (federation := self._federation) else self._snapshot.catalog

    def refresh(
        self,
        files: Mapping[str, FileOptions] = MappingProxyType({}),
        sources: Mapping[str, SourceOptions] | None = None,
        *,
        reread: bool = False,
    ) -> Catalog:
        """Load what has changed, in the folder or in these sections of tieout.yaml. None keeps the same sources.

        A server's catalog is read when it is due, or at once with `reread`.
        """
        with self._refreshing:
            stamps, started = stamp_files(self.root), time.monotonic()
            due = not self._snapshot.complete and started >= self._retry_at
            if due or self._seen != (stamps, files, self._cache.stamp()):
                try:
                    self._serve(Build(self.root, self._cache, files, self._progress).run(stamps))
                except OSError as error:
                    raise TieoutError(
                        f"The cache in {self.root / '.tieout'} cannot be written: {error.strerror}."
                    ) from None
                self._files = dict(files)
                self._seen = (stamps, self._files, self._cache.stamp())
                # A failure that took long to reach is not repeated before every answer.
                self._retry_at = time.monotonic() + 10 * (time.monotonic() - started - 1)
            if sources is not None:
                self._choose(sources)
            self._federate(reread)
            return self.catalog

    def run(
        self,
        sql: str,
        principal: Principal = OWNER,
        *,
        max_rows: int = MAX_ROWS,
        cancel: threading.Event | None = None,
    ) -> Rows:
        catalog, checked = self._admit(sql, principal)
        key = Recent.key(checked, catalog, max_rows) if principal.via and principal.role is None else None
        if not key or (rows := self._recent.get(key)) is None:
            with closing(self.checked_batches(checked, max_rows, cancel, only_first=True)) as batches:
                rows = next(batches)
            if key and self.catalog is catalog:  # After a refresh, it may have read either version.
                self._recent.keep(key, rows)
        return replace(rows, **self._caveats(checked, catalog))

    def batches(
        self, sql: str, principal: Principal = OWNER, *, size: int = 10_000, cancel: threading.Event | None = None
    ) -> Generator[Rows, None, None]:
        """Every row, in one batch or more; all but the last are `truncated`. The deadline applies to each batch.

        The query holds a worker or a connection until the generator ends or is closed.
        """
        catalog, checked = self._admit(sql, principal)
        with closing(self.checked_batches(checked, size, cancel)) as batches:
            for rows in batches:
                yield replace(rows, **self._caveats(checked, catalog))

    def arrays(
        self, sql: str, principal: Principal = OWNER, *, max_rows: int, cancel: threading.Event | None = None
    ) -> "Arrays":
        """A large result, column by column. It is given BULK_TIME times the deadline."""
        catalog, checked = self._admit(sql, principal)
        return replace(self.checked_arrays(checked, max_rows, cancel), **self._caveats(checked, catalog))

    def checked_batches(
        self, checked: Checked, size: int, cancel: threading.Event | None, *, only_first: bool = False
    ) -> Generator[Rows, None, None]:
        """Run what the guard has passed. `only_first` says that no second batch will be asked for."""
        if (federation := self._federation) and federation.holds(checked):
            return federation.batches(checked, size, self._timeout_s, cancel, only_first=only_first)
        self._restore(*checked.tables)
        return self._engine.batches(checked, size=size, timeout_s=self._timeout_s, cancel=cancel, only_first=only_first)

    def checked_arrays(self, checked: Checked, max_rows: int, cancel: threading.Event | None) -> "Arrays":
        if (federation := self._federation) and federation.holds(checked):
            return federation.arrays(checked, max_rows, BULK_TIME * self._timeout_s, cancel)
        self._restore(*checked.tables)
        return self._engine.arrays(checked, max_rows=max_rows, timeout_s=BULK_TIME * self._timeout_s, cancel=cancel)

    def values(self, table: str, column: str) -> Sequence[str]:
        """A text column's distinct values, most frequent first: at most 20,000, and none over 120 characters."""
        if (federation := self._federation) and (sampled := federation.values(table, column)) is not None:
            return sampled
        if self._snapshot.places.get(table, ("",))[0] not in self._values:
            self._restore(table)
        if (place := self._snapshot.places.get(table)) is None:
            return ()
        load, stored_as = place
        values = self._values.get(load) or self._values.setdefault(load, self._cache.values(load))
        return values[stored_as].get(column, ())

    def duplicate_rows(self, table: str) -> int:
        """How many rows repeat an earlier one in every column that came from the file."""
        stored = self.catalog.tables[table]
        if stored.rows < 2 or any(column.profile.unique and not column.added for column in stored.columns):
            return 0
        if stored.sampled:
            raise QueryRefused(f"{table} is too large to be searched for duplicates.")
        columns = ", ".join(identifier(column.name) for column in stored.columns if not column.added)
        sql = f"SELECT count(*) FROM (SELECT DISTINCT {columns} FROM {identifier(*stored.path)})"
        [rows] = self.checked_batches(check(sql, self.catalog), 1, None)
        [(distinct,)] = rows.rows
        return stored.rows - int(distinct)

    def close(self) -> None:
        self._engine.close()
        for source in self._sources.values():
            source.server.close()

    def _choose(self, wanted: Mapping[str, SourceOptions]) -> None:
        chosen = {}
        for name, options in wanted.items():
            from tieout.warehouse.servers.address import read_address
            from tieout.warehouse.servers.source import Source

            address, known = read_address(options.url, name, self.root), self._sources.get(name)
            same = known and (known.options, known.server.address) == (options, address)
            chosen[name] = known if known and same else Source(name, options, address, self._surveys)
        for source in set(self._sources.values()) - set(chosen.values()):
            source.server.close()
        self._sources = chosen

    def _federate(self, reread: bool) -> None:
        if not self._sources:
            self._federation = self._federated = None
            return
        from tieout.warehouse.servers.federation import Federation

        self._engine.warm_up()
        for source in self._sources.values():
            source.refresh(self._progress, now=reread)
        basis = (self._snapshot.catalog, [(source, source.survey.version) for source in self._sources.values()])
        if basis != self._federated:
            self._federation = Federation(self._snapshot.catalog, list(self._sources.values()), self._engine)
            self._federated = basis

    def _admit(self, sql: str, principal: Principal) -> tuple[Catalog, Checked]:
        if principal.role not in (None, self.role):
            raise QueryRefused(f'The role "{principal.role}" cannot query the whole workspace.')
        catalog = self.catalog
        checked = check(sql, catalog)
        if doubt := _first_doubt(checked, catalog):
            raise DataInDoubt(doubt)
        return catalog, checked

    def _caveats(self, checked: Checked, catalog: Catalog) -> dict[str, Any]:
        # A refresh may have come between the check and the run, and either set of tables may have been read.
        read = [each.tables.get(name) for each in (catalog, self.catalog) for name in sorted(checked.tables)]
        warnings = dict.fromkeys(table.stale for table in read if table and table.stale)
        return {"warnings": tuple(warnings), "notes": tuple(_assumptions(checked, catalog))}

    def _serve(self, snapshot: Snapshot) -> None:
        if snapshot.catalog == self._snapshot.catalog:  # Callers tell a change by the catalog's identity.
            snapshot = Snapshot(self._snapshot.catalog, snapshot.places, snapshot.complete)
        tables, places = snapshot.catalog.tables, snapshot.places
        self._engine.mount({tables[name].path: (self._cache.database(load), at) for name, (load, at) in places.items()})
        self._snapshot = snapshot
        current = {load for load, _ in places.values()}
        self._values = {load: values for load, values in self._values.copy().items() if load in current}

    def _restore(self, *tables: str) -> None:
        """Another process may have replaced these tables since the last refresh, or the user cleared the cache."""
        places = self._snapshot.places
        if not all(self._cache.database(places[table][0]).exists() for table in tables if table in places):
            self._seen = None
            self.refresh(self._files)


def _first_doubt(checked: Checked, catalog: Catalog) -> str | None:
    for name in sorted(checked.tables):
        table = catalog.tables[name]
        doubts = (column.doubt for column in table.columns if (name, column.name) in checked.columns)
        if doubt := table.doubt or next(filter(None, doubts), None):
            return doubt
    return None


def _assumptions(checked: Checked, catalog: Catalog) -> Iterator[str]:
    for name in sorted(checked.tables):
        table = catalog.tables[name]
        yield from table.assumptions(column for column in table.columns if (name, column.name) in checked.columns)
