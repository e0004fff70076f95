"""What a workspace remembers and cannot rebuild: threads, answers with their traces, and taught words."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, insert, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from tieout.access import Principal
from tieout.answer import Answer
from tieout.errors import TieoutError
from tieout.settings import Settings
from tieout.store.database import bring_up_to_date, connect
from tieout.store.schema import answers, threads, words

JSON = Any


class StoreError(TieoutError):
    """The saved state could not be read or written."""


class Store:
    """Threads and processes can share one. A write is on disk by the time its method returns."""

    def __init__(self, root: Path, settings: Settings) -> None:
        folder = root.absolute() / ".tieout"
        self._engine = connect(folder, settings.state_url)
        self._place = "TIEOUT_STATE_URL" if settings.state_url else str(folder / "state.db")
        try:
            with self._explained():
                bring_up_to_date(self._engine, folder)
        except BaseException:
            self.close()
            raise

    def record(self, principal: Principal, answer: Answer, events: Sequence[JSON], context: JSON) -> None:
        """Add an answer to its thread, starting the thread if this is its first."""
        now = datetime.now(UTC)
        row = {"id": answer.id, "thread_id": answer.thread_id, "created_at": now, "context": context}
        row |= {"answer": answer.model_dump(mode="json"), "events": list(events)}

        def write(connection: Connection) -> None:
            owner = connection.scalar(select(threads.c.owner).where(threads.c.id == answer.thread_id))
            if owner is None:
                connection.execute(
                    insert(threads), {"id": answer.thread_id, "owner": principal.name, "created_at": now}
                )
            elif owner != principal.name:
                raise StoreError(f'There is no thread "{answer.thread_id}".')
            connection.execute(insert(answers), row)

        self._write(write)

    def last_context(self, principal: Principal, thread_id: str) -> JSON | None:
        """What was recorded with the thread's newest answer, or None if the principal has no such thread."""
        theirs = (
            select(answers.c.context).join(threads).where(threads.c.id == thread_id, threads.c.owner == principal.name)
        )
        with self._explained(), self._engine.connect() as connection:
            return connection.scalar(theirs.order_by(answers.c.sequence.desc()).limit(1))

    def teach(self, principal: Principal, word: str, definition: JSON) -> None:
        """Define a word for the whole workspace, replacing any earlier definition."""
        row = {"word": word, "definition": definition, "taught_by": principal.name, "taught_at": datetime.now(UTC)}

        def write(connection: Connection) -> None:
            connection.execute(delete(words).where(words.c.word == word))
            connection.execute(insert(words), row)

        self._write(write)

    def forget(self, word: str) -> bool:
        """Whether the word had been taught."""
        with self._explained(), self._engine.begin() as connection:
            return connection.execute(delete(words).where(words.c.word == word)).rowcount > 0

    def taught(self) -> dict[str, JSON]:
        """Definitions by word, oldest first, since a later one may use an earlier one."""
        with self._explained(), self._engine.connect() as connection:
            rows = connection.execute(select(words.c.word, words.c.definition).order_by(words.c.taught_at))
            return {row.word: row.definition for row in rows}

    def close(self) -> None:
        self._engine.dispose()

    def _write(self, write: Callable[[Connection], None]) -> None:
        with self._explained():
            try:
                with self._engine.begin() as connection:
                    write(connection)
            except IntegrityError:  # Another writer has just added the same key, which a second try will see.
                with self._engine.begin() as connection:
                    write(connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, OSError) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error.strerror).partition("\n")[0]
            raise StoreError(f"The saved state in {self._place} cannot be used: {cause}.") from None
