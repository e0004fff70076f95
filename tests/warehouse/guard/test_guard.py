from dataclasses import replace
from pathlib import Path

import pytest

from tieout.errors import LimitExceeded, QueryError
from tieout.warehouse.guard import check
from tieout.warehouse.guard.syntax import MAX_DEPTH, MAX_NESTING, MAX_SQL_CHARS


def cases(name):
    return Path(__file__).with_name(name).read_text("utf-8").splitlines()[1:]


def result(database, sql):
    database.execute(sql)
    return [column[:2] for column in database.description], sorted(map(repr, database.fetchall()))


@pytest.mark.parametrize("sql", cases("ordinary.sql"))
def test_ordinary_sql_keeps_its_headings_types_and_rows(sql, catalog, database):
    assert result(database, check(sql, catalog).sql) == result(database, sql)


@pytest.mark.parametrize(
    "sql", [*cases("ordinary.sql"), "SELECT (SELECT 'a\n b\r\n' AS \"c\n d\"), E'x\\ny'", "SELECT '__SQLGLOT__LB__'"]
)
def test_setting_long_sql_out_on_lines_changes_nothing(sql, catalog, database):
    assert result(database, check(sql + " " * 100, catalog).sql) == result(database, check(sql, catalog).sql)


def test_only_long_sql_is_set_out_on_lines(catalog):
    short, long = (f"SELECT id FROM orders WHERE status = '{'x' * size}'" for size in (1, 100))
    assert (check(short, catalog).sql, check(long, catalog).sql.splitlines()[2]) == (short, "FROM orders")


@pytest.mark.parametrize("case", cases("refused.sql"))
def test_refusals_name_their_cause(case, catalog):
    sql, cause = case.split(" --> ")
    with pytest.raises(QueryError, match=cause):
        check(sql, catalog)


@pytest.mark.parametrize(
    ("sql", "read"),
    [
        ("SELECT count(*) FROM orders", ""),
        ("SELECT AMOUNT FROM Orders WHERE status = 'x' ORDER BY placed", "amount status placed"),
        ("SELECT * EXCLUDE (placed, id) FROM orders", "customer_id amount status"),
        ("SELECT c.* FROM orders JOIN customers c ON customer_id = c.id", "customer_id id name joined address"),
        ("SELECT c FROM customers c", "id name joined address"),
        ("SELECT #1 FROM customers", "id name joined address"),
        ("SELECT COLUMNS('nam') FROM customers", "id name joined address"),
        ("SELECT b FROM customers t(a, b)", "name"),
        ("SELECT 1 FROM orders NATURAL JOIN customers", "id"),
        ("SELECT address.city, name.upper() FROM customers", "address name"),
        ("SELECT (SELECT max(amount) FROM orders WHERE placed > joined) FROM customers", "amount placed joined"),
        ("SELECT (SELECT placed AS placed) FROM orders", "placed"),
        ("SELECT (SELECT placed FROM range(1)) FROM orders", "placed"),
        ("WITH orders AS (SELECT name AS placed FROM customers) SELECT placed FROM orders", "name"),
        ("SELECT [x + amount FOR x IN [id]] FROM orders", "amount id"),
    ],
)
def test_notes_the_columns_read(sql, read, catalog):
    assert {column for _, column in check(sql, catalog).columns} == set(read.split())


def test_notes_tables_by_their_full_names(catalog):
    checked = check("WITH orders AS (SELECT price FROM RETAIL.items) FROM orders", catalog)
    assert checked.tables == {"retail.items"}
    assert checked.columns == {("retail.items", "price")}


def test_a_schema_may_share_a_name_with_one_of_duckdbs_catalogs(catalog, database):
    assert database.execute(check("SELECT sku FROM temp.items", catalog).sql).fetchall() == [("b",)]


def test_sql_that_would_take_forever_to_parse_is_given_up(catalog):
    with pytest.raises(LimitExceeded, match="too intricately"):
        check("SELECT " + nested("(SELECT 1 LIMIT ", "1", ")", 40), catalog)


def test_comments_do_not_reach_the_database(catalog):
    assert check("select id /* a */ from orders -- b", catalog).sql == "SELECT id FROM orders"


def test_a_remembered_check_does_not_outlast_its_catalog(catalog):
    assert check("FROM orders", catalog) is check("FROM orders", catalog)
    with pytest.raises(QueryError, match="no table"):
        check("FROM orders", replace(catalog, tables={}))


def nested(opening, core, closing, levels):
    return opening * levels + core + closing * levels


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 0" + " + 2 - 1" * 250,
        "SELECT 1 FROM orders WHERE " + " OR ".join(f"id = {n}" for n in range(500)),
        f"SELECT id FROM orders WHERE id IN {tuple(range(5_000))}",
        " UNION ALL ".join(["SELECT 1"] * 300),
        "SELECT " + nested("abs(", "1", ")", MAX_NESTING),
        "SELECT " + nested("date(", "'2024-01-01'", ")", MAX_NESTING),
        "SELECT " + nested("CASE WHEN true THEN ", "1", " END", MAX_NESTING),
        nested("SELECT * FROM (", "SELECT 1", ")", MAX_NESTING),
    ],
    ids=lambda sql: sql[:24],
)
def test_large_sql_inside_the_limits_runs(sql, catalog, database):
    assert result(database, check(sql, catalog).sql) == result(database, sql)


@pytest.mark.parametrize(
    ("sql", "limit"),
    [
        ("SELECT '" + "x" * MAX_SQL_CHARS + "'", MAX_SQL_CHARS),
        ("SELECT " + nested("(", "1", ")", MAX_NESTING + 1), MAX_NESTING),
        ("SELECT 1" + " + 1" * 5_000, MAX_DEPTH),
        ("SELECT " + "- " * 20_000 + "true", MAX_DEPTH),
    ],
    ids=["length", "nesting", "chain", "prefixes"],
)
def test_sql_beyond_a_limit_is_told_the_limit(sql, limit, catalog):
    with pytest.raises(LimitExceeded, match=f"{limit:,}"):
        check(sql, catalog)
