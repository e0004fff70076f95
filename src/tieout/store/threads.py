"""A principal's threads and their answers. A pinned question is a thread too, which holds its last few runs."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Row, Select, delete, exists, func, insert, or_, select, update

from tieout.access import Principal
from tieout.answer import Answer
from tieout.errors import LimitExceeded
from tieout.store.database import Database, NotFound, in_utc
from tieout.store.schema import answers, plans, threads
from tieout.store.text import fold, storable, title_from

Verdict = Literal["verified", "rejected"]

MAX_EMPTY_THREADS = 20
MAX_PINS = 50
_RUNS_KEPT = 5
_HAS_ANSWERS = exists().where(answers.c.thread_id == threads.c.id)
_UNPINNED = threads.c.pin.is_(None)
_KEPT = [answers.c[name] for name in ("sequence", "answer", "context", "scope", "verdict")]


class ThreadSummary(BaseModel):
    id: str
    title: str
    """Its first question, unless it was renamed. Empty until then."""
    created_at: datetime
    updated_at: datetime


class Pin(BaseModel):
    id: str
    title: str
    question: str
    answer_id: str
    """The answer that it was last pinned from."""
    by_model: bool
    """The model answered it, and so is asked again: the parser might read it another way."""
    created_at: datetime


@dataclass(frozen=True)
class Kept:
    """An answer as it was recorded."""

    sequence: int
    answer: Answer
    context: Any
    """What the thread remembered after it."""
    scope: str
    verdict: Verdict | None


class Threads:
    """Someone else's thread or answer is treated as one that does not exist."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def search(self, principal: Principal, words: str = "", limit: int = 200, offset: int = 0) -> list[ThreadSummary]:
        """The most recently used first. Of those with neither a title nor an answer, only the newest is listed."""
        theirs = select(threads).where(threads.c.owner == principal.name, _UNPINNED)
        blank = theirs.where(threads.c.title.is_(None)).order_by(threads.c.created_at.desc()).limit(1)
        newest_blank = blank.with_only_columns(threads.c.id).correlate(None).scalar_subquery()
        found = theirs.where(or_(threads.c.title.is_not(None), threads.c.id == newest_blank))
        for word in fold(words).split():
            asked = _HAS_ANSWERS.where(answers.c.searched.contains(word, autoescape=True))
            found = found.where(or_(threads.c.searched.contains(word, autoescape=True), asked))
        page = found.order_by(threads.c.updated_at.desc(), threads.c.id).limit(limit).offset(offset)
        with self._database.reading() as connection:
            return [_summary(row) for row in connection.execute(page)]

    def get(self, principal: Principal, thread_id: str) -> ThreadSummary:
        with self._database.reading() as connection:
            return _summary(_require(connection, principal, thread_id))

    def create(self, principal: Principal, title: str = "") -> ThreadSummary:
        """Making one too many empty threads drops the oldest."""
        empty = select(threads.c.id).where(threads.c.owner == principal.name, _UNPINNED, ~_HAS_ANSWERS)
        surplus = empty.order_by(threads.c.created_at.desc()).offset(MAX_EMPTY_THREADS).correlate(None)

        def write(connection: Connection) -> ThreadSummary:
            made = _start(connection, principal, title)
            connection.execute(delete(threads).where(threads.c.id.in_(surplus)))
            return _summary(made)

        return self._database.write(write)

    def rename(self, principal: Principal, thread_id: str, title: str) -> ThreadSummary:
        def write(connection: Connection) -> ThreadSummary:
            renamed = {"title": title_from(title), "searched": fold(title)}
            connection.execute(update(threads).where(_is(principal, thread_id)).values(renamed))
            return _summary(_require(connection, principal, thread_id))

        return self._database.write(write)

    def delete(self, principal: Principal, thread_id: str) -> None:
        if not self._delete(_is(principal, thread_id)):
            raise _no_thread(thread_id)

    def clear(self, principal: Principal) -> int:
        """Delete all their threads, but not their pins, and say how many there were."""
        return self._delete((threads.c.owner == principal.name) & _UNPINNED)

    def expire(self, owners_starting: str, unused_since: datetime) -> None:
        self._delete(threads.c.owner.startswith(owners_starting) & (threads.c.updated_at < unused_since))

    def answers(self, principal: Principal, thread_id: str) -> list[Kept]:
        """Oldest first."""
        theirs = select(*_KEPT).join(threads).where(_is(principal, thread_id)).order_by(answers.c.sequence)
        with self._database.reading() as connection:
            return [_kept(row) for row in connection.execute(theirs)]

    def answer(self, principal: Principal, answer_id: str) -> Kept:
        return _kept(self._one(select(*_KEPT), principal, answer_id))

    def events(self, principal: Principal, answer_id: str) -> list[Any]:
        return list(self._one(select(answers.c.events), principal, answer_id).events)

    def judge(self, principal: Principal, answer_id: str, verdict: Verdict | None) -> None:
        sequence = self._one(select(answers.c.sequence), principal, answer_id).sequence
        judging = update(answers).where(answers.c.sequence == sequence).values(verdict=verdict)
        self._database.write(lambda connection: connection.execute(judging))

    def pins(self, principal: Principal) -> list[Pin]:
        with self._database.reading() as connection:
            return [_pin(row) for row in connection.execute(_pinned(principal))]

    def pin(self, principal: Principal, title: str, kept: Kept) -> Pin:
        """Pinning the same question twice gives the first pin."""
        answer, context = kept.answer, self._context_before(kept)
        pin = {"question": answer.question, "context": context, "answer_id": answer.id}
        pin |= {"by_model": True} if answer.route == "model" else {}

        def write(connection: Connection) -> Pin:
            pinned = connection.execute(_pinned(principal)).all()
            for row in pinned:
                if row.pin | {"answer_id": answer.id} == pin and (row.pin == pin or answer.route != "model"):
                    connection.execute(update(threads).where(threads.c.id == row.id).values(pin=pin))
                    return _pin(_require(connection, principal, row.id))
            if len(pinned) >= MAX_PINS:
                raise LimitExceeded(f"A board holds up to {MAX_PINS} questions. Unpin one first.")
            made = _start(connection, principal, title, pin)
            # A model follows on from earlier answers, not from a context, so the pinned one is its first run.
            first = answer.model_copy(update={"id": uuid.uuid4().hex, "thread_id": made.id})
            run = {"id": first.id, "thread_id": made.id, "created_at": made.created_at, "scope": kept.scope}
            run |= {"answer": first.model_dump(mode="json"), "context": kept.context, "events": []}
            connection.execute(insert(answers), run)
            return _pin(made)

        return self._database.write(write)

    def _context_before(self, kept: Kept) -> Any:
        """What the thread remembered when the question was asked."""
        thread_id = kept.answer.thread_id
        earlier = select(answers.c.context).where(answers.c.thread_id == thread_id, answers.c.sequence < kept.sequence)
        with self._database.reading() as connection:
            if pin := connection.scalar(select(threads.c.pin).where(threads.c.id == thread_id)):
                return pin["context"]
            return connection.scalar(earlier.order_by(answers.c.sequence.desc()).limit(1)) or {}

    def _one(self, columns: Select[*tuple[Any, ...]], principal: Principal, answer_id: str) -> Row[*tuple[Any, ...]]:
        theirs = columns.join(threads).where(answers.c.id == storable(answer_id), threads.c.owner == principal.name)
        with self._database.reading() as connection:
            if (row := connection.execute(theirs).first()) is None:
                raise NotFound(f'There is no answer "{answer_id[:80]}".')
            return row

    def _delete(self, which: ColumnElement[bool]) -> int:
        def write(connection: Connection) -> int:
            _delete_answers(connection, answers.c.thread_id.in_(select(threads.c.id).where(which)))
            return connection.execute(delete(threads).where(which)).rowcount

        return self._database.write(write)


def make_room_for(connection: Connection, principal: Principal, answer: Answer, now: datetime) -> bool:
    """Start or touch the answer's thread. False if that is someone else's."""
    this, title = threads.c.id == answer.thread_id, title_from(answer.question)
    thread = connection.execute(select(threads.c.owner, threads.c.pin).where(this)).first()
    if thread is None:
        row = {"id": answer.thread_id, "owner": principal.name, "created_at": now, "updated_at": now, "title": title}
        connection.execute(insert(threads), row)
    elif thread.owner != principal.name:
        return False
    else:
        touched = {"updated_at": now, "title": func.coalesce(threads.c.title, title)}
        connection.execute(update(threads).where(this).values(touched))
        if thread.pin:
            runs = select(answers.c.sequence).where(answers.c.thread_id == answer.thread_id).correlate(None)
            old = runs.order_by(answers.c.sequence.desc()).offset(_RUNS_KEPT - 1)
            _delete_answers(connection, answers.c.sequence.in_(old))
    return True


def _delete_answers(connection: Connection, which: ColumnElement[bool]) -> None:
    unjudged = (plans.c.state == "kept") & plans.c.answer_id.in_(select(answers.c.id).where(which))
    connection.execute(delete(plans).where(unjudged))
    connection.execute(delete(answers).where(which))


def _start(connection: Connection, principal: Principal, title: str, pin: Any = None) -> Row[*tuple[Any, ...]]:
    now, thread_id = datetime.now(UTC), uuid.uuid4().hex
    row = {"id": thread_id, "owner": principal.name, "created_at": now, "updated_at": now, "pin": pin}
    connection.execute(insert(threads), row | {"title": title_from(title) or None, "searched": fold(title)})
    return _require(connection, principal, thread_id)


def _is(principal: Principal, thread_id: str) -> ColumnElement[bool]:
    return (threads.c.id == storable(thread_id)) & (threads.c.owner == principal.name)


def _pinned(principal: Principal) -> Select[*tuple[Any, ...]]:
    return select(threads).where(threads.c.owner == principal.name, ~_UNPINNED).order_by(threads.c.created_at)


def _require(connection: Connection, principal: Principal, thread_id: str) -> Row[*tuple[Any, ...]]:
    if (row := connection.execute(select(threads).where(_is(principal, thread_id))).first()) is None:
        raise _no_thread(thread_id)
    return row


def _no_thread(thread_id: str) -> NotFound:
    return NotFound(f'There is no thread "{thread_id[:80]}".')


def _summary(row: Row[*tuple[Any, ...]]) -> ThreadSummary:
    created, updated = in_utc(row.created_at), in_utc(row.updated_at or row.created_at)
    return ThreadSummary(id=row.id, title=row.title or "", created_at=created, updated_at=updated)


def _pin(row: Row[*tuple[Any, ...]]) -> Pin:
    question, answer_id = row.pin["question"], row.pin["answer_id"]
    return Pin(
        id=row.id,
        title=row.title or "",
        question=question,
        answer_id=answer_id,
        by_model="by_model" in row.pin,
        created_at=in_utc(row.created_at),
    )


def _kept(row: Row[*tuple[Any, ...]]) -> Kept:
    return Kept(row.sequence, Answer.model_validate(row.answer), row.context, row.scope, row.verdict)
