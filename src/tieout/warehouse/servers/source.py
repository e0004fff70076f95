"""One entry of `sources:`: its tables as last surveyed, and queries on them."""

import json
import math
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tieout.errors import ConfigError, QueryError
from tieout.progress import Progress
from tieout.saving import write_whole
from tieout.warehouse.cache import fingerprint
from tieout.warehouse.catalog import SourceChanged
from tieout.warehouse.loads import encode
from tieout.warehouse.servers.address import Address
from tieout.warehouse.servers.cells import as_columns
from tieout.warehouse.servers.options import SourceOptions
from tieout.warehouse.servers.server import Server
from tieout.warehouse.servers.survey import Survey, Surveyed, survey, trusted_s
from tieout.warehouse.translation.values import Type

FORMAT = 3
"""Raise it when a survey would be made or stored differently."""
LEAST_FRESH_S = 300
_RETRY_S = 30


class Source:
    def __init__(self, name: str, options: SourceOptions, address: Address, cache: Path) -> None:
        self.name, self.options = name, options
        self.server = Server(name, address)
        self._survey: Survey | None = None
        self._file = cache / f"{fingerprint(FORMAT, name, repr(address), options.include, options.exclude)}.json"
        self._not_before = 0.0
        self._saving = threading.Lock()

    @property
    def survey(self) -> Survey:
        assert self._survey is not None
        return self._survey

    def refresh(self, progress: Progress, *, now: bool = False) -> None:
        """An old survey serves while the server is away. With none, or asked to read `now`, that is a ConfigError."""
        if self._is_due():
            with suppress(OSError, ValueError, LookupError, TypeError):  # Another process may have read it since.
                saved = Survey.from_json(json.loads(self._file.read_bytes()))
                self._survey = saved if self._survey is None or saved.read_at > self._survey.read_at else self._survey
        if now or self._is_due():
            try:
                self._keep(survey(self.server, self.options, self._survey, progress))
            except QueryError as error:
                if now or self._survey is None:
                    raise ConfigError(str(error)) from None
                self._not_before = time.time() + _RETRY_S

    def batches(
        self,
        sql: str,
        types: Sequence[Type],
        size: int,
        timeouts_s: tuple[float, float],
        cancel: threading.Event | None,
    ) -> Generator[tuple[list[Sequence[Any]], bool], None, None]:
        """The columns of each batch, and whether more follow."""
        try:
            with closing(self.server.batches(sql, size, *timeouts_s, cancel)) as batches:
                for rows, more in batches:
                    yield as_columns(rows, types), more
        except SourceChanged:
            self._keep(replace(self.survey, read_at=0.0))
            raise

    def require_unique(self, known: Surveyed, column: str, timeout_s: float, cancel: threading.Event | None) -> None:
        """Before a join on a column that was only seen to be unique, since a repeat would count rows twice."""
        path = known.native.path
        table = next((each for each in self.survey.tables if each.native.path == path), known)
        if column in known.presumed and (column in table.repeating or self._repeats(table, column, timeout_s, cancel)):
            raise SourceChanged(f"{path[-1]}.{column} was taken for a key, but some of its values repeat. Ask again.")

    def _repeats(self, table: Surveyed, column: str, timeout_s: float, cancel: threading.Event | None) -> bool:
        if (started := time.time()) < table.presumed.get(column, math.inf):
            return False
        dialect, native = self.survey.dialect, next(each for each in table.native.columns if each.name == column)
        read = native.read.format(dialect.identifier(column))
        sql = f"SELECT count({read}) - count(DISTINCT {read}) FROM {dialect.identifier(*table.native.path)}"
        if self.server.fetch(sql, timeout_s, cancel)[0][0]:
            tables = [_with_repeats(each, column) if each is table else each for each in self.survey.tables]
            self._keep(replace(self.survey, tables=tables).versioned())
            return True
        table.presumed[column] = time.time() + trusted_s(time.time() - started)
        if table.stored.sampled:
            self._keep(self.survey)
        return False

    def _is_due(self) -> bool:
        if self._survey is None:
            return True
        minutes, slow_s = self.options.refresh_minutes, trusted_s(self._survey.took_s)
        fresh_s = 60 * minutes if minutes else max(LEAST_FRESH_S, slow_s)
        return time.time() > max(self._survey.read_at + fresh_s, self._not_before)

    def _keep(self, found: Survey) -> None:
        with self._saving:
            self._survey = found
            with suppress(OSError):  # Without the file, the next process reads the server again.
                self._file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(self._file, json.dumps(found, default=encode).encode())


def _with_repeats(table: Surveyed, name: str) -> Surveyed:
    columns = (
        replace(each, profile=replace(each.profile, unique=False)) if each.name == name else each
        for each in table.stored.columns
    )
    presumed = {each: at for each, at in table.presumed.items() if each != name}
    stored = replace(table.stored, columns=tuple(columns))
    return replace(table, stored=stored, presumed=presumed, repeating=(*table.repeating, name))
