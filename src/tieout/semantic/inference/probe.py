"""The few queries that inference needs, remembered on disk until the data changes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from sqlglot import exp

from tieout.errors import QueryError
from tieout.warehouse import Warehouse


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

    def save(self) -> None:
        if self._learnt:
            draft = self._file.with_name(f"{self._file.name}.{uuid4().hex}")
            # Without the file the same queries run again, so a full disk costs only time.
            with suppress(OSError):
                try:
                    draft.write_text(json.dumps({self._version: self._known}))
                    draft.replace(self._file)
                finally:
                    draft.unlink(missing_ok=True)


def quoted(*path: str) -> str:
    return ".".join(exp.to_identifier(part, quoted=True).sql("duckdb") for part in path)
