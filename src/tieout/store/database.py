"""Open the store's database, creating or upgrading it as needed."""

import sqlite3
import threading
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Dialect, Engine, column, create_engine, event, inspect, make_url, select, table
from sqlalchemy.exc import ArgumentError
from sqlalchemy.pool import ConnectionPoolEntry

from tieout.errors import ConfigError
from tieout.store.schema import FORMAT, FORMAT_TABLE

BUSY_TIMEOUT_S = 30

# Alembic keeps the running migration in module globals.
_migrating = threading.Lock()


def connect(folder: Path, state_url: str | None) -> Engine:
    """No connection is made yet."""
    try:
        url = make_url(state_url) if state_url else URL.create("sqlite", database=str(folder / "state.db"))
        if url.get_backend_name() != "sqlite":
            return create_engine(url, pool_pre_ping=True)
    except (ArgumentError, ValueError):
        raise ConfigError("TIEOUT_STATE_URL is not a SQLAlchemy URL, such as postgresql://user@host/name.") from None
    except ImportError as error:
        raise ConfigError(f"TIEOUT_STATE_URL needs the driver {error.name}, which is not installed.") from None
    if url.database in (None, "", ":memory:"):
        raise ConfigError("TIEOUT_STATE_URL must name a file, such as sqlite:///state.db.")
    engine = create_engine(url, connect_args={"timeout": BUSY_TIMEOUT_S, "isolation_level": "IMMEDIATE"})
    event.listen(engine, "do_connect", _open_sqlite)
    event.listen(engine, "checkin", _release_exclusive)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def bring_up_to_date(engine: Engine, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with engine.connect() as connection:
        if _format(connection) == FORMAT:
            return

    from filelock import FileLock

    from tieout.store.migrations import upgrade

    with _migrating, FileLock(folder / "state.lock"), engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # The driver would commit each CREATE by itself, and a crash would leave half a format.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        upgrade(connection, _format(connection))


def _open_sqlite(dialect: Dialect, entry: ConnectionPoolEntry, arguments: list[Any], options: dict[str, Any]) -> Any:
    """Even a reader needs room for the log's shared index, unless it has the database to itself for the moment."""
    connection = dialect.connect(*arguments, **options)
    try:
        connection.cursor().execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        connection.close()
        if not error.sqlite_errorname.startswith("SQLITE_IOERR_SHM"):
            raise
        connection = dialect.connect(*arguments, **options)
        connection.cursor().execute("PRAGMA locking_mode = EXCLUSIVE")
        entry.info["exclusive"] = True
    return connection


def _release_exclusive(_: object, entry: ConnectionPoolEntry) -> None:
    if entry.info.pop("exclusive", False):
        entry.invalidate()


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table(FORMAT_TABLE):
        return None
    return connection.scalar(select(table(FORMAT_TABLE, column("version_num"))))
