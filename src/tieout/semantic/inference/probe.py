"""The few queries that inference needs, remembered on disk until the data changes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from tieout.errors import QueryError
from tieout.saving import write_whole
from tieout.semantic.model import Entity
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import StoredTable
from tieout.warehouse.quoting import identifier


class Probe:
    def __init__(self, warehouse: Warehouse, file: Path) -> None:
        self.warehouse = warehouse
        self._file = file
        self._version = warehouse.catalog.version
        self._known: dict[str, list[list[Any]]] = {}
        self._learnt = False
        with suppress(OSError, ValueError):
            self._known = json.loads(file.read_bytes()).get(self._version, {})

    def rows(self, sql: str) -> list[list[Any]]:
        """Rows of text and whole numbers; none if the query cannot run, as when a file is in doubt."""
        if sql not in self._known:
            try:
                self._known[sql] = [list(row) for row in self.warehouse.run(sql).rows]
            except QueryError:
                return []
            self._learnt = True
        return self._known[sql]

    def table(self, entity: Entity) -> StoredTable:
        return self.warehouse.catalog.tables[entity.name]

    def source(self, entity: Entity) -> str:
        """The table for a FROM clause; only its first rows if it is too large to scan."""
        table = identifier(*entity.path)
        return f"(SELECT * FROM {table} LIMIT 10000) AS first_rows" if self.table(entity).sampled else table

    def save(self) -> None:
        # Without the file the same queries run again, so a full disk costs only time.
        if self._learnt:
            with suppress(OSError):
                write_whole(self._file, json.dumps({self._version: self._known}).encode())
