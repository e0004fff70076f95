import threading

import pytest

from tieout import Workspace
from tieout.access import OWNER
from tieout.errors import QueryError, QueryRefused
from tieout.steps.executor import Executor
from tieout.steps.vetting import Flawed, vet

FILES = {
    "customers.csv": "customer_id,customer_name,region\n11,Acme,North\n12,Beta,South\n13,Core,North\n",
    "orders.csv": "order_id,customer_id,total,status,placed\n"
    "1,11,70,Completed,2024-01-05\n2,11,30,On Hold,2024-02-01\n3,12,30,Completed,2024-03-09\n",
    "parcels.csv": "parcel_id,order_id,carrier,weight\n101,1,Air,2\n102,1,Air,3\n103,1,Sea,4\n104,3,Sea,1\n",
    "notes.csv": "note_id,order_id,remark\n201,1,late\n202,1,fragile\n",
    "tieout.yaml": """
as_of: 2024-03-31
tables:
  orders:
    columns:
      age: {sql: as_of - placed, kind: integer}
rules:
  large: {table: orders, where: total >= 50}
""",
}
PARCELS = "orders o JOIN parcels p ON p.order_id = o.order_id"
BOTH = f"{PARCELS} JOIN notes n ON n.order_id = o.order_id"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("vetting")
    for name, text in FILES.items():
        (root / name).write_text(text)
    with Workspace.open(root) as workspace:
        known = workspace._knowledge
        executor = Executor(
            known.current().model, known.warehouse, known.library, OWNER, lambda event: None, threading.Event()
        )
        yield lambda sql: workspace.sql(vet(sql, executor, known.warehouse.values).sql).rows


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (f"SELECT sum(o.total) FROM {BOTH}", [[70]]),
        (f"SELECT sum(o.total) FROM {BOTH.replace('JOIN', 'LEFT JOIN')}", [[130]]),
        ("SELECT sum(total) FROM parcels p, orders o WHERE p.order_id = o.order_id AND carrier = 'Air'", [[70]]),
        (f"SELECT avg(o.total) FROM {PARCELS}", [[50]]),
        ("SELECT count(*) FROM orders WHERE status = 'completed'", [[2]]),
        ("SELECT count(*) FROM orders WHERE status IN ('on_hold', 'COMPLETED')", [[3]]),
        ('SELECT count(*) FROM orders WHERE status = "Completed"', [[2]]),
        ("SELECT count(*) FROM orders WHERE lower(status) = 'Completed'", [[2]]),
        ("SELECT count(*) FROM orders WHERE status LIKE '%hold%'", [[1]]),
        ("WITH a AS (SELECT * FROM orders) SELECT count(*) FROM a WHERE status = 'completed'", [[2]]),
        ("<think>SELECT 1</think>```sql\nSELECT count(*) FROM `orders`;\n```", [[3]]),
        ("SELECT count(*) FROM orders WHERE coalesce(status, '') = 'completed'", [[2]]),
        ("SELECT max(CustomerName) FROM customer", [["Core"]]),
        (f"SELECT sum(o.weight) FROM {PARCELS}", [[10]]),
        (f"SELECT max(order_id) FROM {PARCELS}", [[3]]),
        ("SELECT region, sum(total) FROM orders GROUP BY region ORDER BY 1", [["North", 100], ["South", 30]]),
        ("SELECT order_id, age FROM orders WHERE large", [[1, 86]]),
        ("SELECT max(age) FROM (SELECT * FROM orders)", [[86]]),
        ("SELECT count(*) FROM orders WHERE placed > current_date - 30 AND placed <= as_of", [[1]]),
    ],
)
def test_what_is_certain_is_mended(run, sql, rows):
    assert run(sql) == rows


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (f"SELECT sum(p.weight), count(*), count(DISTINCT o.order_id), max(o.total) FROM {PARCELS}", [[10, 4, 2, 70]]),
        (f"SELECT sum(p.weight * o.total) FROM {PARCELS}", [[660]]),
        ("SELECT sum(weight) FROM orders JOIN parcels USING (order_id) JOIN customers USING (customer_id)", [[10]]),
        (
            "WITH w AS (SELECT order_id, sum(weight) AS kg FROM parcels GROUP BY 1) "
            "SELECT sum(total), sum(kg) FROM orders o LEFT JOIN w ON w.order_id = o.order_id",
            [[130, 10]],
        ),
        ("SELECT sum(total / whole) FROM orders, (SELECT max(total) * 1.0 + 60 AS whole FROM orders)", [[1]]),
        (
            "SELECT band, sum(total) FROM orders JOIN (VALUES ('low', 0, 50), ('high', 50, 99)) b(band, lo, hi) "
            "ON total >= lo AND total < hi GROUP BY band ORDER BY band",
            [["high", 70], ["low", 60]],
        ),
        (f"SELECT sum(total) FROM (SELECT DISTINCT o.order_id, total FROM {PARCELS})", [[100]]),
        ("SELECT total AS t FROM orders UNION SELECT weight FROM parcels ORDER BY t DESC LIMIT 1", [[70]]),
        ("WITH p AS (SELECT DATE '2024-01-31' AS as_of) SELECT count(*) FROM orders, p WHERE placed <= as_of", [[1]]),
        (
            "WITH p AS (SELECT 60 AS days) "
            "SELECT 'Last 60 days', count(*), 100.0 FROM orders, p WHERE placed > as_of - days",
            [["Last 60 days", 2, 100]],
        ),
        ("SELECT avg(total) FROM parcels JOIN orders USING (order_id)", [[60]]),
        (
            f"SELECT carrier, sum(total) FROM (SELECT DISTINCT o.order_id, total, carrier FROM {PARCELS}) "
            "GROUP BY 1 ORDER BY 1",
            [["Air", 70], ["Sea", 100]],
        ),
        ("SELECT sum(total) AS s FROM orders HAVING s > 1 ORDER BY s", [[130]]),
        (
            "SELECT max(date_diff('day', placed, DATE '2024-01-06')), min(extract(year FROM placed)) FROM orders",
            [[1, 2024]],
        ),
    ],
)
def test_sound_sql_is_left_alone(run, sql, rows):
    assert run(sql) == rows


@pytest.mark.parametrize(
    ("sql", "remedy"),
    [
        (f"SELECT sum(o.total), count(*) FROM {BOTH}", "once for each row of parcels and notes"),
        (f"SELECT carrier, sum(o.total) FROM {PARCELS} GROUP BY carrier", "once for each row of parcels"),
        (f"SELECT sum(o.total), sum(p.weight) FROM {BOTH}", "subquery of its own"),
        (f"SELECT sum(CASE WHEN p.carrier = 'Air' THEN o.total END) FROM {PARCELS}", "once for each row"),
        (f"WITH j AS (SELECT o.total AS t FROM {BOTH}) SELECT sum(t) FROM j", "once for each row"),
        (f"SELECT sum(total) FROM (SELECT o.*, carrier FROM {PARCELS})", "once for each row"),
        ("SELECT sum(total) FROM orders JOIN parcels USING (order_id)", "once for each row"),
        (f"SELECT sum(o.total) OVER (), carrier FROM {PARCELS}", "once for each row"),
        (f"SELECT sum(DISTINCT o.total) FROM {PARCELS}", "equal amounts"),
        (f"SELECT count(*) FROM {BOTH}", "combinations"),
        (f"SELECT count(o.order_id) FROM {PARCELS}", "count\\(DISTINCT"),
        ("SELECT count(*) FROM orders WHERE status = 'Shipped'", "Its values are 'Completed', 'On Hold'"),
        (f"SELECT sum(o.total - coalesce(p.weight, 0)) FROM {PARCELS}", "once for each row"),
        (f"SELECT sum(total) FROM (SELECT total, count(*) OVER () AS n FROM {PARCELS})", "once for each row"),
        (f"SELECT sum(total) FROM (SELECT DISTINCT o.order_id, total, carrier FROM {PARCELS})", "once for each row"),
        (f"SELECT sum(total) FROM (SELECT total, carrier, count(*) FROM {PARCELS} GROUP BY 1, 2)", "once for each row"),
        (
            f"SELECT sum(total) FROM (SELECT total FROM orders UNION ALL SELECT total FROM {PARCELS})",
            "once for each row",
        ),
        ("SELECT count(*), sum(weight) FROM orders", "It is in parcels"),
        ("SELECT count(*) FROM orders WHERE \"carrier\" <> 'Air'", "It is in parcels"),
        ("SELECT count(*) FROM orders WHERE status ILIKE 'shipped'", "Its values are"),
        ("SELECT CAST(4200 AS INT) FROM orders", "comes from no column"),
        ("SELECT totl FROM orders", 'Did you mean "total"'),
        ("SELECT carrier FROM orders", "It is in parcels"),
        ("SELECT 1 FROM orders o JOIN customers c ON c.customer_id = o.order_id", "orders.customer_id = customers"),
        ("SELECT 7 AS revenue", "reads no table"),
        ("SELECT x FROM (SELECT 4200 AS x FROM orders)", "comes from no column"),
    ],
)
def test_the_rest_is_returned_with_its_remedy(run, sql, remedy):
    with pytest.raises(Flawed, match=remedy):
        run(sql)


def test_the_guard_still_has_the_last_word(run):
    with pytest.raises(QueryRefused):
        run("DELETE FROM orders")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT t.total FROM (SELECT t.total FROM orders) t",
        "SELECT a.total FROM (SELECT b.total FROM orders) a, (SELECT a.total FROM orders) b",
    ],
)
def test_a_column_that_is_defined_by_itself_is_an_error_in_the_query(run, sql):
    with pytest.raises(QueryError):
        run(sql)
