"""PostgreSQL, through psycopg."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import psycopg
from psycopg.types.datetime import DateLoader, TimestampLoader

from tieout.warehouse.servers.address import Address
from tieout.warehouse.servers.driver import CONNECT_TIMEOUT_S, Driver, Fault, Fetch, Listed, Row
from tieout.warehouse.servers.options import SourceOptions
from tieout.warehouse.translation.values import Dialect, NativeColumn, Type

_AS_TEXT = "CAST({} AS TEXT)"
_TYPES: dict[str, tuple[Type, str]] = {
    **dict.fromkeys(("int2", "int4", "int8"), ("integer", "{}")),
    **dict.fromkeys(("text", "varchar"), ("text", "{}")),
    **dict.fromkeys(("bpchar", "citext", "name", "char", "uuid", "cidr", "macaddr", "enum"), ("text", _AS_TEXT)),
    "inet": ("text", "abbrev({})"),
    **dict.fromkeys(("timestamp", "timestamptz"), ("timestamp", "{}")),
    "numeric": ("decimal", "{}"),
    "money": ("decimal", "CAST({} AS NUMERIC)"),
    "float8": ("double", "{}"),
    # Otherwise its sums would keep only six digits, and 0.1 would not equal 0.1.
    "float4": ("double", f"CAST({_AS_TEXT} AS DOUBLE PRECISION)"),
    "interval": ("double", "date_part('epoch', {})"),
    "bool": ("boolean", "{}"),
    "date": ("date", "{}"),
    "time": ("time", "{}"),
}
_UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_TABLES = """
    SELECT c.oid, n.nspname, c.relname, obj_description(c.oid, 'pg_class'), c.relkind IN ('v', 'f'),
        CASE WHEN c.relkind IN ('r', 'm') THEN pg_relation_size(c.oid) / current_setting('block_size')::int ELSE 0 END
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY 2, 3"""
_COLUMNS = """
    WITH RECURSIVE bases(type, base) AS (
        SELECT oid, typbasetype FROM pg_type WHERE typtype = 'd'
        UNION ALL SELECT type, typbasetype FROM bases JOIN pg_type ON oid = base AND typtype = 'd')
    SELECT attrelid, attname, CASE WHEN b.typtype = 'e' THEN 'enum' ELSE b.typname::text END, attnotnull,
        coalesce(collisdeterministic, true) AND attcollation IN (0, 100), col_description(attrelid, attnum),
        ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = b.oid ORDER BY enumsortorder)
    FROM pg_attribute LEFT JOIN bases ON type = atttypid
        JOIN pg_type b ON b.oid = coalesce(base, atttypid) AND b.typtype <> 'd'
        LEFT JOIN pg_collation k ON k.oid = attcollation
    WHERE attrelid IN ({}) AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')
    ORDER BY attrelid, attnum"""
_NAMES = """ARRAY(SELECT attname::text FROM unnest({1}) WITH ORDINALITY k(number, place)
    LEFT JOIN pg_attribute ON attrelid = {0} AND attnum = number ORDER BY place)"""
# A key does not hold across the tables that inherit from its own.
_INDEXES = f"""
    SELECT indrelid, {_NAMES.format("indrelid", "indkey[0:indnkeyatts - 1]")},
        indisprimary AND holds, indisunique AND holds, amname = 'btree'
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam,
        LATERAL (SELECT c.relkind = 'I' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = indrelid)) k(holds)
    WHERE indrelid IN ({{}}) AND indisvalid AND indpred IS NULL"""
_FOREIGN_KEYS = f"""
    SELECT conrelid, {_NAMES.format("conrelid", "conkey")}, confrelid, {_NAMES.format("confrelid", "confkey")}
    FROM pg_constraint WHERE contype = 'f' AND conrelid IN ({{}}) ORDER BY conname"""
_PARTITIONS = """
    SELECT oid, pg_relation_size(oid) / current_setting('block_size')::int
    FROM pg_partition_tree({}) JOIN pg_class ON oid = relid WHERE isleaf AND pg_relation_size(oid) > 0
    ORDER BY pg_get_expr(relpartbound, oid) COLLATE "C", oid"""


class _Date(DateLoader):
    def load(self, data: Any) -> date:
        return {b"infinity": date.max, b"-infinity": date.min}.get(bytes(data)) or super().load(data)


class _Timestamp(TimestampLoader):
    """Also for timestamps with a time zone, which the session gives in UTC."""

    def load(self, data: Any) -> datetime:
        text = bytes(data).removesuffix(b"+00")
        return {b"infinity": datetime.max, b"-infinity": datetime.min}.get(text) or super().load(text)


class PostgreSQL(Driver):
    dialect = Dialect("postgresql")

    def __init__(self, address: Address) -> None:
        login = {"host": address.host, "port": address.port, "user": address.user, "password": address.password}
        login |= {"dbname": "/".join(address.path), "connect_timeout": CONNECT_TIMEOUT_S, "application_name": "tieout"}
        given: dict[str, Any] = {name: value for name, value in (login | address.settings).items() if value}
        given |= {"autocommit": True, "prepare_threshold": None, "client_encoding": "utf8"}
        self._connection = psycopg.connect(**given)
        for name, loader in (("date", _Date), ("timestamp", _Timestamp), ("timestamptz", _Timestamp)):
            self._connection.adapters.register_loader(name, loader)

    def rows(self, sql: str, timeout_s: float) -> Generator[Row, None, None]:
        # Settings are local to the transaction, so that they hold behind a connection pooler.
        # While PostgreSQL compiles a plan it cannot be cancelled, which can last minutes.
        self._connection.execute(
            f"""BEGIN READ ONLY; SET LOCAL statement_timeout = {min(int(1000 * timeout_s) + 1, 2**31 - 1)};
            SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 3;
            SET LOCAL jit = off"""
        )
        # Not a server-side cursor, which would rule out a parallel plan.
        yield from self._connection.cursor().stream(sql, size=1000 if psycopg.capabilities.has_stream_chunked() else 1)
        self._connection.execute("ROLLBACK")

    def cancel(self) -> None:
        self._connection.cancel_safe(timeout=CONNECT_TIMEOUT_S)

    def close(self) -> None:
        self._connection.close()

    @staticmethod
    def explain(error: Exception) -> tuple[Fault, str] | None:
        if not isinstance(error, psycopg.Error):
            return None
        state, words = error.sqlstate or "", error.diag.message_primary or str(error)
        if state.startswith(("08", "57P")) or (not state and isinstance(error, psycopg.OperationalError)):
            return "connection", words.rpartition(" failed: ")[2].partition("\n")[0].removeprefix("FATAL:")
        faults: dict[str, Fault] = {"57014": "deadline", "42P01": "structure", "42703": "structure"}
        return faults.get(state, "query"), words

    @staticmethod
    def tables(fetch: Fetch, dialect: Dialect, address: Address, options: SourceOptions) -> list[Listed]:
        found = {
            oid: Listed((schema, name), comment, is_view, pages=pages or 0)
            for oid, schema, name, comment, is_view, pages in fetch(_TABLES)
            if options.wants((schema, name))
        }
        oids = ", ".join(map(str, found)) or "0"
        for oid, name, native, required, usual_collation, comment, labels in fetch(_COLUMNS.format(oids)):
            type_, read = _TYPES.get(native, ("other", _AS_TEXT))
            read = read if usual_collation else f'({read} COLLATE "default")'
            bare = ("uuid", _UUID) if native == "uuid" else ("", "")
            unit = "seconds" if native == "interval" else None
            found[oid].columns.append(NativeColumn(name, type_, read, *bare, required, unit=unit))
            found[oid].comments[name], found[oid].labels[name] = comment, labels
        for oid, columns, primary, unique, ordered in fetch(_INDEXES.format(oids)):
            found[oid].add_index(columns, primary=primary, unique=unique, ordered=ordered)
        for oid, columns, target, to_columns in fetch(_FOREIGN_KEYS.format(oids)):
            if target in found:
                found[oid].foreign_keys.append((tuple(columns), found[target].path, tuple(to_columns)))
        return list(found.values())

    @staticmethod
    def settled(column: NativeColumn, cells: Sequence[Any]) -> NativeColumn:
        """NaN is a missing value, as it is in a file."""
        if all(cell == cell for cell in cells):
            return column
        return replace(column, read=f"nullif({column.read}, 'NaN')", required=False)

    @staticmethod
    def spread_sample(fetch: Fetch, dialect: Dialect, table: Listed, cells: str, rows: int) -> list[Row] | None:
        name = dialect.identifier(*table.path)
        # The planner has an estimate for anything: a view, a partitioned table, or one that was never analysed.
        table.rows = int(fetch(f"EXPLAIN (FORMAT JSON) SELECT FROM {name}")[0][0][0]["Plan"]["Plan Rows"])
        if table.is_view or table.rows <= 2 * rows:
            return None
        share = f"TABLESAMPLE SYSTEM ({100 * rows / table.rows:.12f}) REPEATABLE (1)"
        edges = _edge_pages(fetch, dialect, table)
        parts = (*(f"WHERE {each}" for each in edges), f"{share} WHERE NOT ({' OR '.join(edges) or 'FALSE'})")
        return fetch(" UNION ALL ".join(f"(SELECT {cells} FROM {name} {part} LIMIT {3 * rows})" for part in parts))


def _edge_pages(fetch: Fetch, dialect: Dialect, table: Listed) -> list[str]:
    """Conditions for the first and last pages, which usually hold the oldest and newest dates."""
    name = dialect.text(dialect.identifier(*table.path))
    # Older servers scan for a range of pages, and a grant of some columns does not let pages be named.
    [(possible,)] = fetch(
        f"SELECT current_setting('server_version_num')::int >= 140000 AND has_table_privilege({name}, 'SELECT')"
    )
    if not possible:
        return []
    if table.pages:
        return ["ctid < '(1,0)'", f"ctid >= '({max(1, table.pages - 2)},0)'"]
    leaves = fetch(_PARTITIONS.format(name))
    pages = {(oid, page) for oid, count in leaves[:2] + leaves[-2:] for page in (0, max(0, count - 2), count - 1)}
    return [f"(tableoid = {oid} AND ctid >= '({at},0)' AND ctid < '({at + 1},0)')" for oid, at in sorted(pages)]
