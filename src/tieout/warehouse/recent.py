"""Recent results over files, which cannot differ until the catalog's version does. A team often asks the same."""

import re
import threading
from collections import OrderedDict
from dataclasses import replace

from tieout.warehouse.catalog import Catalog
from tieout.warehouse.guard import Checked
from tieout.warehouse.rows import Rows

Key = tuple[str, str, int]

_RESULTS = 128
_MAX_CHARS = 100_000
_VARIES = re.compile(r"random|uuid|current_|localtime|transaction_|\b(now|today|age|sample|tablesample)\b", re.I)


class Recent:
    """Thread-safe."""

    def __init__(self) -> None:
        self._results: OrderedDict[Key, Rows] = OrderedDict()
        self._lock = threading.Lock()

    @staticmethod
    def key(checked: Checked, catalog: Catalog, max_rows: int) -> Key | None:
        """None where the same SQL could give another result."""
        on_a_server = any(catalog.tables[name].source for name in checked.tables)
        varies = on_a_server or not catalog.version or _VARIES.search(checked.sql)
        return None if varies else (catalog.version, checked.sql, max_rows)

    def get(self, key: Key) -> Rows | None:
        with self._lock:
            if (rows := self._results.get(key)) is None:
                return None
            self._results.move_to_end(key)
        return replace(rows, rows=list(rows.rows))

    def keep(self, key: Key, rows: Rows) -> None:
        if len(rows.rows) * len(rows.columns) > _MAX_CHARS // 10 or len(repr(rows.rows)) > _MAX_CHARS:
            return
        with self._lock:
            self._results[key] = replace(rows, rows=list(rows.rows))
            if len(self._results) > _RESULTS:
                self._results.popitem(last=False)
