"""What a workspace remembers and cannot rebuild: threads, answers and traces, taught words, keys and the audit log."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from tieout.access import Principal
from tieout.answer import Answer
from tieout.settings import Settings
from tieout.store.audit import AuditLog, audit_row
from tieout.store.database import Database, NotFound, StoreError
from tieout.store.keys import Keys
from tieout.store.schema import answers, words
from tieout.store.schema import audit as audit_table
from tieout.store.schema import threads as threads_table
from tieout.store.text import fold, storable
from tieout.store.threads import Threads, make_room_for

__all__ = ["NotFound", "Store", "StoreError"]

JSON = Any

_NEWEST_CONTEXT = (
    select(threads_table.c.pin, answers.c.context)
    .select_from(threads_table.outerjoin(answers))
    .where(threads_table.c.id == bindparam("id"), threads_table.c.owner == bindparam("owner"))
    .order_by(answers.c.sequence.desc())
    .limit(1)
)
_TAUGHT = select(words.c.word, words.c.definition).order_by(words.c.taught_at)


class Store(Database):
    def __init__(self, root: Path, settings: Settings) -> None:
        super().__init__(root, settings)
        self.threads, self.keys, self.audit = Threads(self), Keys(self), AuditLog(self)

    def record(
        self,
        principal: Principal,
        answer: Answer,
        events: Sequence[JSON],
        context: JSON,
        plan: JSON = None,
        *,
        scope: str = "",
        sql: Iterable[str] = (),
    ) -> None:
        """Add an answer to the audit log and to its thread, starting the thread if this is its first.

        `scope` names the limits that the principal was under, and `sql` is what ran besides the answer's tables.
        """
        now = datetime.now(UTC)
        row = {"id": answer.id, "thread_id": answer.thread_id, "created_at": now, "context": context, "plan": plan}
        row |= {"answer": answer.model_dump(mode="json"), "events": list(events)}
        row |= {"searched": fold(answer.question), "scope": scope}
        ran = [*sql, *(table.sql for table in answer.tables)]
        entry = audit_row(principal, "ask", answer.question, answer.status, ran) | {"answer_id": answer.id}

        def write(connection: Connection) -> None:
            if not make_room_for(connection, principal, answer, now):
                raise StoreError(f'There is no thread "{answer.thread_id}".')
            connection.execute(insert(answers), row)
            connection.execute(insert(audit_table), entry)

        self.write(write)

    def last_context(self, principal: Principal, thread_id: str) -> JSON | None:
        """What the thread's next question builds on: {} in a new thread, None if the principal has no such thread."""
        with self.reading() as connection:
            row = connection.execute(_NEWEST_CONTEXT, {"id": storable(thread_id), "owner": principal.name}).first()
        return None if row is None else row.pin["context"] if row.pin else row.context or {}

    def forget_users(self, names_starting: str, before: datetime) -> None:
        """Delete their threads that were last used before then, and their audit entries up to then."""
        self.threads.expire(names_starting, before)
        old = delete(audit_table).where(audit_table.c.name.startswith(names_starting), audit_table.c.at < before)
        self.write(lambda connection: connection.execute(old))

    def teach(self, principal: Principal, word: str, definition: JSON) -> None:
        """Define a word for the whole workspace, replacing any earlier definition."""
        row = {"word": word, "definition": definition, "taught_by": principal.name, "taught_at": datetime.now(UTC)}

        def write(connection: Connection) -> None:
            connection.execute(delete(words).where(words.c.word == word))
            connection.execute(insert(words), row)

        self.write(write)

    def forget(self, word: str) -> bool:
        """Whether the word had been taught."""
        return self.write(lambda connection: connection.execute(delete(words).where(words.c.word == word)).rowcount > 0)

    def taught(self) -> dict[str, JSON]:
        """Definitions by word, oldest first, since a later one may use an earlier one."""
        with self.reading() as connection:
            return {row.word: row.definition for row in connection.execute(_TAUGHT)}
