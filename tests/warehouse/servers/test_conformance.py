"""The same question gives the same rows on DuckDB, PostgreSQL, MariaDB and Trino."""

import random
import threading
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

from tieout.errors import QueryError, QueryRefused, QueryStopped
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.steps import whole
from tieout.workspace import Workspace

from ...semantic.compiler.random_queries import Queries
from ...semantic.compiler.random_worlds import SHAPES, random_world
from ...semantic.compiler.test_against_brute_force import comparable
from .loading import connected, eventually, statements, world_tables

COLUMNS = {
    **{"id": "integer", "n": "integer", "small": "INTEGER", "m": "DECIMAL(10, 2)", "x": "decimal", "ok": "boolean"},
    **{"s": "text", "code": "text", "d": "date", "ts": "timestamp", "tm": "TIME"},
}
ROWS = [
    (1, 7, 50_000, 1.01, 2.5, True, "ant", "12.5", date(2023, 12, 31), datetime(2024, 1, 1, 0, 0, 1), time(9, 30)),
    (2, -7, 2, 1.02, -2.5, False, "Ant", "7", date(2024, 1, 1), datetime(2024, 3, 10, 2, 30), time(0, 0)),
    (3, 2, 3, 2.5, 3.5, True, "ant ", "abc", date(2024, 1, 31), datetime(2024, 3, 31, 23, 59, 59, 500_000), None),
    (4, None, None, None, None, None, None, None, None, None, None),
    (5, 2, 5, -0.45, 0.25, True, "é", " 3 ", date(2024, 2, 29), datetime(2024, 4, 1), time(23, 59, 59)),
    (6, 15, 6, 100, 10.75, False, "e", "", date(2024, 3, 31), datetime(1969, 12, 31, 12), time(12)),
    (7, 0, 7, 0, 0.0, False, "a\\b", "a\\%", date(2024, 4, 1), datetime(2024, 11, 3, 1, 30), time(1)),
    (8, 25, 8, 3.33, -8.0, True, "B", "1.2.3", date(2024, 12, 30), datetime(2025, 1, 5, 13), time(2)),
    (9, 1, 9, 9.99, 1.0, True, "100%", "-4", date(2021, 1, 3), datetime(2021, 1, 3, 5), time(3)),
]
# Trino plans each query for about a second, so it gets the first few of each shape's.
QUERIES_A_SHAPE = {"postgresql": 40, "mariadb": 40, "trino": 7}


def _cases():
    for line in Path(__file__).with_name("same.sql").read_text("utf-8").splitlines():
        if line and not line.startswith("--"):
            sql, _, only = line.partition(" -- only: ")
            statement = sql if sql.startswith(("SELECT", "WITH")) else f"SELECT {sql} FROM t ORDER BY id"
            yield pytest.param(statement, only.split(), id=sql[:40])


def load(engine, server, root, tables):
    """The tables as a warehouse on the server, and in a DuckDB."""
    database, here = server.new_database(), duckdb.connect(config={"threads": 1})
    server.execute(*(each for table in tables for each in statements(engine, *table)), database=database)
    for each in (each for table in tables for each in statements("duckdb", *table)):
        here.execute(each)
    return connected(root, server.url(database)), here


@pytest.fixture(scope="module")
def pair(engine, server, tmp_path_factory):
    warehouse, here = load(engine, server, tmp_path_factory.mktemp(engine), [("t", COLUMNS, ROWS)])
    with closing(warehouse), here:
        yield warehouse, here


def typed(columns, rows):
    def cell(value):
        if isinstance(value, datetime):  # An average of dates may differ in its last microsecond.
            return datetime, round((value - datetime.min).total_seconds(), 2)
        return type(value), round(value, 8) + 0.0 if isinstance(value, float) else value

    return [(name, [cell(row[at]) for row in rows]) for at, name in enumerate(columns)]


@pytest.mark.parametrize(("sql", "only"), list(_cases()))
def test_sql_gives_the_same_headings_types_and_rows(engine, pair, sql, only):
    warehouse, here = pair
    if only and engine not in only:
        with pytest.raises(QueryRefused, match=r"cannot (be translated faithfully|run a query of this shape)"):
            warehouse.run(sql)
        return
    found = warehouse.run(sql)
    expected = here.execute(found.sql.replace("small * small", "small::BIGINT * small", 1)).fetchall()
    assert typed(found.columns, found.rows) == typed(found.columns, expected)
    assert list(found.columns) == here.sql(found.sql).columns


KINDS = {"INTEGER": "integer", "DECIMAL(10, 2)": "decimal", "TIME": "time"}
FIELDS = {name: Field(name, KINDS.get(kind, kind), "dimension", name) for name, kind in COLUMNS.items()}
MODEL = SemanticModel({"t": Entity("t", ("t",), "row", FIELDS, 9, ("id",))}, date(2024, 12, 31), fiscal_year_start=4)
ID, N, M, S, D = (q.Column("t", name) for name in ("id", "n", "m", "s", "d"))
BY_ID, FIRST_TWO = (q.Sort(ID),), q.Compare("<=", ID, q.Value(2))
TURN_OF_QUARTER = q.OneOf(ID, (6, 7))
WORKED_OUT = {
    "whole numbers divide exactly": (
        q.Query("t", (q.Arithmetic("/", N, q.Value(2)),), FIRST_TWO, order=BY_ID),
        [3.5, -3.5],
    ),
    "dividing by zero gives no value": (
        q.Query("t", (q.Arithmetic("/", ID, N),), TURN_OF_QUARTER, order=BY_ID),
        [0.4, None],
    ),
    "an average keeps its digits": (q.Query("t", (q.Aggregate("avg", "t", M),), FIRST_TWO), [1.015]),
    "so does a median": (q.Query("t", (q.Aggregate("median", "t", M),), FIRST_TWO), [1.015]),
    "a sum of money is exact": (q.Query("t", (q.Aggregate("sum", "t", M),)), [Decimal("117.40")]),
    "missing is last going up": (q.Query("t", (N,), q.OneOf(ID, (1, 2, 4)), order=(q.Sort(N),)), [-7, 7, None]),
    "and going down": (q.Query("t", (N,), q.OneOf(ID, (1, 2, 4)), order=(q.Sort(N, True),)), [7, -7, None]),
    "weeks start on Monday": (
        q.Query("t", (q.TimeBucket("week", D),), FIRST_TWO, order=BY_ID),
        [date(2023, 12, 25), date(2024, 1, 1)],
    ),
    "quarters": (q.Query("t", (q.TimeBucket("quarter", D),), TURN_OF_QUARTER, order=BY_ID), ["2024-Q1", "2024-Q2"]),
    "fiscal quarters": (
        q.Query("t", (q.TimeBucket("fiscal_quarter", D),), TURN_OF_QUARTER, order=BY_ID),
        ["FY2024-Q4", "FY2025-Q1"],
    ),
    **{
        f"groups by {grain}": (
            q.Query(
                "t",
                (q.TimeBucket(grain, D),),
                TURN_OF_QUARTER,
                group_by=(q.TimeBucket(grain, D),),
                having=q.Compare(">", q.TimeBucket(grain, D), q.Value(first)),
            ),
            [second],
        )
        for grain, first, second in (("month", "2024-03", "2024-04"), ("fiscal_quarter", "FY2024-Q4", "FY2025-Q1"))
    },
    "case and spaces count": (q.Query("t", (ID,), q.Compare("=", S, q.Value("ant"))), [1]),
    "but matching ignores case": (q.Query("t", (ID,), q.Matches(S, "ANT", "whole"), order=BY_ID), [1, 2]),
    "capitals sort first": (q.Query("t", (S,), q.OneOf(ID, (1, 5, 6, 8)), order=(q.Sort(S),)), ["B", "ant", "e", "é"]),
    "the second highest": (q.Query("t", (N,), order=(q.Sort(N, True),), limit=2, take="nth"), [15]),
    "the top quarter": (q.Query("t", (N,), order=(q.Sort(N, True),), limit=25, take="percent"), [25, 15]),
}


@pytest.mark.parametrize(("query", "expected"), WORKED_OUT.values(), ids=WORKED_OUT)
def test_queries_give_what_was_worked_out_by_hand(pair, query, expected):
    warehouse, here = pair
    sql = compile_query(query, MODEL)
    for rows in (warehouse.run(sql).rows, here.execute(sql).fetchall()):
        assert [round(cell, 9) if isinstance(cell, float) else cell for (cell,) in rows] == expected


@pytest.mark.parametrize(("at", "period"), [(2, 1), (3, None), (None, None)])
def test_a_long_result_is_outlined_alike(pair, monkeypatch, at, period):
    warehouse, here = pair
    monkeypatch.setattr(whole, "MAX_ROWS", 2)
    sql = "SELECT s, d, sum(m), count(n) FROM t GROUP BY s, d, id ORDER BY s DESC, id"
    rows, found = whole.with_first_rows(sql, 4, at, period, lambda text, most: warehouse.run(text, max_rows=most))
    _, expected = whole.with_first_rows(
        sql, 4, at, period, lambda text, _: replace(rows, rows=here.execute(text).fetchall())
    )
    assert (rows.rows, rows.count, found) == (here.execute(sql).fetchmany(2), 9, expected)


def draw(shape, count):
    rng = random.Random(f"servers {shape}")
    world = random_world(rng, shape)
    queries = Queries(rng, world.model)
    return world, [queries.query() for _ in range(count)]


def test_the_random_queries_use_every_kind_of_node():
    drawn = [draw(shape, min(QUERIES_A_SHAPE.values()))[1] for shape in SHAPES]
    assert {type(node) for queries in drawn for node in q.walk(queries)} == set(q.Node.__args__)


@pytest.mark.parametrize("shape", SHAPES)
def test_random_queries_give_the_same_rows(engine, server, tmp_path, shape):
    world, queries = draw(shape, QUERIES_A_SHAPE[engine])
    warehouse, here = load(engine, server, tmp_path, list(world_tables(world)))
    with closing(warehouse), here:
        for query in queries:
            sql = compile_query(query, world.model)
            assert comparable(warehouse.run(sql).rows, query) == comparable(here.execute(sql).fetchall(), query), sql


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT list(n) FROM t", r"list\(integer\) cannot be translated"),
        ("SELECT CAST(x AS TEXT) FROM t", "Turning double into text cannot"),
        ("SELECT ts - ts FROM t", "date_diff"),
        ("SELECT DISTINCT ON (ok) id FROM t", "Use QUALIFY"),
        ("SELECT regexp_matches(s, '\\bant') FROM t", "regular expression"),
        ("SELECT strftime(d, '%c') FROM t", "date format"),
        ("SELECT * FROM t USING SAMPLE 2", "A sample cannot"),
        ("SELECT * FROM t, range(3)", "cannot be translated"),
        ("SELECT s, count(*) FROM t GROUP BY ok", "must appear in the GROUP BY"),
        ("SELECT CAST(code AS INTEGER) FROM t", "could not run the query"),
        ("SELECT CAST('01/02/2024' || s AS DATE) FROM t", "could not run the query"),
        ("SELECT pg_sleep(1) FROM t", "not allowed"),
        ("SELECT _null(n) FROM t", "not allowed"),
        ("SELECT * FROM information_schema.tables", "There is no table"),
        ("DELETE FROM t", "Only a read-only SELECT"),
    ],
)
def test_what_would_differ_is_refused(pair, sql, cause):
    with pytest.raises(QueryError, match=cause):
        pair[0].run(sql)


def test_text_stays_text(pair):
    for text in ("'; DROP TABLE t; --", "\\' OR 1=1 --", "%s %(a)s ? $1 $a {0}", '`"\n😀'):
        quoted, name = text.replace("'", "''"), text.replace('"', '""')
        found = pair[0].run(f"SELECT '{quoted}' || '' AS \"{name}\", count(*) FILTER (s = '{quoted}') FROM t")
        assert (found.columns[0], found.rows) == (text, [(text, 0)])


def test_rows_come_capped_in_batches_or_as_arrays(pair):
    warehouse, sql = pair[0], "SELECT id, s, m, d, ok FROM t ORDER BY id"
    every = warehouse.run(sql, max_rows=9)
    assert not every.truncated
    assert warehouse.run(sql, max_rows=8) == replace(every, rows=every.rows[:8], truncated=True)
    for size in (1, 3, 4, 8):
        batches = list(warehouse.batches(sql, size=size))
        assert [row for each in batches for row in each.rows] == every.rows
        assert [each.truncated for each in batches] == [True] * (8 // size) + [False]
    found = warehouse.arrays(sql, max_rows=4)
    ids, s, m, d, ok = found.columns
    assert (found.truncated, ids.values.tolist(), s.values.tolist()) == (True, [1, 2, 3, 4], [0, 1, 2, -1])
    assert (m.values[:3].tolist(), str(d.values[0]), ok.missing.tolist()) == (
        [1.01, 1.02, 2.5],
        "2023-12-31",
        [False] * 3 + [True],
    )


def test_trinos_tpch_needs_only_its_url(trino, tmp_path):
    (tmp_path / "tieout.yaml").write_text(f"sources: {{tpch: {{url: 'trino://me@127.0.0.1:{trino.port}/tpch'}}}}")
    same_rows_as = {
        "how many orders in 1995": "count(*) FROM orders WHERE year(orderdate) = 1995",
        "how many customers in germany": "count(*) FROM customer WHERE nationkey = 7",
        "total quantity by ship mode": "shipmode, sum(quantity) FROM lineitem GROUP BY 1 ORDER BY 2 DESC",
    }
    with Workspace.open(tmp_path) as workspace:
        for question, sql in same_rows_as.items():
            expected = trino.execute("USE tpch.tiny", f"SELECT {sql}")
            answer = workspace.ask(question)
            assert list(map(tuple, answer.tables[0].rows)) == expected
            assert "smallest, tiny" in answer.reading


def test_trino_samples_a_huge_table_and_ends_a_cancelled_query(trino, tmp_path):
    def running():
        sql = "SELECT count(*) FROM system.runtime.queries WHERE state = 'RUNNING' AND query LIKE 'SELECT sum(%'"
        return trino.execute(sql) != [(0,)]

    cancel, url = threading.Event(), f"trino://me@127.0.0.1:{trino.port}/tpch/sf1000"
    with closing(connected(tmp_path, url, include=["orders"])) as warehouse:
        assert warehouse.catalog.tables["orders"].sampled
        threading.Thread(target=lambda: (eventually(running), cancel.set())).start()
        with pytest.raises(QueryStopped, match="cancelled"):
            warehouse.run("SELECT sum(totalprice) FROM orders", cancel=cancel)
        eventually(lambda: not running())
