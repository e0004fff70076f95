"""Users' keys and browsers' sessions. Both are long and random, so a plain digest is all that needs storing."""

import hashlib
import re
import secrets
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from tieout.access import OWNER
from tieout.errors import ConfigError
from tieout.store.database import Database, NotFound, in_utc
from tieout.store.schema import keys, sessions
from tieout.store.text import storable

SESSION_LIFE = timedelta(days=14)
_NAME = re.compile(r"\w[\w.@+' -]{0,99}")
_LIVE = keys.c.revoked_at.is_(None)
_BY_DIGEST = select(keys).where(keys.c.digest == bindparam("digest"), _LIVE)
_ANY = select(keys.c.id).limit(1)


class Key(BaseModel, frozen=True):
    id: str
    name: str
    """The user. Keys with one name share their threads."""
    role: str | None = None
    admin: bool = False
    """May change what everyone sees, and read the audit log."""
    created_at: datetime | None = None
    revoked_at: datetime | None = None


SHARED = Key(id="", name=OWNER.name, admin=True)
"""Stands for TIEOUT_API_KEY, which is never stored."""


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def make(self, name: str, *, role: str | None = None, admin: bool = False) -> tuple[Key, str]:
        """The key and its secret, which cannot be had again."""
        if not _NAME.fullmatch(name) or name != name.strip():
            raise ConfigError(
                "A user's name is up to 100 letters, digits, spaces and . @ + ' _ -, like ana@example.com."
            )
        if admin and role is not None:
            raise ConfigError("An admin sees everything, through the audit log and uploads, so cannot have a role.")
        if name == OWNER.name and not admin:
            raise ConfigError(f'"{name}" holds the threads of whoever opens the folder. Choose another name.')
        key = Key(id=secrets.token_hex(4), name=name, role=role, admin=admin, created_at=datetime.now(UTC))
        secret = f"tieout_{key.id}_{secrets.token_hex(24)}"
        row = key.model_dump() | {"digest": _digest(secret)}
        self._database.write(lambda connection: connection.execute(insert(keys), row))
        return key, secret

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [_key(row) for row in connection.execute(select(keys).order_by(keys.c.created_at))]

    def ever_made(self) -> bool:
        """Revoked keys count, so that revoking the last one does not open a server to all."""
        with self._database.reading() as connection:
            return connection.scalar(_ANY) is not None

    def revoke(self, id_or_name: str) -> list[Key]:
        """One key by its id, or all of a user's. Their sessions end with them."""
        now, live = datetime.now(UTC), [key for key in self.all() if not key.revoked_at]
        chosen = [key for key in live if key.id == id_or_name] or [key for key in live if key.name == id_or_name]
        if not chosen:
            raise NotFound(f'No key in use has the id or name "{id_or_name}". See tieout keys list.')
        revoking = update(keys).where(keys.c.id.in_([key.id for key in chosen])).values(revoked_at=now)
        self._database.write(lambda connection: connection.execute(revoking))
        return [key.model_copy(update={"revoked_at": now}) for key in chosen]

    def find(self, secret: str) -> Key | None:
        with self._database.reading() as connection:
            row = connection.execute(_BY_DIGEST, {"digest": _digest(secret)}).first()
        return _key(row) if row else None

    def start_session(self, key: Key, shared_secret: str) -> str:
        """A token for a cookie. One for the shared key is digested with its secret, and so ends when that changes."""
        token, now = secrets.token_urlsafe(32), datetime.now(UTC)
        digest = _digest(token + shared_secret if key is SHARED else token)

        def write(connection: Connection) -> None:
            connection.execute(delete(sessions).where(sessions.c.expires_at < now))
            connection.execute(
                insert(sessions), {"digest": digest, "key_id": key.id or None, "expires_at": now + SESSION_LIFE}
            )

        self._database.write(write)
        return token

    def in_session(self, token: str, shared_secret: str) -> Key | None:
        own = (sessions.c.digest == _digest(token)) & sessions.c.key_id.is_not(None) & _LIVE
        shared = (sessions.c.digest == _digest(token + shared_secret)) & sessions.c.key_id.is_(None)
        found = select(keys).select_from(sessions.outerjoin(keys)).where(own | shared if shared_secret else own)
        with self._database.reading() as connection:
            row = connection.execute(found.where(sessions.c.expires_at > datetime.now(UTC))).first()
        return None if row is None else _key(row) if row.id else SHARED

    def end_session(self, token: str, shared_secret: str) -> None:
        ending = delete(sessions).where(sessions.c.digest.in_([_digest(token), _digest(token + shared_secret)]))
        self._database.write(lambda connection: connection.execute(ending))


def _digest(secret: str) -> str:
    return hashlib.sha256(storable(secret).encode()).hexdigest()


def _key(row: Row[*tuple[Any, ...]]) -> Key:
    moments = {"created_at": in_utc(row.created_at), "revoked_at": row.revoked_at and in_utc(row.revoked_at)}
    return Key(id=row.id, name=row.name, role=row.role, admin=row.admin, **moments)
