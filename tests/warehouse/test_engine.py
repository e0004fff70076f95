import math
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

from tieout.errors import QueryError, QueryStopped
from tieout.warehouse.engine import Engine
from tieout.warehouse.guard import Checked

ENDLESS_JOIN = "SELECT count(*) FROM range(100000000) a, range(100000000) b WHERE a.range + b.range < 0"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA and /proc")


def stored(file, select):
    file.parent.mkdir(exist_ok=True)
    with duckdb.connect(file) as connection:
        connection.execute(f"CREATE TABLE t AS {select}")
    return file, "t"


def run(engine, sql, *tables, max_rows=10, timeout_s=20, cancel=None):
    """Bypasses the guard, to show what the engine holds by itself."""
    checked = Checked(sql, frozenset(tables), frozenset())
    return next(engine.batches(checked, size=max_rows, timeout_s=timeout_s, cancel=cancel))


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's a cache")
    engine = Engine(memory_mb=256, scratch=folder / "scratch")
    engine.mount(
        {
            ("numbers",): stored(folder / "a.duckdb", "SELECT range AS n FROM range(100)"),
            ("retail", "orders"): stored(folder / "b.duckdb", "SELECT 'retail' AS kind"),
            ("wholesale", "orders"): stored(folder / "c.duckdb", "SELECT 'wholesale' AS kind"),
        }
    )
    yield engine
    engine.close()


@pytest.fixture
def unmounted(tmp_path):
    engine = Engine(memory_mb=256, scratch=tmp_path / "scratch")
    yield engine
    engine.close()


def test_values_stay_exact(engine):
    result = run(
        engine,
        """SELECT 0.10 + 0.20, DATE '2024-02-29', TIMESTAMP '2024-03-31 02:30:00.5', INTERVAL 36 HOURS, NULL, true,
        (2::HUGEINT << 100), 'Zoë\n東京', 'a'::BLOB, [1.5], {'date': 'soon'}, 'nan'::DOUBLE""",
    )
    *values, nan = result.rows[0]
    assert values == [
        *(Decimal("0.30"), date(2024, 2, 29), datetime(2024, 3, 31, 2, 30, 0, 500_000), timedelta(hours=36), None),
        *(True, 2**101, "Zoë\n東京", b"a", [Decimal("1.5")], {"date": "soon"}),
    ]
    assert str(values[0]) == "0.30"
    assert math.isnan(nan)


def test_repeated_headings_and_same_named_tables_stay_distinct(engine):
    sql = "SELECT r.kind, w.kind FROM retail.orders r, wholesale.orders w"
    result = run(engine, sql, "retail.orders", "wholesale.orders")
    assert (result.columns, result.rows) == (("kind", "kind"), [("retail", "wholesale")])


@pytest.mark.parametrize(("max_rows", "truncated"), [(99, True), (100, False)])
def test_truncation_is_flagged(engine, max_rows, truncated):
    result = run(engine, "FROM numbers", "numbers", max_rows=max_rows)
    assert (len(result.rows), result.truncated) == (max_rows, truncated)


def test_a_query_sees_only_the_tables_that_the_guard_found(engine):
    run(engine, "FROM numbers", "numbers")
    with pytest.raises(QueryError, match="numbers"):
        run(engine, "FROM numbers")


def test_files_and_settings_are_out_of_reach(engine, tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    with pytest.raises(QueryError, match="disabled"):
        run(engine, f"FROM read_text('{tmp_path}/notes.txt')")
    with pytest.raises(QueryError, match="locked"):
        run(engine, "SET memory_limit = '1GB'")


def test_an_error_is_one_line(engine):
    with pytest.raises(QueryError, match=r"\AConversion Error: .*'a'.*INT32\Z"):
        run(engine, "SELECT 'a'::INT")


@pytest.mark.parametrize(
    ("sql", "timeout_s", "cause"),
    [
        (ENDLESS_JOIN, 0.3, "deadline of 0.3 s"),
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r", 0.3, "deadline"),
        pytest.param("SELECT length(repeat('x', 2000000000))", 20, "memory cap of 256 MB", marks=linux_only),
        pytest.param("SELECT len(range(1000000000))", 20, "memory cap of 256 MB", marks=linux_only),
    ],
)
def test_a_runaway_is_stopped_and_the_next_query_works(engine, sql, timeout_s, cause):
    with pytest.raises(QueryStopped, match=cause):
        run(engine, sql, timeout_s=timeout_s)
    assert run(engine, "SELECT sum(n) FROM numbers", "numbers").rows == [(4950,)]


def test_a_slow_query_holds_up_no_other_and_can_be_cancelled(engine):
    cancel = threading.Event()
    with ThreadPoolExecutor(8) as pool:
        slow = pool.submit(run, engine, ENDLESS_JOIN, cancel=cancel)
        quick = list(pool.map(lambda n: run(engine, f"SELECT {n}").rows, range(20)))
        assert not slow.done()
        cancel.set()
        with pytest.raises(QueryStopped, match="cancelled"):
            slow.result()
    assert quick == [[(n,)] for n in range(20)]


def test_later_queries_see_a_new_mount(unmounted, tmp_path):
    for n, file in enumerate(["one/a.duckdb", "one/b.duckdb", "two/a.duckdb"]):
        unmounted.mount({("t",): stored(tmp_path / file, f"SELECT {n}")})
        assert run(unmounted, "FROM t", "t").rows == [(n,)]
    unmounted.mount({})
    with pytest.raises(QueryError, match="no longer"):
        run(unmounted, "FROM t", "t")


def test_the_machines_zone_and_current_folder_make_no_difference(unmounted, tmp_path, monkeypatch):
    (tmp_path / "duckdb.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    result = run(unmounted, "SELECT t, t::DATE FROM (SELECT TIMESTAMPTZ '2024-01-01 23:00:00+00' AS t)")
    assert result.rows == [(datetime(2024, 1, 1, 23, tzinfo=UTC), date(2024, 1, 1))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@linux_only
def test_works_from_a_script_with_no_main_guard_and_dies_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"""
from pathlib import Path
from tieout.warehouse.engine import Engine
from tieout.warehouse.guard import Checked
engine = Engine(memory_mb=256, scratch=Path({str(tmp_path)!r}))
next(engine.batches(Checked("SELECT 1", frozenset(), frozenset()), size=1, timeout_s=60))
print(engine._idle[0]._process.pid, flush=True)
next(engine.batches(Checked({ENDLESS_JOIN!r}, frozenset(), frozenset()), size=1, timeout_s=60))
"""
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        time.sleep(0.2)
        assert is_running(worker)
        os.kill(parent.pid, signal.SIGKILL)
    deadline = time.monotonic() + 10
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running(worker)
