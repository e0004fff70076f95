import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest

from tieout.errors import DataInDoubt
from tieout.settings import Settings
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import Profile
from tieout.warehouse.reading.loader import Loader

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
OPEN = """
import sys, pathlib
from tieout.settings import Settings
from tieout.warehouse import Warehouse
warehouse = Warehouse(pathlib.Path(sys.argv[1]), Settings())
"""


def numbers(count):
    return "name,n\n" + "".join(f"row {n},{n}\n" for n in range(count))


def start(root, script, **environment):
    command = [sys.executable, "-c", OPEN + script, root]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment)


@pytest.fixture
def loaded(monkeypatch):
    files, load = [], Loader.load
    monkeypatch.setattr(
        Loader, "load", lambda self, path, file, options: files.append(file) or load(self, path, file, options)
    )
    return files


def test_names(folder):
    files = ["Q3 Sales.CSV", "retail/orders.csv", "wholesale/orders.csv", "main/orders.csv", "a.csv", "a.tsv"]
    hidden = [".git/x.csv", "node_modules/x.csv", "env/pyvenv.cfg", "env/x.csv", "~$Book.xlsx", "Thumbs.db"]
    catalog = folder.load(dict.fromkeys(files + hidden, numbers(1)))
    assert set(catalog.tables) == {
        "q3_sales",
        "retail.orders",
        "wholesale.orders",
        "main_files.orders",
        "csv.a",
        "tsv.a",
    }
    assert not catalog.unreadable


def test_profiles_and_values(folder):
    table = folder.table(f"id,city,day\n1,Oslo,2024-01-31\n2,Lima,\n3, Lima,2024-01-01\n4,{'x' * 121},\n")
    assert table.columns[0].profile == Profile(0, 4, True, 1, 4, (1, 2, 3, 4))
    assert table.columns[2].profile == Profile(
        2, 2, False, date(2024, 1, 1), date(2024, 1, 31), table.columns[2].profile.common
    )
    assert (folder.warehouse.values("t", "city"), folder.warehouse.values("t", "id")) == (["Lima", "Oslo"], ())


def test_duplicate_rows(folder):
    folder.load({"s_1.csv": "a,b\nx,1\nx,1\ny,\n", "s_2.csv": "a,b\ny,\n"})
    assert [folder.warehouse.duplicate_rows(name) for name in ("s_1", "s_2", "s")] == [1, 0, 2]


@pytest.mark.parametrize(("ids", "used", "joined"), [("7\nA8", "7", "7"), ("007\n120", "7", "007")])
def test_an_id_has_one_type_on_both_sides_of_a_join(folder, ids, used, joined):
    folder.load({"customers.csv": f"id\n{ids}\n", "orders.csv": f"Customer ID,n\n{used},1\n"})
    assert folder.rows('SELECT "Customer ID" FROM orders JOIN customers ON id = "Customer ID"') == [(joined,)]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("bad.csv", b"", "empty"),
        ("bad.csv", bytes(range(256)) * 9, "not text"),
        ("bad.xlsx", b"PK\3\4 cut short", "damaged"),
        ("bad.xls", b"<html><table>", "web page"),
        ("bad.parquet", b"PAR1 cut short", r"bad\.parquet"),
        ("bad.sqlite", b"SQLite format 3\0" + b"x" * 900, "SQLite says"),
        ("bad.jsonl", b'{"a": 1}\n{"a": \n', "line 2 is not valid JSON"),
        ("bad.jsonl", b'{"a": ' + b"[" * 99_999, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_stops_only_what_needs_it(folder, file, content, cause):
    folder.load({file: content, "good.csv": numbers(2)})
    assert folder.rows("SELECT count(*) FROM good") == [(2,)]
    with pytest.raises(DataInDoubt, match=cause):
        folder.rows("SELECT count(*) FROM bad")


def test_only_what_changed_is_loaded_again(folder, loaded):
    first = folder.load({"a.csv": numbers(1), "s_1.csv": numbers(1), "s_2.csv": numbers(1), "bad.csv": ""})
    loaded.clear()
    assert folder.load() is first
    second = folder.load({"s_2.csv": numbers(2)})
    assert (loaded, second.tables["s"].rows, second.version != first.version) == (["s_2.csv"], 3, True)
    folder.load(options={"a.csv": {"header_row": 0}})
    assert loaded == ["s_2.csv", "a.csv"]


def test_reopening_gives_the_same_catalog_without_loading(folder, loaded):
    catalog = folder.load(
        {
            "t.csv": "a,day,at,x\nb,2024-01-31,2024-01-31 10:00,1.5\n",
            "s_1.csv": "d\n1/2/24\n",
            "s_2.csv": "d\n1/22/24\n",
        }
    )
    loaded.clear()
    with closing(Warehouse(folder.root, Settings())) as again:
        assert (again.refresh(), again.values("t", "a"), loaded) == (catalog, ["b"], [])


def test_a_change_that_keeps_the_size_and_the_time_is_seen(folder):
    folder.table("name,n\na,1\n")
    before = folder.path("t.csv").stat()
    folder.write("t.csv", "name,n\na,2\n")
    os.utime(folder.path("t.csv"), ns=(before.st_atime_ns, before.st_mtime_ns))
    folder.load()
    assert folder.rows() == [("a", 2)]


def test_a_deleted_or_damaged_cache_is_rebuilt(tmp_path):
    (tmp_path / "t.csv").write_text(numbers(3))
    with closing(Warehouse(tmp_path, Settings())) as warehouse:
        warehouse.refresh()
        warehouse.run("SELECT 1")
        shutil.rmtree(tmp_path / ".tieout" / "cache" / "tables")
        assert warehouse.run("SELECT count(*) FROM t").rows == [(3,)]
    (tmp_path / ".tieout" / "cache" / "manifest.json").write_text('{"format": ')
    with closing(Warehouse(tmp_path, Settings())) as warehouse:
        assert warehouse.refresh().tables["t"].rows == 3


def test_a_file_replaced_while_serving_fails_no_request(folder):
    folder.table(numbers(100))
    done = threading.Event()

    def ask():
        seen = set()
        while not done.is_set():
            folder.load()
            seen |= set(folder.rows("SELECT count(*) FROM t"))
        return seen

    with ThreadPoolExecutor() as pool:
        askers = [pool.submit(ask) for _ in range(2)]
        for count in (200, 300, 400):
            folder.write("t.csv", numbers(count))
            assert folder.load().tables["t"].rows == count
        done.set()
    assert set().union(*(asker.result() for asker in askers)) <= {(100,), (200,), (300,), (400,)}


def test_two_processes_share_one_load_whatever_their_time_zones(tmp_path):
    (tmp_path / "t.csv").write_text("name,at\na,2024-03-10 02:30\n")
    script = "print(warehouse.refresh().version, warehouse.run('SELECT t.at FROM t').rows[0][0])"
    processes = [start(tmp_path, script, TZ=zone) for zone in ("America/New_York", "Asia/Tokyo")]
    first, second = (process.communicate()[0] for process in processes)
    assert first == second
    assert first.endswith("2024-03-10 02:30:00\n")


@posix
def test_a_kill_in_the_middle_of_a_load_leaves_the_previous_data(folder):
    folder.table(numbers(3))
    folder.write("t.csv", numbers(5))
    script = """
import os
from tieout.warehouse.reading.writer import Writer
Writer.register = lambda *_: os.kill(os.getpid(), 9)
warehouse.refresh()"""
    with start(folder.root, script) as process:
        assert process.wait() == -signal.SIGKILL
    assert folder.rows("SELECT count(*) FROM t") == [(3,)]
    assert folder.load().tables["t"].rows == 5
    tables = folder.root / ".tieout" / "cache" / "tables"
    assert {path.stem for path in tables.glob("*.duckdb")} == {path.stem for path in tables.glob("*.json")}


@posix
def test_a_full_disk_leaves_the_previous_data_marked_as_stale_until_there_is_room(folder):
    folder.table(numbers(3))
    folder.write("t.csv", numbers(50_000))
    script = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, -1))
print(warehouse.refresh().tables['t'].stale, warehouse.run('SELECT count(*) FROM t').rows)
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
warehouse._retry_at = 0
print(warehouse.refresh().tables['t'].stale, warehouse.run('SELECT count(*) FROM t').rows)"""
    full, freed = start(folder.root, script).communicate()[0].splitlines()
    assert "not enough disk space" in full
    assert full.endswith("[(3,)]")
    assert freed == "None [(50000,)]"


def test_many_files_loaded_side_by_side_keep_their_own_rows(folder):
    sizes = {f"table{letter}": count for count, letter in enumerate("abcdefghijklmnop", 1)}
    catalog = folder.load({f"{name}.csv": numbers(count) for name, count in sizes.items()} | {"bad.csv": ""})
    assert {name: folder.rows(f"SELECT count(*) FROM {name}")[0][0] for name in catalog.tables} == sizes
    assert [each.file for each in catalog.unreadable] == ["bad.csv"]


def test_an_interrupt_during_a_load_ends_it_and_is_not_blamed_on_the_file(folder, monkeypatch):
    def interrupted(*_):
        raise RuntimeError("Query interrupted")

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tieout.warehouse.reading.writer.Writer.create", interrupted)
        folder.table(numbers(3))
    assert folder.load().tables["t"].rows == 3


def test_numbers_that_may_be_spreadsheet_dates_say_how_to_read_them_so(folder):
    [note] = folder.table("name,issued\na,45292\n").columns[1].notes
    folder.follow(note)
    assert folder.rows() == [("a", date(2024, 1, 1))]


def test_batches_hold_every_row_once_and_in_order(folder):
    batches = list(folder.warehouse.batches("SELECT range FROM range(4500) ORDER BY 1 DESC", size=1500))
    assert [each.truncated for each in batches] == [True, True, False]
    assert [number for each in batches for (number,) in each.rows] == list(range(4500))[::-1]


def test_arrays_mark_what_is_missing_and_code_text(folder):
    folder.table("id,city,day,paid\n1,Oslo,2024-01-05,1.5\n2,,,\n3,Rome,2024-01-06,2\n4,Oslo,2024-01-07,3\n5,Bern,,\n")
    found = folder.warehouse.arrays("SELECT * FROM t ORDER BY id", max_rows=4)
    ids, city, day, paid = found.columns
    assert (found.rows, found.truncated, ids.values.tolist()) == (4, True, [1, 2, 3, 4])
    assert (city.values.tolist(), city.labels) == ([0, -1, 1, 0], ["Oslo", "Rome"])
    assert day.values.astype(str).tolist() == ["2024-01-05", "NaT", "2024-01-06", "2024-01-07"]
    assert (paid.missing.tolist(), paid.values[~paid.missing].sum()) == ([False, True, False, False], 6.5)
