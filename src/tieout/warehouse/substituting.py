"""Rewrite checked SQL so that it reads a subquery wherever it named a stored table."""

from collections.abc import Collection, Mapping

from sqlglot import exp

from tieout.warehouse.catalog import Catalog
from tieout.warehouse.guard.names import resolve_names
from tieout.warehouse.guard.syntax import parse_query, regenerate


def substitute(sql: str, catalog: Catalog, subqueries: Mapping[str, str], stored_names: Collection[str]) -> str:
    """`sql` has passed the guard for `catalog`. `stored_names` are those of every table, in it or not.

    No name of the query's own is left that could mean a stored table, so it does not matter whether the database
    resolves names as the guard did, and no step of the query can stand in for a table that a subquery reads.
    """
    tree = parse_query(sql)
    resolve_names(tree, catalog)
    suffix = "_step"
    while any(name.lower().endswith(suffix) for name in stored_names):
        suffix += "_"
    tables = [table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier | exp.Dot)]
    _name_sources(tables, tree)
    for step in tree.find_all(exp.CTE):
        step.args["alias"].set("this", _quoted(step.alias + suffix))
    for table in tables:
        stored = table.meta.get("stored")
        table.set("this", exp.Var(this=f"({subqueries[stored]})") if stored else _quoted(table.name + suffix))
        table.set("db", None)
        table.set("catalog", None)
    return regenerate(tree, 0)


def _name_sources(tables: list[exp.Table], tree: exp.Expr) -> None:
    """Give each an alias by which the query's columns still find it. An alias cannot have two parts."""
    bare = [table for table in tables if not table.alias]
    paths = {(table.db.lower(), table.name.lower()) for table in bare}
    qualified = [column for column in tree.find_all(exp.Column) if (column.db.lower(), column.table.lower()) in paths]
    spelled_out = {(column.db.lower(), column.table.lower()) for column in qualified if column.db}

    def alias(schema: str, name: str) -> exp.Identifier:
        has_namesake = sum(name.lower() == other for _, other in paths) > 1
        return _quoted(f"{schema}.{name}" if has_namesake and (schema.lower(), name.lower()) in spelled_out else name)

    for table in bare:
        table.set("alias", exp.TableAlias(this=alias(table.db, table.name)))
    for column in (column for column in qualified if column.db):
        column.set("table", alias(column.db, column.table))
        column.set("db", None)


def _quoted(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=True)
