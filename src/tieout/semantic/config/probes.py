"""Small questions to the data, to settle what tieout.yaml leaves open or claims.

Opening a workspace imports this module and calls none of it, so sqlglot and the compiler are imported on use.
"""

from tieout.semantic.model import Entity, SemanticModel
from tieout.semantic.query import Column, Query
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import Kind
from tieout.warehouse.quoting import identifier

_KINDS: tuple[tuple[str, Kind], ...] = (
    ("BOOLEAN", "boolean"),
    ("VARCHAR", "text"),
    ("TIMESTAMP", "timestamp"),
    ("TIME", "time"),
    ("DATE", "date"),
    ("INTERVAL", "other"),
    ("DECIMAL", "decimal"),
    ("DOUBLE", "decimal"),
    ("FLOAT", "decimal"),
    ("INT", "integer"),
)


def derived_kind(table: str, name: str, model: SemanticModel, warehouse: Warehouse) -> Kind:
    from tieout.semantic.compiler import compile_query

    sql = compile_query(Query(table, (Column(table, name),)), model)
    [(stored, _)] = warehouse.run(f"SELECT typeof(any_value(x)), count(*) FROM ({sql}) AS t(x) WHERE false").rows
    return next((kind for word, kind in _KINDS if word in stored), "other")


def repeated_value(entity: Entity, columns: tuple[str, ...], warehouse: Warehouse) -> tuple[str, int] | None:
    """The value that these columns hold most often, and how often, unless none repeats."""
    if any((profile := entity.fields[name].profile) and profile.unique for name in columns):
        return None
    if warehouse.catalog.tables[entity.name].sampled:
        return None  # Too large to search, so the person who declared it is believed.
    names = ", ".join(map(identifier, columns))
    present = " AND ".join(f"{identifier(name)} IS NOT NULL" for name in columns)
    found = warehouse.run(
        f"SELECT count(*), {names} FROM {identifier(*entity.path)} WHERE {present} "
        f"GROUP BY {names} HAVING count(*) > 1 ORDER BY 1 DESC, 2 LIMIT 1"
    ).rows
    return (", ".join(map(str, found[0][1:])), found[0][0]) if found else None


def labels_in(sql: str) -> tuple[str, ...]:
    """The texts that a CASE can give, in the order written.

    >>> labels_in("CASE WHEN size < 10 THEN 'small' ELSE 'large' END"), labels_in("size * 2")
    (('small', 'large'), ())
    """
    import sqlglot
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(sql, dialect="duckdb")
    except sqlglot.errors.SqlglotError:
        return ()  # Compiling it says what is wrong.
    if not isinstance(tree, exp.Case):
        return ()
    written = [*(branch.args["true"] for branch in tree.args["ifs"]), tree.args.get("default")]
    results = [each for each in written if each is not None and not isinstance(each, exp.Null)]
    return tuple(dict.fromkeys(each.name for each in results)) if all(each.is_string for each in results) else ()
