"""MySQL and MariaDB, through PyMySQL."""

import ssl
from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import pymysql
from pymysql.cursors import SSCursor

from tieout.errors import ConfigError
from tieout.warehouse.quoting import enum_labels
from tieout.warehouse.servers.address import Address
from tieout.warehouse.servers.driver import CONNECT_TIMEOUT_S, Driver, Fault, Fetch, Listed, Row
from tieout.warehouse.servers.options import SourceOptions
from tieout.warehouse.translation.values import DAYS, Dialect, NativeColumn, Type

_SETTINGS = ("ssl", "ssl_ca", "ssl_cert", "ssl_key", "ssl_key_password", "unix_socket", "charset")
_EXACT_COLLATION = {"mariadb": "utf8mb4_nopad_bin", "mysql": "utf8mb4_0900_bin"}
_TYPES: dict[str, tuple[Type, str]] = {
    **dict.fromkeys(("tinyint", "smallint", "mediumint", "int", "bigint"), ("integer", "{}")),
    **dict.fromkeys(("year", "bit"), ("integer", "({} + 0)")),
    **dict.fromkeys(("datetime", "timestamp"), ("timestamp", "{}")),
    "decimal": ("decimal", "{}"),
    "double": ("double", "{}"),
    # As it was written, if six digits say it: otherwise 19.99 would be 19.9899997711.
    "float": ("double", "IF(CAST(CONCAT({0}) AS FLOAT) = {0}, CAST(CONCAT({0}) AS DOUBLE), CAST({0} AS DOUBLE))"),
    "date": ("date", "{}"),
    "time": ("time", "{}"),
}
_TEXTS = ("char", "varchar", "tinytext", "text", "mediumtext", "longtext")
_SYSTEM = "'information_schema', 'mysql', 'performance_schema', 'sys'"
_FAULTS: dict[int, Fault] = {
    **dict.fromkeys((0, 1040, 1044, 1045, 1049, 1053, 1130, 1698, 1927, 4031), "connection"),
    **dict.fromkeys((1317, 1969, 3024), "deadline"),
    1235: "unsupported",
    **dict.fromkeys((1054, 1146), "structure"),
}
# MySQL only warns when it cuts a value short, or turns what it cannot read into 0 or NULL.
_MEANS_WRONG = {1260, 1264, 1292, 1301, 1366, 1411, 1441, 1916, 1917, 1918, 1931, 4202}
_SLICES = 20


class MySQL(Driver):
    def __init__(self, address: Address) -> None:
        if unknown := sorted(address.settings.keys() - set(_SETTINGS)):
            raise ConfigError(f'A MySQL url cannot set "{unknown[0]}". It can set {", ".join(_SETTINGS[:-1])}.')
        self._address = address
        self._connection = self._connect()
        self._connection._read_timeout = None  # It bounds the greeting. Queries have a deadline of their own.
        self.dialect = Dialect("mariadb" if "MariaDB" in self._connection.get_server_info() else "mysql")
        self._execute(
            f"""SET NAMES utf8mb4 COLLATE {_EXACT_COLLATION[self.dialect.name]}, sql_mode = 'NO_UNSIGNED_SUBTRACTION',
            time_zone = '+00:00', lc_time_names = 'en_US', group_concat_max_len = 1073741824, max_sort_length = 8192,
            sort_buffer_size = 4194304, sql_select_limit = 18446744073709551615"""
            # Without hash joins, MariaDB compares every row with every other wherever it has no index.
            + ", join_cache_level = 4" * (self.dialect.name == "mariadb")
        )

    def _connect(self) -> Any:
        address = self._address
        login: dict[str, Any] = {"host": address.host, "port": address.port, "user": address.user or None}
        login |= {"password": address.password.encode(), "database": "/".join(address.path) or None, **address.settings}
        if login.pop("ssl", "").lower() == "true" or "ssl_ca" in login:
            login["ssl"] = checks = ssl.create_default_context(cafile=login.pop("ssl_ca", None))
            checks.verify_flags &= ~ssl.VERIFY_X509_STRICT  # The certificates that MySQL makes for itself fail it.
            key = login.pop("ssl_key", None), login.pop("ssl_key_password", "")
            if "ssl_cert" in login:
                checks.load_cert_chain(login.pop("ssl_cert"), *key)
        login |= {"connect_timeout": CONNECT_TIMEOUT_S, "read_timeout": CONNECT_TIMEOUT_S}
        login |= {"charset": "utf8mb4", "autocommit": True}
        return pymysql.connect(**login)

    def _execute(self, sql: str) -> None:
        self._connection.cursor().execute(sql)

    def rows(self, sql: str, timeout_s: float) -> Generator[Row, None, None]:
        if self.dialect.name == "mariadb":
            self._execute(f"SET max_statement_time = {timeout_s:f}")
        else:
            self._execute(f"SET max_execution_time = {int(1000 * timeout_s) + 1}")
        self._execute("START TRANSACTION READ ONLY")
        cursor = self._connection.cursor(SSCursor)
        try:
            cursor.execute(sql)
            yield from iter(cursor.fetchone, None)
        except BaseException:
            if result := self._connection._result:  # Or PyMySQL would read to the end of it when it is collected.
                result.unbuffered_active = False
            raise
        for _, code, words in self._connection.show_warnings() if cursor.warning_count else ():
            if code in _MEANS_WRONG:
                raise pymysql.DataError(code, words)
        self._execute("ROLLBACK")

    def cancel(self) -> None:
        with self._connect() as other:
            other.cursor().execute(f"KILL QUERY {int(self._connection.thread_id())}")

    def close(self) -> None:
        self._connection.close()

    @staticmethod
    def explain(error: Exception) -> tuple[Fault, str] | None:
        if not isinstance(error, pymysql.MySQLError | OSError):
            return None
        code, words = error.args if isinstance(error, pymysql.MySQLError) and len(error.args) == 2 else (0, str(error))
        return "connection" if 2000 <= code < 3000 else _FAULTS.get(code, "query"), words or "the connection is closed"

    @staticmethod
    def tables(fetch: Fetch, dialect: Dialect, address: Address, options: SourceOptions) -> list[Listed]:
        schemas = (
            f"= {dialect.text(address.path[0])}"
            if address.path and not options.names_schemas
            else f"NOT IN ({_SYSTEM})"
        )

        def about(view: str, columns: str, order: str) -> list[tuple[Listed, Row]]:
            sql = f"SELECT table_schema, table_name, {columns} FROM information_schema.{view}"
            sql += f" WHERE table_schema {schemas} ORDER BY 1, 2, {order}"
            rows = (((row[0], row[1]), row[2:]) for row in fetch(sql))
            return [(found.setdefault(path, Listed(path)), rest) for path, rest in rows if options.wants(path)]

        found: dict[tuple[str, ...], Listed] = {}
        listed = about("tables", "table_type, table_comment, table_rows", "3")
        for table, (type_, comment, rows) in listed:
            table.is_view, table.rows = type_ == "VIEW", rows
            table.comment = None if table.is_view else comment
        described = "column_name, data_type, column_type, collation_name, is_nullable, column_comment, privileges"
        for table, (name, *native, comment, granted) in about("columns", described, "ordinal_position"):
            if "select" in granted:
                table.columns.append(_column(dialect, name, *native))
                table.comments[name], table.labels[name] = comment, enum_labels(native[1])
        parts = about("statistics", "index_name, non_unique, index_type, column_name", "3, seq_in_index")
        for (table, (name, repeats, type_)), group in groupby(parts, lambda each: (each[0], each[1][:3])):
            columns = (rest[3] for _, rest in group)
            table.add_index(columns, primary=name == "PRIMARY", unique=not int(repeats), ordered=type_ == "BTREE")
        described = (
            "constraint_name, referenced_table_schema, referenced_table_name, column_name, referenced_column_name"
        )
        parts = [each for each in about("key_column_usage", described, "3, ordinal_position") if each[1][2]]
        for (table, (_, *target)), group in groupby(parts, lambda each: (each[0], each[1][:3])):
            own, other = zip(*(rest[3:] for _, rest in group), strict=True)
            table.foreign_keys.append((own, tuple(target), other))
        return [table for table, (type_, *_) in listed if type_ != "SEQUENCE"]

    @staticmethod
    def settled(column: NativeColumn, cells: Sequence[Any]) -> NativeColumn:
        """A boolean can hold other numbers, and a date can be 0000-00-00 or 2024-00-00."""
        if column.type == "boolean":
            return replace(column, read="({} <> 0)") if set(cells) <= {0, 1, None} else replace(column, type="integer")
        if column.type in DAYS and any(isinstance(cell, str) for cell in cells):
            return replace(column, read="IF(MONTH({0}) * DAY({0}) = 0, NULL, {0})", required=False)
        return column

    @staticmethod
    def spread_sample(fetch: Fetch, dialect: Dialect, table: Listed, cells: str, rows: int) -> list[Row] | None:
        """MySQL cannot sample, but it can start reading anywhere in a whole-number key."""
        numbered = any((each.name,) == table.primary_key[:1] and each.type == "integer" for each in table.columns)
        if not numbered or (table.rows or 0) <= 2 * rows:
            return None
        name, key = dialect.identifier(*table.path), dialect.identifier(table.primary_key[0])
        [(low, high)] = fetch(f"SELECT min({key}), max({key}) FROM {name}")
        if low is None:
            return None
        edges = [low + (high + 1 - low) * at // _SLICES for at in range(_SLICES + 1)]
        slices = (
            f"(SELECT {cells} FROM {name} WHERE {key} >= {start} AND {key} < {end} "
            f"ORDER BY {name}.{key}{' DESC' * (end > high)} LIMIT {rows // _SLICES})"
            for start, end in pairwise(edges)
        )
        return fetch(" UNION ALL ".join(slices))


def _column(
    dialect: Dialect, name: str, native: str, spelled: str, collation: str | None, nullable: str
) -> NativeColumn:
    exactly = f"USING utf8mb4) COLLATE {_EXACT_COLLATION[dialect.name]})"
    as_text, required = f"(CONVERT({{}} {exactly}", nullable == "NO"
    if native in _TEXTS and collation:
        literals = "(?s).*" if collation.startswith("utf8mb4") else "[ -z]*"
        return NativeColumn(name, "text", as_text, collation, literals, required)
    if native in ("enum", "set", "uuid", "inet4", "inet6"):
        return NativeColumn(name, "text", as_text, required=required)
    if spelled in ("tinyint(1)", "bit(1)"):
        return NativeColumn(name, "boolean", "({} + 0)", required=required)
    type_, read = _TYPES.get(native, ("other", as_text if native == "json" else f"(CONVERT(HEX({{}}) {exactly}"))
    return NativeColumn(name, type_, read, required=required)
