"""Remembered plans. A scope is what limits a principal, and no query here crosses from one to another."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, or_, select

from tieout.access import Principal
from tieout.store.database import Database
from tieout.store.schema import answers, plans, threads, words
from tieout.store.text import storable

MAX_KEPT = 5_000
"""In a scope, the oldest giving way. Verified and rejected plans are never dropped."""
MAX_CANDIDATES = 16

_IN_SCOPE = plans.c.role == bindparam("scope")
_ANY = select(plans.c.answer_id).where(_IN_SCOPE).limit(1)
_IS_ASKED = plans.c.asked == bindparam("asked")
_NEAR = select(plans.c.answer_id).where(or_(_IS_ASKED, plans.c.gist == bindparam("gist")))
# Given the scope and the digests in one condition, SQLite scans the scope.
_LIKE = (
    select(plans)
    .where(plans.c.answer_id.in_(_NEAR), plans.c.role + "" == bindparam("scope"))
    .order_by(_IS_ASKED.desc(), plans.c.state == "kept", plans.c.changed_at.desc())
    .limit(MAX_CANDIDATES)
)


@dataclass(frozen=True)
class Entry:
    answer_id: str
    owner: str
    role: str
    """The scope."""
    state: str
    asked: str
    gist: str
    plan: Any
    changed_at: datetime


@dataclass(frozen=True)
class Recorded:
    """An answer as its thread holds it."""

    answer: dict[str, Any]
    context: Any
    plan: Any
    scope: str


class Plans:
    def __init__(self, database: Database, scope: str) -> None:
        self._database, self.scope = database, scope

    def any(self) -> bool:
        with self._database.reading() as connection:
            return connection.scalar(_ANY, {"scope": self.scope}) is not None

    def like(self, asked: str, gist: str) -> list[Entry]:
        """Those for the very question first, then those that a person judged, then the newest."""
        with self._database.reading() as connection:
            found = connection.execute(_LIKE, {"scope": self.scope, "asked": asked, "gist": gist})
            return [Entry(**row) for row in found.mappings()]

    def visible_to(self, principal: Principal) -> list[Entry]:
        """The newest first. A question is its asker's own until they verify or reject its answer."""
        theirs = or_(plans.c.state != "kept", plans.c.owner == principal.name)
        listed = select(plans).where(plans.c.role == self.scope, theirs).order_by(plans.c.changed_at.desc())
        with self._database.reading() as connection:
            return [Entry(**row) for row in connection.execute(listed).mappings()]

    def put(self, entry: Entry, replacing: list[str]) -> None:
        """`replacing` are the answer ids of the entries that give way to it."""
        kept = select(plans.c.answer_id).where(plans.c.role == self.scope, plans.c.state == "kept")

        def write(connection: Connection) -> None:
            oldest = connection.scalars(kept.order_by(plans.c.changed_at.desc()).offset(MAX_KEPT - 1)).all()
            gone = [entry.answer_id, *replacing, *(oldest if entry.state == "kept" else ())]
            connection.execute(delete(plans).where(plans.c.role == self.scope, plans.c.answer_id.in_(gone)))
            connection.execute(insert(plans), vars(entry))

        self._database.write(write)

    def remove(self, answer_id: str, state: str | None = None) -> bool:
        removal = delete(plans).where(plans.c.role == self.scope, plans.c.answer_id == storable(answer_id))
        removal = removal.where(plans.c.state == state) if state else removal
        return self._database.write(lambda connection: connection.execute(removal).rowcount > 0)

    def recorded(self, principal: Principal, answer_id: str) -> list[Recorded]:
        """One of the principal's answers and the two before it in its thread, the newest first."""
        theirs = select(answers.c.thread_id, answers.c.sequence).join(threads).where(threads.c.owner == principal.name)
        with self._database.reading() as connection:
            place = connection.execute(theirs.where(answers.c.id == storable(answer_id))).first()
            if place is None:
                return []
            newest = (
                select(answers.c.answer, answers.c.context, answers.c.plan, answers.c.scope)
                .where(answers.c.thread_id == place.thread_id, answers.c.sequence <= place.sequence)
                .order_by(answers.c.sequence.desc())
            )
            return [Recorded(*row) for row in connection.execute(newest.limit(3))]


def now() -> datetime:
    return datetime.now(UTC)


def verified(database: Database) -> list[Entry]:
    """The verified plans of every scope, for whoever looks after the workspace."""
    with database.reading() as connection:
        found = connection.execute(select(plans).where(plans.c.state == "verified").order_by(plans.c.changed_at))
        return [Entry(**row) for row in found.mappings()]


def copy_lessons(source: Database, target: Database) -> None:
    """What people have taught, verified and rejected, without any thread or unverified plan."""
    for table, wanted in ((words, select(words)), (plans, select(plans).where(plans.c.state != "kept"))):
        with source.reading() as connection:
            rows = [dict(row) for row in connection.execute(wanted).mappings()]
        if rows:
            target.write(lambda connection, table=table, rows=rows: connection.execute(insert(table), rows))  # type: ignore[misc]
