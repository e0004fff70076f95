from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from tieout.access import OWNER, Principal
from tieout.answer import Answer
from tieout.store import NotFound
from tieout.store.schema import threads
from tieout.store.threads import MAX_EMPTY_THREADS


def record(store, id, thread, question="Zoë?", who=OWNER):
    answer = Answer(
        id=id, thread_id=thread, question=question, elapsed_ms=1, status="answered", route="parser", text="\0"
    )
    store.record(who, answer, [{"type": "plan"}], {"after": id})


def test_threads_are_found_renamed_judged_and_deleted(store):
    record(store, "a", "one")
    record(store, "b", "two", "100% of ÇA")
    record(store, "c", "one", "only 2024")
    store.threads.rename(OWNER, "two", "Über\0\ud800")
    found = {words: [each.id for each in store.threads.search(OWNER, words)] for words in ("", "ZOE 2024", "%", "uber")}
    assert found == {"": ["one", "two"], "ZOE 2024": ["one"], "%": ["two"], "uber": ["two"]}
    assert abs(store.threads.get(OWNER, "one").updated_at - datetime.now(UTC)) < timedelta(minutes=10)
    store.threads.judge(OWNER, "c", "verified")
    assert [(each.answer.id, each.verdict) for each in store.threads.answers(OWNER, "one")] == [
        ("a", None),
        ("c", "verified"),
    ]
    with pytest.raises(NotFound):
        store.threads.delete(Principal("ana"), "one")
    store.threads.delete(OWNER, "one")
    with pytest.raises(NotFound):
        store.threads.events(OWNER, "a")
    assert (store.threads.clear(OWNER), len(store.audit.read())) == (1, 3)


def test_empty_threads_are_capped(store):
    record(store, "a", "used")
    made = [store.threads.create(OWNER).id for _ in range(MAX_EMPTY_THREADS + 3)]
    assert [each.id for each in store.threads.search(OWNER)] == [made[-1], "used"]
    assert (store.last_context(OWNER, made[0]), store.last_context(OWNER, made[-2])) == (None, {})
    with store.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(threads)) == MAX_EMPTY_THREADS + 1


def test_a_pin_keeps_its_context_and_only_its_last_runs(store):
    record(store, "first", "t")
    record(store, "second", "t")
    pin = store.threads.pin(OWNER, "Late", store.threads.answer(OWNER, "second"))
    for run in "abcdefg":
        record(store, run, pin.id)
    assert store.last_context(OWNER, pin.id) == {"after": "first"}
    assert [each.answer.id for each in store.threads.answers(OWNER, pin.id)] == list("cdefg")
    assert (store.threads.clear(OWNER), store.threads.search(OWNER), store.threads.pins(OWNER)) == (1, [], [pin])


def test_visitors_are_forgotten_and_nobody_else(store):
    guest = Principal("visitor:1")
    record(store, "a", "theirs", who=guest)
    record(store, "b", "ours")
    store.forget_users("visitor:", datetime.now(UTC) - timedelta(hours=1))
    assert len(store.threads.search(guest)) == 1
    store.forget_users("visitor:", datetime.now(UTC))
    assert [len(store.threads.search(who)) for who in (guest, OWNER)] == [0, 1]
    assert [entry.name for entry in store.audit.read()] == ["owner"]
