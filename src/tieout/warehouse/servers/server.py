"""Run a server's own SQL on pooled connections, with a deadline that holds even when the network hangs."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from tieout.errors import ConfigError, QueryError, QueryStopped
from tieout.warehouse.catalog import BeyondSource, SourceChanged, SourceError, Unreachable
from tieout.warehouse.deadline import Deadline
from tieout.warehouse.servers.address import Address
from tieout.warehouse.servers.driver import Driver, Row
from tieout.warehouse.translation.values import Dialect

MAX_CONNECTIONS = 8
MAX_BATCH_MB = 64
_DRIVERS = {"postgresql": "PostgreSQL", "mysql": "MySQL", "trino": "Trino"}
_POLL_S = 0.02
_CANCEL_WAIT_S = 2
T = TypeVar("T")


class Server:
    """Thread-safe. Connects when it is first used."""

    def __init__(self, name: str, address: Address) -> None:
        self.name, self.address = name, address
        self._idle: list[Driver] = []
        self._slots = threading.BoundedSemaphore(MAX_CONNECTIONS)
        self._closed = False
        self.dialect: Dialect | None = None
        """Known once there has been a connection."""

    @property
    def driver(self) -> type[Driver]:
        engine = self.address.engine
        try:
            driver: type[Driver] = getattr(import_module(f"{__package__}.{engine}"), _DRIVERS[engine])
        except ImportError:
            raise ConfigError(
                f'The source "{self.name}" needs the driver for {_DRIVERS[engine]}. '
                f'In tieout\'s folder, run: pip install ".[{engine}]"'
            ) from None
        return driver

    def fetch(self, sql: str, timeout_s: float, cancel: threading.Event | None = None) -> list[Row]:
        with closing(self.batches(sql, None, timeout_s, timeout_s, cancel)) as batches:
            return next(batches)[0]

    def batches(
        self, sql: str, size: int | None, timeout_s: float, whole_s: float, cancel: threading.Event | None
    ) -> Generator[tuple[list[Row], bool], None, None]:
        """Rows, and whether more follow. Each batch has `timeout_s`; the server itself stops after `whole_s`."""
        driver = self.driver
        run, deadline = _Run(sql, whole_s), Deadline.after(timeout_s, cancel)
        while not self._slots.acquire(timeout=_POLL_S):
            deadline.check()
        try:
            deadline.check()
            rows = self._await(run, deadline, lambda: self._begin(driver, run, size))
            while size is not None and len(rows) > size:
                yield rows[:size], True
                rows = rows[size:] + self._await(run, Deadline.after(timeout_s, cancel), lambda: run.take(size))
            yield rows, False
        finally:
            if run.succeeded and run.connection:
                self._idle.append(run.connection)
            else:
                run.abandon()
            self._slots.release()
            if self._closed:
                self.close()

    def close(self) -> None:
        self._closed = True
        while self._idle:
            with suppress(Exception):
                self._idle.pop().close()

    def _begin(self, driver: type[Driver], run: "_Run", size: int | None) -> list[Row]:
        # Reading on past the one row more that a limit allows lets the query end, and its connection be used again.
        wanted = None if size is None else size + 2
        while True:
            try:
                idle = self._idle.pop()
            except IndexError:
                break
            try:
                return run.start(idle, wanted)
            except Exception as error:
                # The server may have restarted, or closed a connection that it thought idle for too long.
                if (driver.explain(error) or ("",))[0] != "connection" or run.abandoned:
                    raise
                run.discard()
        connection = driver(self.address)
        self.dialect = connection.dialect
        return run.start(connection, wanted)

    def _await(self, run: "_Run", deadline: Deadline, work: Callable[[], T]) -> T:
        run.busy = future = _in_thread(work)
        while not wait([future], _POLL_S).done:
            deadline.check()
            if self._closed:
                raise QueryStopped("The query was stopped because the workspace was closed.")
        try:
            return future.result()
        except Exception as error:
            if (explained := self.driver.explain(error)) is None:
                raise
        fault, words = explained[0], " ".join(explained[1].split())[:400].rstrip(".")
        if fault == "connection" or run.connection is None:
            raise Unreachable(
                f'The connection to the source "{self.name}" at {self.address.place} failed: '
                f"{self.address.scrubbed(words)}. Check that the server is running, and the url and password."
            )
        if fault == "deadline":
            deadline.check()
            raise QueryStopped(f'The source "{self.name}" stopped the query: {words}.')
        if fault == "structure":
            raise SourceChanged(
                f'The source "{self.name}" has changed: {words}. Ask again, and it will be read afresh.'
            )
        if fault == "unsupported":
            raise BeyondSource(f'The source "{self.name}" cannot run a query of this shape: {words}.')
        raise SourceError(f'The source "{self.name}" could not run the query: {words}.')


class _Run:
    """One query on one connection. Helper threads do the waiting, one at a time."""

    def __init__(self, sql: str, timeout_s: float) -> None:
        self._sql, self._timeout_s = sql, timeout_s
        self._rows: Generator[Row, None, None] | None = None
        self.connection: Driver | None = None
        self.busy: Future[Any] | None = None
        self.abandoned = self.succeeded = False

    def start(self, connection: Driver, wanted: int | None) -> list[Row]:
        self.connection = connection
        self._rows = connection.rows(self._sql, self._timeout_s)
        return [] if self.abandoned else self.take(wanted)

    def take(self, wanted: int | None) -> list[Row]:
        assert self._rows is not None
        rows, chars = [], 0
        for row in islice(self._rows, wanted):
            rows.append(row)
            chars += sum([len(cell) for cell in row if type(cell) is str])
            if chars > MAX_BATCH_MB * 2**20:
                raise QueryError(f"The result is larger than {MAX_BATCH_MB} MB. Ask for fewer or shorter values.")
        self.succeeded = wanted is None or len(rows) < wanted
        return rows

    def discard(self) -> None:
        rows, connection, self._rows, self.connection = self._rows, self.connection, None, None
        for each in (rows, connection):
            with suppress(Exception):
                if each:
                    each.close()

    def abandon(self) -> None:
        """Stop whatever is left of the query on the server, and close its connection once it is free."""
        self.abandoned = True
        if self.connection:
            wait([_in_thread(self.connection.cancel)], _CANCEL_WAIT_S)
        if self.busy and not self.busy.done():
            self.busy.add_done_callback(lambda _: self.discard())
        elif self.connection:
            wait([_in_thread(self.discard)], _CANCEL_WAIT_S)


def _in_thread(work: Callable[[], T]) -> Future[T]:
    """Not an executor's thread, which would keep the process from ending while a server hangs."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="tieout-server", daemon=True).start()
    return future
