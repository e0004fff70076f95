"""Parquet files and DuckDB databases, whose columns already have types."""

import re
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import duckdb

from tieout.warehouse.catalog import ForeignKey
from tieout.warehouse.loads import NotNow, Part
from tieout.warehouse.options import FileOptions, Place, TableOptions
from tieout.warehouse.quoting import enum_labels, identifier, literal
from tieout.warehouse.reading.formats import RawColumn
from tieout.warehouse.reading.layout import column_names
from tieout.warehouse.reading.sql import decimal_type, one_file
from tieout.warehouse.reading.writer import SAMPLE_ROWS, VIEW_TIMEOUT_S, RawTable, Writer

_WHOLE = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")
_SCALES = (2, 4, 6)
_TABLES = """SELECT schema_name, table_name, false FROM duckdb_tables() WHERE database_name = 'source'
UNION ALL SELECT schema_name, view_name, true FROM duckdb_views() WHERE database_name = 'source' AND NOT internal"""
_KEYS = """SELECT schema_name, table_name, constraint_column_names, referenced_table, referenced_column_names
FROM duckdb_constraints() WHERE database_name = 'source' AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')"""


def read_parquet(path: Path, place: Place, options: FileOptions, writer: Writer) -> None:
    _copy(f"read_parquet({one_file(path)}, hive_partitioning = false)", place, options, writer)


def read_duckdb(path: Path, place: Place, options: FileOptions, writer: Writer) -> None:
    """Tables are copied, so that the user can go on writing to the database while it is being served."""
    _attach(writer.db, path)
    keys = writer.db.execute(_KEYS).fetchall()
    for schema, name, is_view in writer.db.execute(_TABLES).fetchall():
        prefix = "" if schema == "main" else f"{schema}."
        own, own_options = Place(place.file, prefix + name), options.for_table(prefix + name)
        if own_options.ignore or not (_copy_view if is_view else _copy)(
            identifier("source", schema, name), own, own_options, writer
        ):
            continue
        declared = [key[2:] for key in keys if key[:2] == (schema, name)]
        writer.amend(
            primary_key=next((tuple(columns) for columns, target, _ in declared if not target), ()),
            foreign_keys=tuple(ForeignKey(tuple(a), prefix + target, tuple(b)) for a, target, b in declared if target),
        )
        writer.parts[-1] = replace(writer.parts[-1], schema=prefix[:-1])


def _attach(db: duckdb.DuckDBPyConnection, path: Path) -> None:
    try:
        db.execute(f"ATTACH {literal(path)} AS source (TYPE duckdb, READ_ONLY)")
    except duckdb.Error as error:
        if re.search("set lock|file handle conflict|being used by", str(error)):
            raise NotNow("another program has it open for writing") from None
        raise
    # A view is SQL that came with the file: it may read that file's tables and nothing else.
    db.execute("SET enable_external_access = false")


def _copy_view(source: str, place: Place, options: TableOptions, writer: Writer) -> Part | None:
    deadline = threading.Timer(VIEW_TIMEOUT_S, writer.db.interrupt)
    deadline.start()
    try:
        return _copy(source, place, options, writer)
    except duckdb.InterruptException:
        writer.skipped.append(f"The view {place} was left out: it takes over {VIEW_TIMEOUT_S} s.")
    except (duckdb.PermissionException, duckdb.ProgrammingError, duckdb.DataError) as error:
        writer.skipped.append(f"The view {place} was left out: {str(error).splitlines()[0]}")
    finally:
        deadline.cancel()
    return None


def _copy(source: str, place: Place, options: TableOptions, writer: Writer) -> Part:
    """Text is tidied and checked for dates like any cell; other columns get the nearest of the warehouse's types."""
    relation = writer.db.sql(f"FROM {source}")
    types = [str(type_) for type_ in relation.types]
    names = column_names(relation.columns)
    aliases = ", ".join(f"s{at}" for at in range(len(names)))
    source = f"{source} AS stored({aliases})"
    scales = _scales(writer.db, source, [at for at, type_ in enumerate(types) if type_ in ("FLOAT", "DOUBLE")])
    cells, columns = [], []
    for at, (name, type_) in enumerate(zip(names, types, strict=True)):
        own = options.for_column(name)
        textual = type_ in ("VARCHAR", "UUID", "JSON") or type_.startswith("ENUM") or own.type or own.digits
        cell, stored = (f"nullif(s{at}::VARCHAR, '')", None) if textual else _nearest(f"s{at}", type_, scales.get(at))
        cells.append(f"{cell} AS c{at}")
        columns.append(RawColumn(name, Counter(), stored_type=stored, declared_text=bool(textual)))
    source = f"(SELECT {', '.join(cells)} FROM {source})"
    texts = [at for at, column in enumerate(columns) if not column.stored_type]
    sample = writer.db.execute(
        f"SELECT {''.join(f'c{at}, ' for at in texts)} 0 FROM {source} LIMIT {SAMPLE_ROWS}"
    ).fetchall()
    for at, column in zip(texts, zip(*sample, strict=True), strict=False):
        columns[at].cells.update(cell or "" for cell in column)
    part = writer.add(RawTable(place, source, columns, sampled=len(sample) == SAMPLE_ROWS), options)
    labels = dict(zip(names, map(enum_labels, types), strict=True))
    writer.amend(columns=tuple(each.ordered_as(labels.get(each.name, ())) for each in part.table.columns))
    return writer.parts[-1]


def _scales(db: duckdb.DuckDBPyConnection, source: str, floats: list[int]) -> dict[int, int]:
    """For each floating-point column that holds only amounts such as 19.99, the places that keep them exact."""
    if not floats:
        return {}
    pairs = [(at, scale) for at in floats for scale in _SCALES]
    checks = (
        f"bool_and(isnan(s{at}) OR s{at} IS NOT DISTINCT FROM "
        f"cast_to_type(TRY_CAST(s{at} AS DECIMAL(15, {scale})), s{at}))"
        for at, scale in pairs
    )
    [found] = db.execute(f"SELECT {', '.join(checks)} FROM {source}").fetchall()
    return dict(reversed([pair for pair, exact in zip(pairs, found, strict=True) if exact]))


def _nearest(cell: str, type_: str, scale: int | None) -> tuple[str, str]:
    if type_ in ("FLOAT", "DOUBLE"):
        cell = f"CASE WHEN NOT isnan({cell}) THEN {cell} END"
        cell, nearest = (f"{cell}::DECIMAL(15, {scale})", decimal_type(scale)) if scale else (cell, "DOUBLE")
    elif type_.endswith("]"):
        return cell, type_
    elif type_.startswith("DECIMAL"):
        width, places = map(int, re.findall("[0-9]+", type_))
        nearest = decimal_type(places, width - places)
    elif type_.startswith("TIMESTAMP"):
        nearest = "TIMESTAMP"
    else:
        nearest = "BIGINT" if type_ in _WHOLE else "HUGEINT" if type_ == "UBIGINT" else type_
    return f"CAST({cell} AS {nearest})", nearest
