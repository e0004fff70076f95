"""The warehouse as a role sees it: fewer tables, columns and rows, and no word about the rest."""

import re
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from tieout.errors import DataInDoubt, QueryError, QueryStopped
from tieout.warehouse.cache import fingerprint
from tieout.warehouse.catalog import Catalog, Profile, SourceChanged, StoredTable, UnreadableFile
from tieout.warehouse.guard import Checked, check
from tieout.warehouse.quoting import identifier
from tieout.warehouse.rows import Rows
from tieout.warehouse.substituting import substitute
from tieout.warehouse.surveying import survey
from tieout.warehouse.warehouse import Warehouse

if TYPE_CHECKING:
    from tieout.warehouse.arrays import Arrays

_ASK_THE_OWNER = "Whoever looks after this workspace can see why with `tieout check`."
_FENCE = f"LIMIT {10**15}"
"""No database moves a condition inside a LIMIT, so nothing that a query computes meets a hidden row."""
_REWRITES_KEPT = 256
_SAMPLE_ROWS = 20_000

Result = TypeVar("Result")


@dataclass(frozen=True)
class Limit:
    """What shows of one table."""

    columns: tuple[str, ...]
    rows: str | None = None
    """A query of the whole warehouse for those columns of the rows that show. None when every row does."""
    deciding: str | None = None
    """With `rows`, a query for the same rows that reads only the columns that decide which show."""


class LimitedWarehouse(Warehouse):
    """Fixed at one version of the catalog. It has no cache or engine of its own: the whole warehouse runs its SQL."""

    def __init__(
        self,
        whole: Warehouse,
        catalog: Catalog,
        role: str,
        limits: Mapping[str, Limit],
        unreadable: Sequence[UnreadableFile],
    ) -> None:
        self.root, self.role = whole.root, role
        self.filtered = frozenset(name for name, limit in limits.items() if limit.rows)
        self._whole, self._whole_catalog = whole, catalog
        self._open = {name: limit.rows or _every_row(catalog.tables[name], limit) for name, limit in limits.items()}
        self._fenced = self._open | {name: f"{self._open[name]} {_FENCE}" for name in self.filtered}
        self._rewritten = lru_cache(_REWRITES_KEPT)(self._rewrite)
        self._visible_values: dict[tuple[str, str], Sequence[str]] = {}
        self._catalog = Catalog({name: _narrowed(catalog.tables[name], limits) for name in limits})
        self._catalog = Catalog(
            {name: self._surveyed(table, limits[name]) for name, table in self._catalog.tables.items()},
            tuple(replace(each, cause=f"it needs attention. {_ASK_THE_OWNER}") for each in unreadable),
            fingerprint(catalog.version, role, self._open),
        )

    @property
    def catalog(self) -> Catalog:
        return self._catalog

    def refresh(self, *sections: object, **options: object) -> Catalog:
        return self._catalog

    def values(self, table: str, column: str) -> Sequence[str]:
        if table in self.filtered:
            return self._visible_values.get((table, column), ())
        shown = table in self._catalog.tables and any(column == c.name for c in self._catalog.tables[table].columns)
        return self._whole.values(table, column) if shown else ()

    def checked_batches(
        self, checked: Checked, size: int, cancel: threading.Event | None, *, only_first: bool = False
    ) -> Generator[Rows, None, None]:
        def begin(attempt: Checked) -> tuple[Rows, Generator[Rows, None, None]]:
            batches = self._whole.checked_batches(attempt, size, cancel, only_first=only_first)
            return next(batches), batches

        first, rest = self._attempt(checked, begin)
        with closing(rest):
            try:
                yield from (replace(rows, sql=checked.sql) for rows in chain([first], rest))
            except QueryStopped:
                raise
            except QueryError:  # Too late to try again behind the fence.
                raise QueryError("The query failed part of the way through its result.") from None

    def checked_arrays(self, checked: Checked, max_rows: int, cancel: threading.Event | None) -> "Arrays":
        arrays = self._attempt(checked, lambda attempt: self._whole.checked_arrays(attempt, max_rows, cancel))
        return replace(arrays, sql=checked.sql)

    def close(self) -> None:
        """The whole warehouse stays open for others."""

    def _caveats(self, checked: Checked, catalog: Catalog) -> dict[str, Any]:
        caveats = super()._caveats(checked, catalog)
        if checked.tables & self.filtered:
            caveats["notes"] += (f'Only the rows that the role "{self.role}" may see are included.',)
        return caveats

    def _attempt(self, checked: Checked, run: Callable[[Checked], Result], *, fenced: bool = False) -> Result:
        """A database may try a query's conditions on a row before the role's, and quote the row if they fail.

        Stopping it from doing so also stops it from using indexes, so that is kept for a query that has failed.
        """
        rewritten = self._rewritten(checked.sql, fenced)
        try:
            return run(rewritten)
        except QueryStopped:
            raise
        except QueryError as error:
            if fenced or not checked.tables & self.filtered or isinstance(error, SourceChanged):
                if any(
                    re.search(rf"\b{re.escape(name)}\b", str(error)) and name not in checked.sql
                    for name in self._hidden_in(rewritten)
                ):
                    raise QueryError("The query could not be run within the role's limits. Ask again.") from None
                raise
        return self._attempt(checked, run, fenced=True)

    def _hidden_in(self, rewritten: Checked) -> set[str]:
        """The names that the role's conditions read, and that it may not see."""
        shown = {(name, column.name) for name, table in self._catalog.tables.items() for column in table.columns}
        tables = rewritten.tables - self._catalog.tables.keys()
        return {name.rpartition(".")[2] for name in tables} | {column for _, column in rewritten.columns - shown}

    def _rewrite(self, sql: str, fenced: bool) -> Checked:
        subqueries = self._fenced if fenced else self._open
        return check(substitute(sql, self._catalog, subqueries, self._whole_catalog.tables), self._whole_catalog)

    def _surveyed(self, table: StoredTable, limit: Limit) -> StoredTable:
        """With the count, profiles and values of the rows that show."""
        if limit.deciding is None:
            return table
        sample = f"LIMIT {_SAMPLE_ROWS}" if table.sampled else ""
        try:
            [(rows,)] = self._whole.run(f"SELECT count(*) FROM ({limit.deciding} {sample}) AS shown").rows
        except DataInDoubt:
            return replace(table, doubt=_in_doubt(table.name))
        table = replace(table, rows=rows, sampled=table.sampled and rows == _SAMPLE_ROWS)
        columns = []
        for column, found in zip(table.columns, survey(table, self._fetch), strict=True):
            self._visible_values[table.name, column.name] = found.values
            columns.append(replace(column, profile=found.profile))
        return replace(table, columns=tuple(columns))

    def _fetch(self, sql: str, max_rows: int) -> list[tuple[Any, ...]]:
        with closing(self.checked_batches(check(sql, self._catalog), max_rows, None, only_first=True)) as batches:
            return next(batches).rows


def _every_row(table: StoredTable, limit: Limit) -> str:
    return f"SELECT {', '.join(map(identifier, limit.columns))} FROM {identifier(*table.path)}"


def _narrowed(table: StoredTable, limits: Mapping[str, Limit]) -> StoredTable:
    """Doubts and notes quote cells and name other columns and files, so a role gets only the fact of them."""
    limit = limits[table.name]
    whole = limit.rows is None and len(limit.columns) == len(table.columns)
    columns = tuple(
        replace(
            column,
            profile=Profile(0, 0, column.profile.unique) if limit.rows else column.profile,
            doubt=column.doubt and _in_doubt(f'"{column.name}" of {table.name}'),
            notes=_assumed(column.notes) if limit.rows else column.notes,
        )
        for column in table.columns
        if column.name in limit.columns
    )

    def shows(name: str, columns: Sequence[str]) -> bool:
        return name in limits and set(columns) <= set(limits[name].columns)

    return StoredTable(
        table.path,
        columns,
        0 if limit.rows else table.rows,
        table.files if whole else (),
        table.primary_key if shows(table.name, table.primary_key) else (),
        tuple(k for k in table.foreign_keys if shows(table.name, k.columns) and shows(k.to_table, k.to_columns)),
        doubt=table.doubt and _in_doubt(table.name),
        notes=table.notes if whole else _assumed(table.notes),
        stale=table.stale and f"The source of {table.name} has changed, but its earlier rows are being used.",
        source=table.source,
        sampled=table.sampled,
        comment=table.comment,
    )


def _in_doubt(what: str) -> str:
    return f"It is not certain how {what} should be read, so no result is given. {_ASK_THE_OWNER}"


def _assumed(notes: tuple[str, ...]) -> tuple[str, ...]:
    return ("Something was assumed in reading it, which `tieout check` lists.",) if notes else ()
