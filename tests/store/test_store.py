import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, Table, create_engine, insert, select

from tieout.access import OWNER, Principal
from tieout.answer import Answer
from tieout.errors import ConfigError
from tieout.settings import Settings
from tieout.store import Store, StoreError, migrations
from tieout.store.schema import FORMAT, FORMAT_TABLE, metadata

PRELUDE = """
import os, sys
from pathlib import Path
from tieout.access import OWNER
from tieout.answer import Answer
from tieout.settings import Settings
from tieout.store import Store
def answer(id):
    return Answer(id=id, thread_id="t", question="q", elapsed_ms=1, status="answered", route="parser", text="a")
def open_store():
    return Store(Path(sys.argv[1]), Settings(state_url=sys.argv[2] or None))
"""


def answer(id, thread="t"):
    return Answer(id=id, thread_id=thread, question="Zoë?", elapsed_ms=1, status="answered", route="parser", text="a")


def opened(root, state_url=None):
    return closing(Store(root, Settings(state_url=state_url)))


def start(root, code, state_url=None, **options):
    root.mkdir(exist_ok=True)
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, root, state_url or ""], **options)


def state_file(root):
    (root / ".tieout").mkdir(exist_ok=True)
    return closing(sqlite3.connect(root / ".tieout" / "state.db", isolation_level=None))


def test_a_thread_keeps_its_newest_context_across_openings(tmp_path, state_url):
    with opened(tmp_path, state_url) as store:
        store.record(OWNER, answer("b"), [{"type": "plan"}], {"turn": 1})
        store.record(OWNER, answer("a"), [], {"turn": 2})
        store.record(OWNER, answer("c", thread="other"), [], {"turn": 3})
    with opened(tmp_path, state_url) as store:
        assert store.last_context(OWNER, "t") == {"turn": 2}
        assert store.last_context(OWNER, "missing\0") is None


def test_a_thread_is_closed_to_other_principals(tmp_path, state_url):
    guest = Principal("guest")
    with opened(tmp_path, state_url) as store:
        store.record(OWNER, answer("a"), [], {"turn": 1})
        assert store.last_context(guest, "t") is None
        with pytest.raises(StoreError, match="no thread"):
            store.record(guest, answer("b"), [], {"turn": 2})
        assert store.last_context(OWNER, "t") == {"turn": 1}


def test_words_are_taught_replaced_and_forgotten(tmp_path, state_url):
    with opened(tmp_path, state_url) as store:
        for word, over in [("whale", 1), ("minnow", 2), ("whale", 3)]:
            store.teach(OWNER, word, {"over": over})
        assert list(store.taught().items()) == [("minnow", {"over": 2}), ("whale", {"over": 3})]
        assert [store.forget("whale"), store.forget("whale")] == [True, False]
        assert list(store.taught()) == ["minnow"]


def test_threads_can_share_a_store(store):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: store.record(OWNER, answer(str(n), thread=str(n // 8)), [], {}), range(64)))
    assert [len(store.threads.answers(OWNER, thread.id)) for thread in store.threads.search(OWNER)] == [8] * 8


def test_processes_can_create_and_share_a_store_and_lose_nothing_when_killed(tmp_path, state_url):
    code = """
import tieout.store.migrations
print(flush=True); input()
store = open_store()
for n in range(20):
    store.record(OWNER, answer(f"{os.getpid()}-{n}"), [], {})
print("recorded", flush=True); input()
"""
    # Replicas share a server's database, and no folder.
    roots = [tmp_path / (name if state_url else "") for name in "abc"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    writers = [start(root, code, state_url, **pipes) for root in roots]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    for writer in writers:
        with writer:
            assert writer.stdout.readline().strip() == b"recorded"
            writer.kill()
    with opened(tmp_path, state_url) as store:
        assert len(store.threads.answers(OWNER, "t")) == len(store.audit.read()) == 60


def test_opening_a_current_store_does_not_import_alembic(tmp_path):
    with opened(tmp_path):
        assert start(tmp_path, "open_store(); sys.exit('alembic' in sys.modules)").wait() == 0


def copy_dump(dump, number, url):
    """Make the tables as that format's release did, and fill them from the dump."""
    source, target, tables = create_engine("sqlite://"), create_engine(url), MetaData()
    with source.connect() as old, target.begin() as new, pytest.MonkeyPatch.context() as patch:
        old.connection.executescript(dump)
        patch.setattr(migrations, "FORMAT", str(number))
        migrations.upgrade(new, None)
        tables.reflect(old, only=lambda name, _: name != FORMAT_TABLE)
        for table in tables.sorted_tables:
            for row in old.execute(select(table)).mappings():
                values = {name: value for name, value in row.items() if value is not None and name != "sequence"}
                new.execute(insert(Table(table.name, MetaData(), autoload_with=new)), values)
    source.dispose()
    target.dispose()


@pytest.mark.parametrize("number", range(1, int(FORMAT) + 1))
def test_every_format_still_opens(tmp_path, state_url, number):
    dump = Path(__file__).with_name(f"format_{number}.sql").read_text("utf-8")
    if state_url:
        copy_dump(dump, number, state_url)
    else:
        with state_file(tmp_path) as state:
            state.executescript(dump)
    with opened(tmp_path, state_url) as store:
        assert store.last_context(OWNER, "t") == {"turn": 1}
        assert store.taught() == {"whale": {"over": 1}}
        assert [thread.title for thread in store.threads.search(OWNER, "zoe")] == ["Zoë?"]
        assert store.threads.answer(OWNER, "a").answer == answer("a")
        if number >= 2:
            assert [(key.name, key.role) for key in store.keys.all()] == [("ana", "emea")]
            assert [pin.question for pin in store.threads.pins(OWNER)] == ["how many whales"]
            assert [entry.sql for entry in store.audit.read()] == [["SELECT 1"]]
        store.record(OWNER, answer("new"), [], {"turn": 2})
        assert store.last_context(OWNER, "t") == {"turn": 2}


def test_the_migrations_arrive_at_the_schema(tmp_path, state_url):
    url = state_url or f"sqlite:///{tmp_path}/elsewhere.db"
    engine = create_engine(url)
    with opened(tmp_path, url), engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": FORMAT_TABLE})
        assert (context.get_current_revision(), compare_metadata(context, metadata)) == (FORMAT, [])
    engine.dispose()


def test_a_newer_format_is_refused(tmp_path):
    with opened(tmp_path), state_file(tmp_path) as state:
        state.execute(f"UPDATE {FORMAT_TABLE} SET version_num = '999'")
    with pytest.raises(ConfigError, match=r"format 999.*Upgrade tieout"):
        opened(tmp_path)


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    file = tmp_path / ".tieout" / "state.db"
    file.parent.mkdir()
    file.write_text("not a database" * 100)
    with pytest.raises(StoreError, match=r"state\.db cannot be used: file is not a database"):
        opened(tmp_path)
    assert file.read_text() == "not a database" * 100


@pytest.mark.parametrize("url", ["hunter2", "nosuch://user:hunter2@host/name", "sqlite://"])
def test_a_bad_url_names_the_setting_and_not_its_value(tmp_path, url):
    with pytest.raises(ConfigError, match="TIEOUT_STATE_URL") as raised:
        opened(tmp_path, url)
    assert "hunter2" not in str(raised.value)
