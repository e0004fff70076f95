"""Bring the cache up to date with the folder, and assemble the catalog from it."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from tieout.folder import FileStamp, find_files
from tieout.progress import Progress
from tieout.warehouse.cache import Cache, fingerprint
from tieout.warehouse.catalog import Catalog, ForeignKey, StoredTable, UnreadableFile
from tieout.warehouse.hints import find_hints
from tieout.warehouse.loads import Load, Member, NotNow
from tieout.warehouse.names import assign_paths, naming
from tieout.warehouse.options import FileOptions, matches, options_for
from tieout.warehouse.partitions import unread_logs
from tieout.warehouse.periods import days_named, period_named
from tieout.warehouse.sources import Source, sources_of, stem_name
from tieout.warehouse.stacks import Stack, find_stacks, stacked_table

if TYPE_CHECKING:
    from tieout.warehouse.reading.loader import Loader

SUFFIXES = (
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".jsonl", ".ndjson"),
    *(".sqlite", ".sqlite3", ".db", ".duckdb"),
)
_LOGS = ("-wal", ".wal")
"""A database's latest changes are in a log beside it."""
QUIET_S = 0.1
"""A file that replaces one being served must have been left alone this long, or it may be half written."""
_PATIENCE_S = 5
_SMALL_BYTES, _MANY_FILES, _THREADS = 2**19, 12, 3
_TASK = "Loading files"

Stamps = dict[str, tuple[FileStamp, ...]]


@dataclass(frozen=True)
class Snapshot:
    catalog: Catalog
    places: dict[str, tuple[str, str]]
    """For each table, its load's name and its own name in that load."""
    complete: bool = True
    """False when something failed that is worth trying again."""


def stamp_files(root: Path) -> Stamps:
    found = find_files(root, (*SUFFIXES, *_LOGS))
    return {
        file: (stamp, *(found[file + log] for log in _LOGS if file + log in found and found[file + log].size))
        for file, stamp in found.items()
        if not file.endswith(_LOGS)
    }


class Build:
    """One refresh. It takes the cache's lock, and imports DuckDB, only when it has something to load."""

    def __init__(self, root: Path, cache: Cache, files: Mapping[str, FileOptions], progress: Progress) -> None:
        self._root, self._cache, self._files, self._progress = root, cache, files, progress
        self._exits = ExitStack()
        self._locked = False
        self._loaders: dict[int, Loader] = {}
        self._used: set[str] = set()
        self._latest: dict[str, str] = {}
        self._complete = True

    def run(self, stamps: Stamps) -> Snapshot:
        with self._exits:
            self._cache.read()
            options = {file: own for file in stamps if not (own := options_for(file, self._files)).ignore}
            loads = self._load_all(options, stamps)
            sources = sources_of(loads)
            if hints := find_hints(sources, self._stacks(sources, loads, options)):
                loads |= self._load_all({file: hint.overlaid(options[file]) for file, hint in hints.items()}, stamps)
                sources = sources_of(loads)
            snapshot = self._assemble(sources, self._stacks(sources, loads, options), loads, stamps)
            if self._locked or self._cache.holds_more_than(self._used):
                with suppress(NotNow):
                    self._lock()
                    self._cache.save(self._used, self._latest)
            return snapshot

    def _load_all(self, options: Mapping[str, FileOptions], stamps: Stamps) -> dict[str, Load]:
        keys = {file: _key(file, stamps[file], own) for file, own in options.items()}
        sizes = {file: stamps[file][0].size + 1 for file in options if keys[file] not in self._cache.loads}
        done, total, loads = 0, sum(sizes.values()), {}

        def load(file: str) -> Load:
            return self._load(file, keys[file], options[file], stamps[file])

        with self._side_by_side(load, [file for file, size in sizes.items() if size < _SMALL_BYTES]) as started:
            for file in options:
                if file in sizes:
                    self._progress(_TASK, done, total)
                    done += sizes[file]
                loads[file] = started[file].result() if file in started else load(file)
        if total:
            self._progress(_TASK, total, total)
        return loads

    @contextmanager
    def _side_by_side(self, load: Callable[[str], Load], files: list[str]) -> Iterator[dict[str, Future[Load]]]:
        """A small file's load is mostly a wait for the disk, so when there are many, several run at once."""
        pool, started = ThreadPoolExecutor(_THREADS, "tieout-load"), {}
        try:
            if len(files) >= _MANY_FILES:
                with suppress(NotNow):
                    self._lock()
                    started = {file: pool.submit(load, file) for file in files}
            yield started
        finally:
            pool.shutdown(cancel_futures=True)

    def _load(self, file: str, key: str, options: FileOptions, stamps: tuple[FileStamp, ...]) -> Load:
        return self._newest(file, key, lambda loader: self._read_whole(loader, file, options, stamps[0]))

    def _newest(self, subject: str, key: str, make: Callable[["Loader"], Load]) -> Load:
        """The load with this key or, while that cannot be made, the one before it, marked as stale."""
        try:
            load = self._cached(key, make)
        except NotNow as error:
            self._complete = False
            key = self._cache.latest.get(subject, "")
            if (earlier := self._cache.loads.get(key)) is None or earlier.failure:
                return Load(failure=str(error))
            stale = f"{subject} has changed, but {error}, so its earlier rows are being used."
            load = replace(earlier, parts=tuple(replace(p, table=replace(p.table, stale=stale)) for p in earlier.parts))
        self._used.add(key)
        self._latest[subject] = key
        return load

    def _read_whole(self, loader: "Loader", file: str, options: FileOptions, stamp: FileStamp) -> Load:
        """Load it as it is between two saves, never in the middle of one."""
        path, deadline = self._root / file, time.monotonic() + _PATIENCE_S
        served = self._cache.loads.get(self._cache.latest.get(file, ""))
        replacing = served and not served.failure
        while time.monotonic() < deadline:
            if replacing and 0 <= (age_s := time.time() - stamp.ctime_ns / 1e9) < QUIET_S:
                time.sleep(QUIET_S - age_s)
            before, stamp = stamp, _stamp(path)
            if before == stamp:
                load = loader.load(path, file, options)
                if replacing and load.failure:  # Most likely its writer has only paused.
                    time.sleep(5 * QUIET_S)
                stamp = _stamp(path)
                # A database is read in one transaction, and a busy one is never left alone.
                if before == stamp or load.is_database:
                    return load
        raise NotNow("it is still being written")

    def _cached(self, key: str, make: Callable[["Loader"], Load]) -> Load:
        if key not in self._cache.loads:
            self._lock()
        if key not in self._cache.loads:
            self._cache.loads[key] = make(self._loader())
        return self._cache.loads[key]

    def _loader(self) -> "Loader":
        from tieout.warehouse.reading.loader import Loader

        if (thread := threading.get_ident()) not in self._loaders:
            self._loaders[thread] = Loader(self._cache.tables, self._cache.scratch / str(thread))
            self._exits.callback(self._loaders[thread].close)
        return self._loaders[thread]

    def _lock(self) -> None:
        if not self._locked:
            try:
                self._exits.enter_context(self._cache.writing())
            except OSError as error:
                raise NotNow(f"the cache in .tieout cannot be written ({error.strerror})") from None
            self._locked = True

    def _stacks(
        self, sources: Sequence[Source], loads: Mapping[str, Load], options: Mapping[str, FileOptions]
    ) -> list[Stack]:
        failures = {file: load.failure for file, load in loads.items() if load.failure and options[file].stack}
        found = find_stacks([s for s in sources if options[s.file].for_table(s.part.label).stack], failures)
        return [
            replace(stack, absent=(*unread_logs(self._root, stack.members[0].file), *stack.absent)) for stack in found
        ]

    def _stack(self, stack: Stack) -> Load:
        members = [
            Member(
                each.load.name,
                each.part,
                stack.origin(each),
                {name: values[at] for name, values in stack.keys.items()},
                {name: values[at] for name, values in stack.periods.items()},
                period_named(each.naming.name),
                days_named(each.naming.name),
                options_for(each.file, self._files).for_table(each.part.label),
            )
            for at, each in enumerate(stack.members)
        ]
        subject = f"The set of {PurePosixPath(stack.home).parent / stack.name} files"
        key = fingerprint([(member.load, member.part.stored_as, member.origin) for member in members])
        return self._newest(subject, key, lambda loader: loader.stack(members, stack.origin_column))

    def _assemble(
        self, sources: list[Source], stacks: list[Stack], loads: Mapping[str, Load], stamps: Stamps
    ) -> Snapshot:
        unreadable = [
            UnreadableFile(file, stem_name(file), load.failure) for file, load in loads.items() if load.failure
        ]
        names = {(Path(source.file).parent, source.naming.name) for source in sources}
        wholes: dict[Source, Source] = {}
        for stack in stacks:
            file, load = stack.members[0].file, self._stack(stack)
            name = f"{stack.name}_all" if (Path(stack.home).parent, stack.name) in names else stack.name
            if load.failure:
                unreadable.append(UnreadableFile(file, name, f"it could not be stacked: {load.failure}"))
                continue
            part = replace(load.parts[0], table=stacked_table(stack, load.parts[0].table))
            sources.append(Source(file, load, part, naming(stack.home, name)))
            inner = [wholes[member] for member in stack.members if member in wholes]
            wholes |= dict.fromkeys([*stack.members, *inner], sources[-1])
        paths = dict(zip(sources, assign_paths([source.naming for source in sources]), strict=True))
        targets = {
            (s.file, s.part.label.casefold()): replace(s.part.table, path=paths[s])
            for s in sources
            if s.load.is_database
        }
        tables = [
            replace(
                source.part.table,
                path=paths[source],
                stacked_into=".".join(paths[wholes[source]]) if source in wholes else None,
                primary_key=_spelled(source.part.table.primary_key, source.part.table),
                foreign_keys=tuple(_resolved_keys(source, targets)),
            )
            for source in sources
        ]
        places = {table.name: (s.load.name, s.part.stored_as) for table, s in zip(tables, sources, strict=True)}
        skipped = [sentence for load in loads.values() for sentence in load.skipped] + [
            f'No file matches "{pattern}" under `files:` in tieout.yaml.'
            for pattern in self._files
            if not any(matches(file, pattern) for file in stamps)
        ]
        version = fingerprint(places, [(table.doubt, table.stacked_into) for table in tables])
        catalog = Catalog({table.name: table for table in tables}, tuple(unreadable), version, tuple(skipped))
        return Snapshot(catalog, places, self._complete)


def _key(file: str, stamps: tuple[FileStamp, ...], options: FileOptions) -> str:
    return fingerprint(file, stamps, options.model_dump(exclude_defaults=True) if options.model_fields_set else {})


def _stamp(path: Path) -> FileStamp:
    try:
        return FileStamp.of(path.stat())
    except OSError:
        raise NotNow("it is being replaced") from None


def _resolved_keys(source: Source, targets: Mapping[tuple[str, str], StoredTable]) -> Iterator[ForeignKey]:
    """Declared keys in the catalog's names, without those that point at nothing."""
    for key in source.part.table.foreign_keys:
        if target := targets.get((source.file, key.to_table.casefold())):
            own, other = (
                _spelled(key.columns, source.part.table),
                _spelled(key.to_columns or target.primary_key, target),
            )
            if own and len(own) == len(other):
                yield ForeignKey(own, target.name, other)


def _spelled(names: Sequence[str], table: StoredTable) -> tuple[str, ...]:
    """As the table spells them; none if it lacks any."""
    if not names:
        return ()
    own = {column.name.casefold(): column.name for column in table.columns}
    spelled = tuple(own.get(name.strip().casefold(), "") for name in names)
    return spelled if all(spelled) else ()
