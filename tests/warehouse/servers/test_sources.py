"""What is read from a server, and what happens when it misbehaves."""

import logging
import socket
import sys
import threading
import time
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pytest

from tieout.errors import ConfigError, QueryError, QueryRefused, QueryStopped
from tieout.semantic.inference import infer
from tieout.warehouse import SourceOptions
from tieout.warehouse.catalog import ForeignKey, SourceChanged
from tieout.warehouse.servers.address import read_address

from ...servers import PASSWORD
from .loading import connected, eventually

SHOP = (
    "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL)",
    "CREATE TABLE orders (id INT PRIMARY KEY, buyer INT, total DECIMAL(8, 2), "
    "FOREIGN KEY (buyer) REFERENCES customers (id))",
    "INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo')",
    "INSERT INTO orders VALUES (1, 1, 10.50), (2, 1, 4.25), (3, 2, 1)",
)
NUMBERS = {"postgresql": "generate_series(1, 90000) AS s(seq)", "mariadb": "seq_1_to_90000"}
RUNNING = {
    "postgresql": "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' "
    "AND query LIKE '%_t40%' AND pid <> pg_backend_pid()",
    "mariadb": "SELECT count(*) FROM information_schema.processlist WHERE info LIKE '%_t40%' AND id <> connection_id()",
}
ENDLESS = f"SELECT sum(t0.id + t39.id) FROM {', '.join(f'orders AS t{at}' for at in range(40))}"


@pytest.fixture(scope="module", params=["postgresql", "mariadb"])
def engine(request):
    return request.param


class Database:
    def __init__(self, server, root):
        self.server, self.root, self.name, self._opened = server, root, server.new_database(), []
        self.url = server.url(self.name)

    def execute(self, *statements):
        return self.server.execute(*statements, database=self.name)

    def open(self, url=None, **options):
        self._opened.append(connected(self.root, url or self.url, **options))
        return self._opened[-1]

    def close(self):
        for warehouse in self._opened:
            warehouse.close()


@pytest.fixture
def shop(server, tmp_path):
    with closing(Database(server, tmp_path)) as database:
        database.execute(*SHOP)
        yield database


def test_keys_comments_and_values_come_from_the_database(engine, shop):
    shop.execute(
        *["COMMENT ON TABLE orders IS 'Sales'", "COMMENT ON COLUMN orders.total IS 'With tax'"]
        if engine == "postgresql"
        else ["ALTER TABLE orders COMMENT 'Sales', MODIFY total DECIMAL(8, 2) COMMENT 'With tax'"],
        "CREATE VIEW big AS SELECT * FROM orders WHERE total > 5",
        "CREATE TABLE tieout_threads (secret INT)",
    )
    warehouse = shop.open()
    orders = warehouse.catalog.tables["orders"]
    assert {name: table.rows for name, table in warehouse.catalog.tables.items()} == {
        "big": 1,
        "customers": 2,
        "orders": 3,
    }
    assert (orders.primary_key, orders.foreign_keys) == (("id",), (ForeignKey(("buyer",), "customers", ("id",)),))
    assert (orders.source, orders.sampled, orders.comment, orders.columns[2].comment) == (
        "db",
        False,
        "Sales",
        "With tax",
    )
    assert warehouse.values("customers", "name") == ["Ada", "Bo"]


def test_lists_choose_tables_across_schemas(shop):
    other = f"{shop.name}_archive"
    shop.execute(
        f"CREATE SCHEMA {other}", *(f"CREATE TABLE {other}.{name} (id INT)" for name in ("orders", "notes_old"))
    )
    own = "public" if shop.url.startswith("postgresql") else shop.name
    warehouse = shop.open(include=[f"{own}.ord*", f"{other}.*"], exclude=["*_OLD"])
    assert set(warehouse.catalog.tables) == {f"{own}.orders", f"{other}.orders"}
    assert warehouse.run(f"SELECT count(*) FROM {own}.orders").rows == [(3,)]
    assert warehouse.catalog.tables[f"{own}.orders"].foreign_keys == ()
    with pytest.raises(QueryRefused, match='no table "customers"'):
        warehouse.run("SELECT * FROM customers")


def test_each_engines_own_types_behave_as_duckdbs(engine, shop):
    if engine == "postgresql":
        columns = "a CHAR(5), b REAL, c mood, d TIMESTAMPTZ, e DATE, f MONEY, g UUID, h JSONB"
        row = f"'x', 0.5, 'ok', '2024-01-01 23:00-05', 'infinity', 2.5, '{'a' * 32}', '[1]'"
        shop.execute("CREATE TYPE mood AS ENUM ('ok', 'it''s bad')")
        rest = (date.max, Decimal("2.5"), "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa", "[1]")
    else:
        columns = "a CHAR(5) CHARSET latin1, b FLOAT, c ENUM('ok', 'it''s bad'), d TIMESTAMP, e DATE, "
        columns += "f TINYINT(1), g BIT(1), h INT UNSIGNED"
        row, rest = "'x', 0.5, 'ok', '2024-01-01 23:00', '0000-00-00', 3, 1, 1", (None, 3, True, 1)
    zone = ["SET time_zone = '-05:00'"] * (engine == "mariadb")
    shop.execute(*zone, f"CREATE TABLE odd ({columns})", f"INSERT INTO odd VALUES ({row})")
    warehouse = shop.open()
    assert warehouse.run("SELECT * FROM odd").rows == [("x", 0.5, "ok", datetime(2024, 1, 2, 4), *rest)]
    assert warehouse.catalog.tables["odd"].columns[2].order == ("ok", "it's bad")
    tests = "a = 'x' AND a <> 'x ' AND NOT a = '😀' AND NOT c = 'other' AND day(d) = 2 AND CAST(g AS TEXT) <> 'no'"
    assert warehouse.run(f"SELECT count(*), count(e) FROM odd WHERE {tests}").rows == [(1, int(engine == "postgresql"))]


def test_a_large_table_is_sampled_from_end_to_end(engine, shop):
    day = "DATE '2020-01-01' + seq / 100" if engine == "postgresql" else "'2020-01-01' + INTERVAL seq DIV 100 DAY"
    shop.execute(
        "CREATE TABLE events (id INT PRIMARY KEY, kind VARCHAR(9), day DATE, ref INT)",
        f"INSERT INTO events SELECT seq, concat('k', seq % 3), {day}, seq FROM {NUMBERS[engine]}",
        f"ANALYZE {'TABLE ' * (engine == 'mariadb')}events",
    )
    warehouse = shop.open()
    events = warehouse.catalog.tables["events"]
    key, kind, day, ref = (column.profile for column in events.columns)
    assert events.sampled and events.rows == pytest.approx(90_000, rel=0.2)
    assert (key.unique, key.high, ref.unique, kind.distinct, kind.sampled) == (True, 90_000, False, 3, True)
    assert (day.low, day.high) == (date(2020, 1, 1), date(2022, 6, 19))
    assert sum(len(each.rows) for each in warehouse.batches("SELECT id FROM events")) == 90_000
    assert shop.open().catalog == warehouse.catalog


@pytest.mark.parametrize("rows", [300, 90_000])
def test_a_mistyped_year_does_not_move_the_as_of_date(engine, shop, rows):
    day = "DATE '2020-01-01' + seq % 90" if engine == "postgresql" else "'2020-01-01' + INTERVAL seq % 90 DAY"
    shop.execute(
        "CREATE TABLE events (id INT PRIMARY KEY, event_date DATE)",
        "CREATE INDEX by_date ON events (event_date)",
        f"INSERT INTO events SELECT seq, {day} FROM {NUMBERS[engine]} WHERE seq <= {rows}",
        "INSERT INTO events VALUES (0, '2205-01-01')",
        f"ANALYZE {'TABLE ' * (engine == 'mariadb')}events",
    )
    model = infer(shop.open())
    assert (model.field("events", "event_date").profile.high, model.as_of) == (date(2205, 1, 1), date(2020, 3, 30))


def test_postgresqls_rarer_types_and_tables(postgresql, tmp_path):
    with closing(Database(postgresql, tmp_path)) as database:
        database.execute(
            "CREATE DOMAIN amount AS NUMERIC; CREATE DOMAIN fee AS amount; CREATE VIEW broken AS SELECT 1 / 0 AS x",
            'CREATE TABLE calls (wait INTERVAL, fee fee, ip INET, day DATE, n INT, "N" INT)',
            "INSERT INTO calls VALUES ('10 hours', 1, '10.0.0.1', '20240-01-01'), ('1 day', 2.5, NULL, NULL)",
            "INSERT INTO calls (fee) VALUES ('NaN')",
            "CREATE TABLE places (id INT PRIMARY KEY); CREATE TABLE ports () INHERITS (places)",
            "CREATE TABLE events (day DATE) PARTITION BY RANGE (day)",
            "CREATE TABLE late PARTITION OF events FOR VALUES FROM ('2021-01-01') TO ('2030-01-01')",
            "CREATE TABLE early PARTITION OF events FOR VALUES FROM ('2020-01-01') TO ('2021-01-01')",
            f"INSERT INTO events SELECT DATE '2020-01-01' + seq / 100 FROM {NUMBERS['postgresql']}; ANALYZE",
        )
        warehouse = database.open()
        tables = warehouse.catalog.tables
        found = warehouse.run("SELECT max(wait), sum(fee), count(*) FILTER (ip = '10.0.0.1') FROM calls")
        assert (found.rows, tables["calls"].columns[0].unit) == ([(86_400, Decimal("3.5"), 1)], "seconds")
        day = tables["events"].columns[0].profile
        assert (day.low, day.high, tables["places"].primary_key) == (date(2020, 1, 1), date(2022, 6, 19), ())
        for sql, cause in (('SELECT "N" FROM calls', "letter case"), ("FROM broken", "left out.*division by zero")):
            with pytest.raises(QueryError, match=cause):
                warehouse.run(sql)


def test_mariadbs_loose_values(mariadb, tmp_path):
    with closing(Database(mariadb, tmp_path)) as database:
        database.execute(
            "CREATE TABLE sales (id INT PRIMARY KEY, price FLOAT, paid BOOL, day DATE, INDEX (day))",
            "INSERT INTO sales SELECT seq, 19.99, seq % 2, '2024-02-01' FROM seq_1_to_90000",
            "UPDATE sales SET price = 1234567, paid = 2, day = '2024-00-00' WHERE id = 31234",
            "CREATE SEQUENCE numbers",
            "ANALYZE TABLE sales",
        )
        warehouse = database.open()
        found = warehouse.run("SELECT min(price), max(price), count(DISTINCT paid), min(day) FROM sales")
        assert (found.rows, list(warehouse.catalog.tables)) == ([(19.99, 1234567, 2, date(2024, 2, 1))], ["sales"])


def test_a_grant_of_some_columns_shows_those(engine, shop):
    user = f"few_{shop.name}" + "@'127.0.0.1'" * (engine == "mariadb")
    shop.execute(
        f"CREATE TABLE pay AS SELECT seq AS id, seq AS salary FROM {NUMBERS[engine]}",
        f"ANALYZE {'TABLE ' * (engine == 'mariadb')}pay",
        f"CREATE USER {user} {'PASSWORD' if engine == 'postgresql' else 'IDENTIFIED BY'} '{PASSWORD}'",
        f"GRANT SELECT (id), UPDATE (salary) ON pay TO {user}",
    )
    warehouse = shop.open(shop.url.replace("tieout:", f"few_{shop.name}:"))
    assert list(warehouse.catalog.tables) == ["pay"]
    assert warehouse.run("SELECT * FROM pay WHERE id = 7").rows == [(7,)]


def test_a_presumed_key_is_checked_before_a_join(shop):
    shop.execute("CREATE TABLE tiers (buyer INT, tier INT)", "INSERT INTO tiers VALUES (1, 1), (2, 1)")
    warehouse, join = shop.open(), "SELECT count(*) FROM orders JOIN tiers USING (buyer)"
    assert warehouse.catalog.tables["tiers"].columns[0].profile.unique
    shop.execute("INSERT INTO tiers VALUES (1, 2)")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SourceChanged, match=r"tiers\.buyer was taken for a key"):
        patch.setattr(time, "time", lambda now=time.time: now() + 10_000)
        warehouse.run(join)
    with pytest.raises(SourceChanged):  # Until the catalog is refreshed, whoever relied on it is told.
        warehouse.run(join)
    assert not warehouse.refresh().tables["tiers"].columns[0].profile.unique
    assert warehouse.run(join).rows == [(5,)]


def test_a_dropped_column_is_noticed(shop):
    warehouse = shop.open()
    shop.execute("ALTER TABLE orders DROP COLUMN total")
    with pytest.raises(SourceChanged, match="has changed"):
        warehouse.run("SELECT sum(total) FROM orders")
    assert [column.name for column in warehouse.refresh().tables["orders"].columns] == ["id", "buyer"]


def test_a_query_reads_one_place(shop):
    (shop.root / "orders.csv").write_text("id,channel\n1,web\n")
    warehouse = shop.open()
    assert [warehouse.run(f"SELECT count(*) FROM {name}").rows for name in ("orders", "db.orders")] == [[(1,)], [(3,)]]
    with pytest.raises(QueryRefused, match='customers is in the source "db", and orders is a file'):
        warehouse.run("SELECT * FROM orders JOIN customers USING (id)")


def test_the_transaction_is_read_only(engine, shop):
    define = "CREATE OR REPLACE FUNCTION one() RETURNS INT "
    define += "LANGUAGE sql AS $$ {} SELECT 1 $$" if engine == "postgresql" else "BEGIN {} RETURN 1; END"
    shop.execute(define.format(""), "CREATE VIEW calling AS SELECT one() AS one")
    warehouse = shop.open()
    shop.execute(define.format("INSERT INTO customers VALUES (3, 'Cy');"))
    with pytest.raises(QueryError, match=r"(?i)read.only"):
        warehouse.run("SELECT * FROM calling")
    assert (
        warehouse.refresh(reread=True)
        .skipped[0]
        .startswith(f"{'public' if engine == 'postgresql' else shop.name}.calling is left out")
    )
    assert shop.execute("SELECT count(*) FROM customers") == [(2,)]


def test_cancelling_and_the_deadline_end_the_query_on_the_server(engine, shop):
    warehouse, cancel = shop.open(), threading.Event()

    def cancel_once_running():
        eventually(lambda: shop.execute(RUNNING[engine]) != [(0,)])
        cancel.set()

    threading.Thread(target=cancel_once_running).start()
    with pytest.raises(QueryStopped, match="cancelled"):
        warehouse.run(ENDLESS, cancel=cancel)
    eventually(lambda: shop.execute(RUNNING[engine]) == [(0,)])
    with pytest.raises(QueryStopped, match=r"deadline of 0\.5 s"):
        shop.open(timeout_s=0.5).run(ENDLESS)
    eventually(lambda: shop.execute(RUNNING[engine]) == [(0,)])
    with closing(warehouse.batches(ENDLESS.replace("sum", ""), size=10)) as batches:
        assert len(next(batches).rows) == 10
    eventually(lambda: shop.execute(RUNNING[engine]) == [(0,)])
    assert warehouse.run("SELECT count(*) FROM orders").rows == [(3,)]


def test_a_restarted_server_is_reconnected_to(shop):
    warehouse, sql = shop.open(), "SELECT count(*) FROM orders"
    stream = warehouse.batches(ENDLESS.replace("sum", ""), size=1000)
    next(stream)
    assert warehouse.run(sql).rows == [(3,)]
    shop.server.stop()
    try:
        with pytest.raises(QueryError, match=r'connection to the source "db" at 127\.0\.0\.1:\d+ failed'):
            list(stream)
        with pytest.raises(QueryError, match="Connection refused"):
            shop.open().run(sql)  # It opens from the cache.
    finally:
        shop.server.start()
    assert warehouse.run(sql).rows == [(3,)]


def test_no_password_is_shown_or_stored(shop, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(ConfigError, match=r"password authentication failed|Access denied") as caught:
        shop.open(shop.url.replace(PASSWORD, f"wrong/{PASSWORD}#"))
    warehouse = shop.open()
    warehouse.run("SELECT * FROM orders")
    stored = b"".join(path.read_bytes() for path in shop.root.rglob("*.json")).decode()
    seen = [str(caught.getrepr(style="native")), caplog.text, stored, repr(SourceOptions(url=shop.url))]
    assert "Ada" in stored and not any(PASSWORD in each for each in seen)


def test_a_server_that_never_answers_is_given_up_on(shop):
    from tieout.warehouse.servers.server import Server

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = shop.url.replace(f":{shop.server.port}/", f":{silent.getsockname()[1]}/")
        with pytest.raises(QueryStopped, match="deadline"):
            Server("db", read_address(url, "db", shop.root)).fetch("SELECT 1", 0.3)


@pytest.mark.parametrize(("scheme", "library"), [("postgresql", "psycopg"), ("mysql", "pymysql"), ("trino", "trino")])
def test_a_missing_driver_names_its_extra(tmp_path, monkeypatch, scheme, library):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"tieout.warehouse.servers.{scheme}", raising=False)
    with socket.socket() as unused, pytest.raises(ConfigError, match=rf'pip install "\.\[{scheme}\]"'):
        unused.bind(("127.0.0.1", 0))
        connected(tmp_path, f"{scheme}://me@127.0.0.1:{unused.getsockname()[1]}/db")


def test_a_certificate_is_found_from_the_workspace_or_named_as_missing(tmp_path):
    (tmp_path / "ca.pem").touch()
    assert read_address("mysql://h/d?ssl_ca=ca.pem", "db", tmp_path).settings == {"ssl_ca": str(tmp_path / "ca.pem")}
    with pytest.raises(ConfigError, match=r"sslrootcert .* cannot be read: gone\.pem"):
        read_address("postgresql://h/d?sslrootcert=gone.pem", "db", tmp_path)


def test_a_server_without_tls_is_refused_when_it_is_asked_for(engine, shop):
    with pytest.raises(ConfigError, match="SSL"):
        shop.open(shop.url + ("?sslmode=require" if engine == "postgresql" else "?ssl=true"))


def test_variables_are_filled_in_with_no_escaping(tmp_path, monkeypatch):
    monkeypatch.setenv("DB_SECRET", "a@b/%41")
    (tmp_path / ".env").write_text("DB_URL='mysql://me:p%40@[::1]:1/shop'\n")
    assert read_address("trino://me:${DB_SECRET}@host/a/b", "db", tmp_path).password == "a@b/%41"
    whole = read_address("${DB_URL}", "db", tmp_path)
    assert (whole.host, whole.port, whole.password) == ("::1", 1, "p@")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("oracle://me:hunter2@host/db", "cannot be read"),
        ("postgresql://me:hunter2/db", "cannot be read"),
        ("mysql://me:hunter2@host:99999/db", "port"),
        ("mysql://me:hunter2@/db", "no host"),
        ("mysql://me:hunter2@${DB_NOWHERE}/db", r"needs \$\{DB_NOWHERE\}"),
    ],
)
def test_a_bad_url_is_named_without_being_quoted(tmp_path, url, cause):
    with pytest.raises(ConfigError, match=cause) as caught:
        read_address(url, "db", tmp_path)
    assert "hunter2" not in str(caught.value)
