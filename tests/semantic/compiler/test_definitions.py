import pytest

from tieout.errors import ConfigError
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Field, MetricDefinition

from .shop import BILLED, CUSTOMER, DISPUTED, by


def derive(model, table, **definitions):
    for name, sql in definitions.items():
        model.entities[table].fields[name] = Field(name, "decimal", "measure", name, sql=sql)
    return q.Column(table, next(iter(definitions)))


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        ("(SELECT sum(amount) FROM invoices WHERE customer_id = customers.id)", [150, 30, None]),
        ("SELECT max(age) FROM Invoices i WHERE i.customer_id = customers.id -- the oldest", [118, 438, None]),
        ("(SELECT count(*) FROM customers c WHERE c.country = customers.country)", [2, 1, 2]),
        (
            "(SELECT sum(p.amount) FROM payments p JOIN invoices i ON i.id = invoice_id "
            "WHERE customer_id = customers.id)",
            [120, None, None],
        ),
        (
            "(SELECT count(*) FROM invoices JOIN payments USING (id) WHERE coalesce(age, 0) > 100 * length(name))",
            [1, 1, 1],
        ),
        (
            "(WITH sums AS (SELECT customer_id AS who, sum(amount) AS total FROM invoices GROUP BY who) "
            "SELECT total FROM sums WHERE who = id)",
            [150, 30, None],
        ),
        (
            "(SELECT n FROM (SELECT customer_id, count(*) AS n FROM invoices GROUP BY 1) t WHERE t.customer_id = id)",
            [2, 1, None],
        ),
        ("list_sum(list_transform([1, 2], lambda x: x * id))", [3, 6, 9]),
        ("CASE WHEN name = 'as_of; name' THEN 0 ELSE year(as_of) END", [2024, 2024, 2024]),
    ],
)
def test_a_field_is_any_expression(model, run, sql, values):
    column = derive(model, "customers", x=sql)
    assert [value for (value,) in run(q.Query("customers", (column,), order=(q.Sort(CUSTOMER),)))] == values


def test_a_subquery_is_written_once_and_is_not_captured_by_the_table_around_it(model, run):
    owed = derive(
        model, "customers", owed="(SELECT coalesce(sum(amount), 0) FROM invoices WHERE customer_id = customers.id)"
    )
    query = by((owed,), BILLED, where=q.Not(q.Compare("<", owed, q.Value(100))))
    assert compile_query(query, model).count("COALESCE(SUM") == 1
    assert run(query) == [(150, 150), (None, 7)]


def test_a_filter_on_a_metric_reaches_each_of_its_aggregates(model, run):
    sql = "count(*) FILTER (WHERE amount > 60 OR amount < 10) + percentile_cont(0.5) WITHIN GROUP (ORDER BY amount)"
    model.metrics["x"] = MetricDefinition("x", "invoices", sql, "x")
    assert run(by((), q.Metric("x"), q.Metric("x", DISPUTED))) == [(2 + 40, 1 + 100)]


@pytest.mark.parametrize(
    ("definitions", "complaint"),
    [
        ({"a": "b + 1", "b": "a + 1"}, "customers.a → customers.b → customers.a"),
        ({"a": "(SELECT max(a) FROM customers c)"}, "in terms of itself"),
        ({"a": "contry"}, 'customers has no such column. Did you mean "country"'),
        ({"a": "(SELECT count(*) FROM invoice)"}, 'not a table. Did you mean "invoices"'),
        ({"a": "invoices.amount"}, "does not point to one row of invoices"),
        ({"a": "(SELECT sum(amount) FROM invoices, payments)"}, "several tables"),
        ({"a": "sum(id)"}, "Make it a metric"),
        ({"a": "sum(id) OVER ()"}, "window function"),
        ({"a": "id +"}, "not valid SQL"),
        ({"a": "'open"}, "not valid SQL"),
        ({"a": "1; DROP TABLE customers"}, "one SQL expression"),
        ({"a": "DELETE FROM customers"}, "one SQL expression"),
    ],
)
def test_a_faulty_field_is_named(model, definitions, complaint):
    with pytest.raises(ConfigError, match=complaint):
        compile_query(q.Query("customers", (derive(model, "customers", **definitions),)), model)


@pytest.mark.parametrize(("sql", "complaint"), [("amount", "needs an aggregate"), ("sum(amount) / id", '"id" outside')])
def test_a_faulty_metric_is_named(model, sql, complaint):
    model.metrics["x"] = MetricDefinition("x", "invoices", sql, "x")
    with pytest.raises(ConfigError, match=f"metric x .*{complaint}"):
        compile_query(by((), q.Metric("x")), model)
