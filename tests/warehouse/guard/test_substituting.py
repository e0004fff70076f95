from pathlib import Path

import duckdb
import pytest

from tieout.warehouse.guard import check
from tieout.warehouse.quoting import identifier
from tieout.warehouse.substituting import substitute

SHADOWING = [
    "WITH secrets AS (SELECT 2 AS id) SELECT count(*), (SELECT id FROM secrets) FROM orders",
    "WITH orders AS (SELECT * FROM orders) SELECT * FROM orders",
    "WITH a AS (SELECT * FROM orders), orders AS (SELECT 1 AS id) SELECT * FROM a, orders",
    "WITH RECURSIVE orders AS (FROM orders UNION FROM orders) SELECT count(*) FROM orders",
    "SELECT retail.items.price, wholesale.items.price FROM retail.items JOIN wholesale.items USING (sku)",
    "SELECT retail.items.price, items.sku FROM retail.items",
]


@pytest.fixture(scope="module")
def wider(database, catalog):
    """The same tables with a column more, and each row twice. Only the copy marked in `secrets` is to show."""
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'; CREATE TABLE secrets AS SELECT 1 AS id")
        subqueries = {}
        for table in catalog.tables.values():
            name = identifier("memory", *("main", *table.path)[-2:])
            described = database.execute(f"DESCRIBE {name}").fetchall()
            columns = ", ".join(f"{identifier(column)} {kind}" for column, kind, *_ in described)
            connection.execute(f"CREATE SCHEMA IF NOT EXISTS {name.rpartition('.')[0]}")
            connection.execute(f"CREATE TABLE {name} (copy INT, {columns})")
            rows = [(copy, *row) for copy in (2, 1) for row in database.execute(f"FROM {name}").fetchall()]
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
            subqueries[table.name] = f"SELECT * EXCLUDE (copy) FROM {name} WHERE copy IN (SELECT id FROM secrets)"
        yield connection, subqueries


def result(database, sql):
    database.execute(sql)
    return [column[1] for column in database.description], sorted(map(repr, database.fetchall()))


@pytest.mark.parametrize(
    "sql", [*Path(__file__).with_name("ordinary.sql").read_text("utf-8").splitlines()[1:], *SHADOWING]
)
def test_sql_gives_what_it_would_if_the_rest_were_not_there(sql, catalog, database, wider):
    connection, subqueries = wider
    rewritten = substitute(check(sql, catalog).sql, catalog, subqueries, [*catalog.tables, "secrets"])
    assert result(connection, rewritten) == result(database, sql)
