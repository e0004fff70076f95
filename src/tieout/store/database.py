"""Open the store's database, creating or upgrading it as needed."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Dialect, Engine, column, create_engine, event, inspect, make_url, select, table
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.pool import ConnectionPoolEntry

from tieout.errors import ConfigError, TieoutError
from tieout.settings import Settings
from tieout.store.schema import FORMAT, FORMAT_TABLE

T = TypeVar("T")

BUSY_TIMEOUT_S = 30
_CONNECT_TIMEOUT_S = 10
_MIGRATION_LOCK = int.from_bytes(b"tieout")

# Alembic keeps the running migration in module globals.
_migrating = threading.Lock()


class StoreError(TieoutError):
    """The saved state could not be read or written."""


class NotFound(TieoutError):
    """There is no such thing, or it is someone else's."""


class Database:
    """Threads and processes can share one. A write is on disk by the time its method returns."""

    def __init__(self, root: Path, settings: Settings) -> None:
        folder = root.absolute() / ".tieout"
        self._engine = _connect(folder, settings.state_url)
        self._place = "TIEOUT_STATE_URL" if settings.state_url else str(folder / "state.db")
        # SQLite takes one writer at a time, and the others would poll for their turn with ever longer sleeps.
        self._writing = threading.Lock() if self._engine.name == "sqlite" else nullcontext()
        try:
            with self._explained():
                _bring_up_to_date(self._engine, folder)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as connection:
            yield connection

    def write(self, write: Callable[[Connection], T]) -> T:
        """Run the function in one transaction."""
        with self._explained(), self._writing:
            try:
                with self._engine.begin() as connection:
                    return write(connection)
            except IntegrityError:  # Another writer has just added the same key, which a second try will see.
                with self._engine.begin() as connection:
                    return write(connection)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, OSError) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error.strerror).partition("\n")[0]
            raise StoreError(f"The saved state in {self._place} cannot be used: {cause}.") from None
        except PoolTimeout:
            raise StoreError(f"The saved state in {self._place} is too busy. Try again.") from None


def in_utc(moment: datetime) -> datetime:
    """SQLite keeps no zone, and PostgreSQL answers in its own."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _connect(folder: Path, state_url: str | None) -> Engine:
    """No connection is made yet."""
    try:
        url = make_url(state_url) if state_url else URL.create("sqlite", database=str(folder / "state.db"))
        if url.drivername == "postgres":  # As hosting services write it.
            url = url.set(drivername="postgresql")
        if url.drivername in ("postgresql", "postgresql+psycopg") and "connect_timeout" not in url.query:
            url = url.update_query_dict({"connect_timeout": str(_CONNECT_TIMEOUT_S)})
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


def _bring_up_to_date(engine: Engine, folder: Path) -> None:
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
        elif engine.name == "postgresql":  # Replicas that start together share no folder to lock.
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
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
