"""The one check that all SQL passes, whoever wrote it."""

from dataclasses import dataclass
from functools import lru_cache

from tieout.warehouse.catalog import Catalog


@dataclass(frozen=True)
class Checked:
    sql: str
    """Regenerated from the checked tree; the text that came in never runs."""
    tables: frozenset[str]
    columns: frozenset[tuple[str, str]]
    """Each (table, column) that may be read, with stars expanded."""


@dataclass(frozen=True, eq=False)
class _ByVersion:
    """A catalog as a cache key. One with no version equals only itself."""

    catalog: Catalog

    def __hash__(self) -> int:
        return hash(self.catalog.version)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByVersion) and (
            self.catalog is other.catalog or (bool(self.catalog.version) and self.catalog == other.catalog)
        )


def check(sql: str, catalog: Catalog) -> Checked:
    """Allow one read-only query over the catalog's tables, or raise QueryRefused or QueryError saying why not."""
    return _check(sql, _ByVersion(catalog))


@lru_cache(maxsize=256)
def _check(sql: str, key: _ByVersion) -> Checked:
    # Importing sqlglot takes longer than reopening a workspace, so it waits for the first query.
    from tieout.warehouse.guard.allowed import require_allowed
    from tieout.warehouse.guard.names import resolve_names
    from tieout.warehouse.guard.syntax import parse_query, regenerate

    tree = parse_query(sql)
    require_allowed(tree)
    tables, columns = resolve_names(tree, key.catalog)
    return Checked(regenerate(tree, len(sql)), tables, columns)
