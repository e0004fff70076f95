"""Trino, through its own client."""

import re
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import requests
from trino import client, constants, exceptions
from trino.auth import BasicAuthentication

from tieout.errors import ConfigError, QueryError
from tieout.warehouse.servers.address import Address
from tieout.warehouse.servers.driver import CONNECT_TIMEOUT_S, Driver, Fault, Fetch, Listed, Row, Statistics
from tieout.warehouse.servers.options import SourceOptions
from tieout.warehouse.translation.values import Dialect, NativeColumn, Type

_AS_TEXT = "CAST({} AS VARCHAR)"
_TYPES: dict[str, tuple[Type, str]] = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint"), ("integer", "{}")),
    **dict.fromkeys(("uuid", "ipaddress"), ("text", _AS_TEXT)),
    **dict.fromkeys(("array", "map", "row", "json"), ("other", "json_format(CAST({} AS JSON))")),
    "varchar": ("text", "{}"),
    "char": ("text", f"rtrim({_AS_TEXT})"),
    "decimal": ("decimal", "{}"),
    "double": ("double", "{}"),
    "real": ("double", f"CAST({_AS_TEXT} AS DOUBLE)"),
    "boolean": ("boolean", "{}"),
    "date": ("date", "{}"),
    "time": ("time", "{}"),
    "timestamp": ("timestamp", "{}"),
    "timestamp with time zone": ("timestamp", "CAST({} AT TIME ZONE 'UTC' AS TIMESTAMP(6))"),
    "interval day to second": ("double", "(to_milliseconds({}) / 1e3)"),
    "varbinary": ("other", "to_hex({})"),
}
_FAULTS: dict[str, Fault] = {
    "NOT_SUPPORTED": "unsupported",
    **dict.fromkeys(("EXCEEDED_TIME_LIMIT", "USER_CANCELED"), "deadline"),
    **dict.fromkeys(("TABLE_NOT_FOUND", "COLUMN_NOT_FOUND", "SCHEMA_NOT_FOUND"), "structure"),
    **dict.fromkeys(("SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "UNKNOWN_TRANSACTION"), "connection"),
}
# These connectors generate the same tables in every schema, at sizes up to 100 TB.
_SCALED_CATALOGS = "SELECT catalog_name FROM system.metadata.catalogs WHERE connector_name IN ('tpch', 'tpcds')"
_SMALLEST = "The url names no schema, so this is the smallest, tiny."
_PLAINLY = {
    "wrong version number": "it does not speak HTTPS, which a password or ssl=true asks for",
    "BadStatusLine": "it does not speak plain HTTP. For HTTPS, add ?ssl=true",
    "error 401": "the user or password was refused",
}


class Trino(Driver):
    dialect = Dialect("trino")
    sample_timeout_s = 30.0

    def __init__(self, address: Address) -> None:
        if unknown := sorted(address.settings.keys() - {"ssl", "ssl_ca"}):
            raise ConfigError(f'A Trino url cannot set "{unknown[0]}". It can set ssl and ssl_ca.')
        if max(map(ord, address.user + address.password), default=0) > 255:
            raise ConfigError("Trino takes only Latin-1 characters in a user or password.")
        self._address = address
        self._http = requests.Session()
        if authority := address.settings.get("ssl_ca"):  # A session's own setting would yield to REQUESTS_CA_BUNDLE.
            self._http.request = partial(self._http.request, verify=authority)  # type: ignore[method-assign]
        self._query: Any = None
        self._cancelled = threading.Event()

    def _request(self, timeout_s: float) -> Any:
        address = self._address
        session = client.ClientSession(
            user=address.user or "tieout",
            source="tieout",
            properties={"query_max_run_time": f"{int(1000 * timeout_s) + 1}ms"},
            transaction_id="NONE",
            timezone="UTC",
        )
        # A password is never sent unencrypted.
        secure = address.password or address.port == 443 or "ssl_ca" in address.settings
        return client.TrinoRequest(
            f"[{address.host}]" if ":" in address.host else address.host,
            address.port,
            session,
            self._http,
            "https" if secure or address.settings.get("ssl", "").lower() == "true" else "http",
            BasicAuthentication(address.user, address.password) if address.password else None,
            max_attempts=1,
            request_timeout=CONNECT_TIMEOUT_S,
        )

    def rows(self, sql: str, timeout_s: float) -> Generator[Row, None, None]:
        request = self._request(timeout_s + 1)
        # The client's own transactions are not read-only.
        response = request.post("START TRANSACTION READ ONLY")
        while True:
            status = request.process(response)
            request.transaction_id = response.headers.get(constants.HEADER_STARTED_TRANSACTION, request.transaction_id)
            if status.next_uri is None:
                break
            response = request.get(status.next_uri)
        self._query = client.TrinoQuery(request, sql, stats_callback=self._polled)
        try:
            yield from self._query.execute()
        finally:
            # Ending the transaction also ends a query that is still running in it.
            with suppress(Exception):
                list(client.TrinoQuery(request, "ROLLBACK").execute())

    def _polled(self, stats: object) -> None:
        if self._cancelled.is_set():  # It may have come before the server had named the query.
            self.cancel()

    def cancel(self) -> None:
        self._cancelled.set()
        if self._query and not self._query.cancelled:
            self._query.cancel()

    def close(self) -> None:
        self._http.close()

    @staticmethod
    def explain(error: Exception) -> tuple[Fault, str] | None:
        if isinstance(error, exceptions.TrinoQueryError):
            return _FAULTS.get(error.error_name or "", "query"), re.sub(r"^line \d+:\d+: ", "", error.message)
        if isinstance(error, exceptions.Error | exceptions.HttpError | OSError):
            found = re.search(r"\[Errno -?\d+\] ([\w ]+)|\[SSL: \w+\] ([^(]+)|(timed out)", str(error))
            words = found[found.lastindex or 0] if found else str(error)
            return "connection", next((plain for sign, plain in _PLAINLY.items() if sign in words), words)
        return None

    @staticmethod
    def tables(fetch: Fetch, dialect: Dialect, address: Address, options: SourceOptions) -> list[Listed]:
        path = [part.lower() for part in address.path[: 1 if options.names_schemas else 2]]

        scaled = [] if len(path) > 1 or options.names_schemas else [name for (name,) in fetch(_SCALED_CATALOGS)]

        def within(catalog: str, schema: str) -> str:
            named = (f"{column} = {dialect.text(part)}" for column, part in zip((catalog, schema), path, strict=False))
            smallest = (f"({catalog} <> {dialect.text(name)} OR {schema} = 'tiny')" for name in scaled)
            shown = (f"{catalog} NOT IN ('system', 'jmx')", f"{schema} <> 'information_schema'")
            return " AND ".join([*shown, *named, *smallest])

        found: dict[tuple[str, ...], Listed] = {}
        for *at, name, native, nullable, comment in fetch(
            "SELECT table_cat, table_schem, table_name, column_name, type_name, is_nullable, remarks "
            f"FROM system.jdbc.columns WHERE {within('table_cat', 'table_schem')} ORDER BY 1, 2, 3, ordinal_position"
        ):
            known = _TYPES.get(re.sub(r"\(.*\)", "", native))
            if known and options.wants(tuple(at)):
                table = found.setdefault(tuple(at), Listed(tuple(at), notes=(_SMALLEST,) * (at[0] in scaled)))
                unit = "seconds" if native.startswith("interval") else None
                table.columns.append(NativeColumn(name, *known, required=nullable == "NO", unit=unit))
                table.comments[name] = comment
        for *at, comment in fetch(
            "SELECT catalog_name, schema_name, table_name, comment FROM system.metadata.table_comments "
            f"WHERE {within('catalog_name', 'schema_name')} AND comment IS NOT NULL"
        ):
            found.get(tuple(at), Listed(())).comment = comment
        return list(found.values())

    @staticmethod
    def settled(column: NativeColumn, cells: Sequence[Any]) -> NativeColumn:
        """NaN is a missing value, as it is in a file."""
        if all(cell == cell for cell in cells):
            return column
        return replace(
            column, read=f"IF(is_nan({column.read}), NULL, {column.read})".replace("{}", "{0}"), required=False
        )

    @staticmethod
    def spread_sample(fetch: Fetch, dialect: Dialect, table: Listed, cells: str, rows: int) -> list[Row] | None:
        """TABLESAMPLE reads everything on many connectors, so statistics make up for having only the first rows."""
        with suppress(QueryError):
            for name, _, distinct, _, total, low, high in fetch(f"SHOW STATS FOR {dialect.identifier(*table.path)}"):
                if name is None:
                    table.rows = None if total is None else int(total)
                else:
                    table.statistics[name] = Statistics(distinct and int(distinct), low, high)
        return None
