"""The way in: checked SQL to a server's."""

from collections.abc import Mapping
from dataclasses import dataclass

from tieout.warehouse.catalog import Catalog
from tieout.warehouse.guard import Checked
from tieout.warehouse.guard.names import resolve_names
from tieout.warehouse.guard.syntax import parse_query
from tieout.warehouse.translation.queries import Queries
from tieout.warehouse.translation.values import Dialect, NativeTable


@dataclass(frozen=True)
class Translation:
    sql: str
    joined_on: frozenset[tuple[str, str]]
    """The stored columns that it matches against another column."""


def translate(
    checked: Checked, catalog: Catalog, tables: Mapping[str, NativeTable], dialect: Dialect, max_rows: int | None
) -> Translation:
    tree = parse_query(checked.sql)
    resolve_names(tree, catalog)
    queries = Queries(dialect, tables)
    try:
        return Translation(queries.statement(tree, max_rows), frozenset(queries.joined_on))
    except RecursionError:
        raise dialect.refusal("So long a chain of operations", "Name some steps with WITH.") from None
