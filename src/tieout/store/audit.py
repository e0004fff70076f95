"""The audit log: who asked what, and which SQL ran. Deleting a thread leaves its entries."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import delete, insert, select

from tieout.access import Principal
from tieout.store.database import Database, in_utc
from tieout.store.schema import audit
from tieout.store.text import storable

_MAX_REQUEST_CHARS = 100_000


class AuditEntry(BaseModel):
    sequence: int
    at: datetime
    name: str
    role: str | None
    via: str
    """ "http" or "mcp"; empty from the command line and Python."""
    action: str
    request: str
    """The question, statement or file."""
    outcome: str
    """An answer's status; otherwise "done", or the error."""
    sql: list[str]
    answer_id: str | None


class AuditLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, principal: Principal, action: str, request: str, outcome: str = "done", sql: Iterable[str] = ()
    ) -> None:
        row = audit_row(principal, action, request, outcome, sql)
        self._database.write(lambda connection: connection.execute(insert(audit), row))

    def expire(self, before: datetime) -> None:
        self._database.write(lambda connection: connection.execute(delete(audit).where(audit.c.at < before)))

    def read(self, *, name: str | None = None, before: int | None = None, limit: int = 100) -> list[AuditEntry]:
        """Newest first. `before` is the `sequence` at which an earlier page ended."""
        wanted = select(audit).order_by(audit.c.sequence.desc()).limit(limit)
        if name is not None:
            wanted = wanted.where(audit.c.name == storable(name))
        if before is not None:
            wanted = wanted.where(audit.c.sequence < before)
        with self._database.reading() as connection:
            return [
                AuditEntry.model_validate(row._asdict() | {"at": in_utc(row.at)}) for row in connection.execute(wanted)
            ]


def audit_row(principal: Principal, action: str, request: str, outcome: str, sql: Iterable[str]) -> dict[str, Any]:
    return {
        "at": datetime.now(UTC),
        "name": principal.name,
        "role": principal.role,
        "via": principal.via,
        "action": action,
        "request": storable(request[:_MAX_REQUEST_CHARS]),
        "outcome": storable(outcome),
        "sql": [storable(each) for each in dict.fromkeys(sql) if each],
    }
