import json
import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal as D

import duckdb

from tieout.warehouse.catalog import ForeignKey


def sqlite(folder, script, name="shop.sqlite"):
    with closing(sqlite3.connect(folder.path(name))) as db:
        db.executescript(script)
    return folder.load()


def parquet(folder, select):
    duckdb.sql(select).write_parquet(str(folder.path("t.parquet")))
    return folder.load().tables["t"]


def test_sqlite_cells_are_typed_like_any_others(folder):
    catalog = sqlite(
        folder,
        """CREATE TABLE t (n TEXT, price REAL, day TEXT, zip TEXT, note TEXT, unused DATE);
        INSERT INTO t VALUES ('10', 0.1, '2024-01-31', '01234', 'a' || char(10) || 'b', NULL),
        ('null', 0.2, '', '5', 'None', NULL)""",
    )
    assert folder.rows() == [
        (10, D("0.1"), date(2024, 1, 31), "01234", "a\nb", None),
        (None, D("0.2"), None, "5", "None", None),
    ]
    assert catalog.tables["t"].columns[-1].kind == "date"


def test_sqlite_keys_and_views(folder):
    catalog = sqlite(
        folder,
        """CREATE TABLE Customer (Code TEXT PRIMARY KEY); INSERT INTO Customer VALUES ('1'), ('A2');
        CREATE TABLE Orders (id INTEGER PRIMARY KEY, buyer INT REFERENCES customer, lost REFERENCES nowhere (x));
        INSERT INTO Orders VALUES (7, 1, NULL);
        CREATE VIEW recent AS SELECT id FROM Orders; CREATE VIEW broken AS SELECT x FROM nowhere""",
    )
    assert catalog.tables["Orders"].primary_key == ("id",)
    assert catalog.tables["Orders"].foreign_keys == (ForeignKey(("buyer",), "Customer", ("Code",)),)
    assert folder.rows("SELECT id FROM recent JOIN orders USING (id) JOIN customer ON buyer = code") == [(7,)]
    assert '"broken"' in catalog.skipped[0]


def test_sqlite_changes_still_in_the_log_are_seen_and_nothing_is_written_beside_it(folder):
    sqlite(folder, "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)")
    assert {path.name for path in folder.root.iterdir()} == {".tieout", "shop.sqlite"}
    with closing(sqlite3.connect(folder.path("shop.sqlite"), isolation_level=None)) as db:
        db.execute("INSERT INTO t VALUES (2)")
        folder.load()
        assert folder.rows() == [(1,), (2,)]


def test_namesakes_in_two_databases_stay_distinct(folder):
    sqlite(folder, "CREATE TABLE orders (n); INSERT INTO orders VALUES (1)", "retail.db")
    sqlite(folder, "CREATE TABLE Orders (n); INSERT INTO orders VALUES (2)", "wholesale.db")
    assert folder.rows("SELECT a.n, b.n FROM retail.orders a, wholesale.orders b") == [(1, 2)]


def test_duckdb_schemas_keys_and_views(folder, tmp_path):
    (tmp_path / "outside.csv").write_text("secret\n1\n")
    with duckdb.connect(folder.path("shop.duckdb")) as db:
        db.execute(
            f"""CREATE SCHEMA retail; CREATE SCHEMA wholesale; CREATE TABLE retail.shops (id INT PRIMARY KEY);
            CREATE TABLE retail.orders (shop INT REFERENCES retail.shops (id));
            CREATE TABLE wholesale.orders AS SELECT 2 n, 'big'::ENUM('small', 'big') AS size;
            CREATE VIEW doubled AS SELECT n * 2 AS n FROM wholesale.orders;
            CREATE VIEW outside AS FROM '{tmp_path / "outside.csv"}'"""
        )
    catalog = folder.load({"z.csv": "a,b\nx,1\n"})
    assert set(catalog.tables) == {"shops", "retail.orders", "wholesale.orders", "doubled", "z"}
    assert catalog.tables["retail.orders"].foreign_keys == (ForeignKey(("shop",), "shops", ("id",)),)
    assert catalog.tables["wholesale.orders"].columns[1].order == ("small", "big")
    assert folder.rows("SELECT * FROM doubled") == [(4,)]


def test_dates_and_times_that_python_lacks_are_loaded(folder):
    parquet(folder, "FROM (VALUES (TIME '24:00:00', DATE 'infinity'), ('01:00', '20240-01-01')) AS v(closes, ends)")
    assert folder.rows("SELECT max(closes), min(ends), max(ends) FROM t") == [("24:00:00", "20240-01-01", date.max)]


def test_parquet_types(folder):
    table = parquet(
        folder,
        """SELECT * FROM (VALUES
        (0.1::DOUBLE, 1 / 3, 1::TINYINT, '123', ' a ', '2024-01-31',
        TIMESTAMPTZ '2024-01-31 23:00:00-05', [1], 0.1::FLOAT),
        ('nan'::DOUBLE, 'inf'::DOUBLE, 127::TINYINT, '45', 'a', NULL, NULL, NULL, NULL))
        v(a, b, c, d, e, f, g, h, i)""",
    )
    assert folder.rows()[0] == (
        D("0.1"),
        1 / 3,
        1,
        "123",
        "a",
        date(2024, 1, 31),
        datetime(2024, 2, 1, 4),
        [1],
        D("0.1"),
    )
    assert folder.rows("SELECT sum(a), max(c * c) FROM t") == [(D("0.1"), 127 * 127)]
    assert [column.profile.distinct for column in table.columns] == [1, 2, 2, 2, 1, 1, 1, 1, 1]


def test_dates_beyond_the_calendar_do_not_spoil_the_cache(folder):
    parquet(folder, "SELECT unnest([DATE 'infinity', DATE '2024-01-31', DATE '12024-01-31']) AS day")
    assert folder.load(options={"other.csv": {}}).tables["t"].columns[0].profile.low == date(2024, 1, 31)


def test_profiles_of_a_long_table(folder):
    table = parquet(
        folder,
        """SELECT n AS id, least(n, 249_998) AS almost, 'v' || (n % 1000 // 600) AS side, nullif(n % 3, 0) AS gaps,
        'text ' || n AS words FROM range(250_000) r(n)""",
    )
    key, almost, side, gaps, words = (column.profile for column in table.columns)
    assert (key.unique, key.distinct, key.low, key.high) == (True, 250_000, 0, 249_999)
    assert (almost.unique, words.unique, side.common, side.distinct) == (False, True, ("v0", "v1"), 2)
    assert (gaps.missing, len(folder.warehouse.values("t", "words"))) == (83_334, 20_000)


def test_json_records_are_flattened(folder):
    table = folder.table('{"a": {"b": 0.10}, "tags": ["x", 1.5]}\n\n{"late": true}\n', "t.jsonl")
    assert [column.name for column in table.columns] == ["a.b", "tags", "late"]
    assert folder.rows() == [(D("0.1"), '["x",1.5]', None), (None, None, True)]


def test_a_new_key_late_in_a_long_json_file_is_kept(folder):
    folder.table(
        "".join(json.dumps({"n": n} | ({"late": "x"} if n == 3_000 else {})) + "\n" for n in range(4_000)), "t.jsonl"
    )
    assert folder.rows("SELECT n FROM t WHERE late = 'x'") == [(3_000,)]
