from datetime import timedelta

import pytest
from sqlalchemy import select

from tieout.errors import ConfigError
from tieout.store import NotFound
from tieout.store.keys import SHARED
from tieout.store.schema import metadata


def test_a_key_works_until_it_is_revoked_and_is_never_stored(store):
    (key, secret), (other, other_secret) = store.keys.make("ana", role="west"), store.keys.make("ana")
    token = store.keys.start_session(key, "")
    assert (store.keys.find(secret), store.keys.in_session(token, ""), store.keys.find(secret[:-1])) == (key, key, None)
    with store.reading() as connection:
        stored = str([connection.execute(select(table)).all() for table in metadata.sorted_tables])
    assert key.id in stored and secret[-32:] not in stored and token not in stored
    store.keys.revoke(key.id)
    assert (store.keys.find(secret), store.keys.in_session(token, ""), store.keys.find(other_secret)) == (
        None,
        None,
        other,
    )
    assert [each.id for each in store.keys.revoke("ana")] == [other.id]
    with pytest.raises(NotFound):
        store.keys.revoke("ana")


def test_a_session_ends_with_the_shared_key_and_with_time(store, monkeypatch):
    token = store.keys.start_session(SHARED, "old")
    assert [store.keys.in_session(token, shared) for shared in ("old", "new", "")] == [SHARED, None, None]
    assert store.keys.in_session(token + "old", "") is store.keys.in_session(token + "old", "new") is None
    monkeypatch.setattr("tieout.store.keys.SESSION_LIFE", timedelta(seconds=-1))
    assert store.keys.in_session(store.keys.start_session(SHARED, "old"), "old") is None


def test_a_key_cannot_take_over_the_owners_or_a_visitors_threads(store):
    for name, rights in [("owner", {}), ("visitor:1", {}), ("", {}), ("ana", {"role": "west", "admin": True})]:
        with pytest.raises(ConfigError):
            store.keys.make(name, **rights)
    assert not store.keys.ever_made()
