from dataclasses import replace
from datetime import date

import duckdb
import pytest
import sqlglot

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.compiler.text import identifier
from tieout.semantic.model import Field

from .shop import AMOUNT, BILLED, COUNTRY, CUSTOMER, DISPUTED, INVOICES, ISSUED, METHOD, MONTH, NAME, PAID, Q3, by


def test_the_plain_case_is_the_plain_select(model):
    assert compile_query(by((MONTH,), BILLED, where=DISPUTED), model) == (
        "SELECT strftime(date_trunc('month', issued), '%Y-%m') AS month, sum(amount) AS total_invoice_amount "
        "FROM invoices WHERE disputed = 'Yes' GROUP BY date_trunc('month', issued) ORDER BY month"
    )
    assert compile_query(by((COUNTRY,), BILLED, order=(q.Sort(BILLED, descending=True),), limit=5), model) == (
        "SELECT customers.country, sum(invoices.amount) AS total_invoice_amount "
        "FROM invoices LEFT JOIN customers ON customers.id = invoices.customer_id "
        "GROUP BY customers.country ORDER BY total_invoice_amount DESC, country LIMIT 5"
    )


def test_an_orphan_is_a_missing_group(run):
    assert run(by((COUNTRY,), BILLED)) == [("France", 150), ("Spain", 30), (None, 7)]


def test_an_invoice_with_two_card_payments_counts_once(run):
    assert run(by((METHOD,), BILLED)) == [("card", 100), ("cash", 50)]


def test_totals_of_two_tables_do_not_multiply_and_nothing_paid_leaves_all_owed(run):
    owed = q.Arithmetic("-", BILLED, PAID)
    assert run(by((COUNTRY,), BILLED, PAID, owed)) == [
        ("France", 150, 120, 30),
        ("Spain", 30, None, 30),
        (None, 7, None, 7),
    ]


def test_conditions_side_by_side_are_met_by_one_row_unless_exists_starts_afresh(run):
    small = q.Compare("<", AMOUNT, q.Value(60))
    assert run(q.Query("customers", (NAME,), q.All((DISPUTED, small)))) == []
    assert run(q.Query("customers", (NAME,), q.All((DISPUTED, q.Exists("customers", "invoices", small))))) == [("Ada",)]


def test_not_on_many_rows_is_some_row_and_not_exists_is_none(run):
    def names(where):
        return run(q.Query("customers", (NAME,), where, order=(q.Sort(NAME),)))

    assert names(q.Not(DISPUTED)) == [("Ada",), ("Bo",)]
    assert names(q.Not(q.Exists("customers", "invoices", DISPUTED))) == [("Bo",), ("Cy",)]


def test_fewer_than_two_includes_none(run):
    few = q.Compare("<", INVOICES, q.Value(2))
    query = q.Query("customers", (NAME, INVOICES), q.Not(q.Missing(NAME)), (CUSTOMER, NAME), few)
    assert run(query) == [("Bo", 1), ("Cy", 0)]


def test_a_change_reads_the_year_that_the_period_leaves_out(run):
    query = by((q.TimeBucket("month", ISSUED),), q.Change(BILLED, periods=12), where=Q3)
    assert run(query) == [("2024-07", None), ("2024-08", 20), ("2024-09", None)]


def test_a_column_of_years_serves_as_time(run):
    year = q.Column("invoices", "year")
    query = by((year,), q.Change(BILLED), where=q.During(year, date(2024, 1, 1), date(2025, 1, 1)))
    assert run(query) == [(2024, 127)]


def test_a_relationship_to_itself_leads_to_the_manager_or_to_the_reports(run):
    name, via = q.Column("staff", "name"), "staff.manager_id>staff"
    assert run(q.Query("staff", (name, replace(name, via=via)), order=(q.Sort(name),))) == [
        ("Di", None),
        ("Ed", "Di"),
        ("Flo", "Di"),
    ]
    assert run(q.Query("staff", (name,), q.Exists("staff", "staff", via=via))) == [("Di",)]


@pytest.mark.parametrize(
    ("where", "count"),
    [
        (q.Compare(">", q.Column("customers", "zip"), q.Value(9)), 2),
        (q.Compare("=", AMOUNT, q.Value("50")), 1),
        (q.Compare("=", q.Column("invoices", "disputed"), q.Value(False)), 3),
        (q.Compare("=", q.DatePart("month", ISSUED), q.Value(8)), 2),
        (q.Compare(">", q.DatePart("month", ISSUED), q.Value("July")), 3),
        (q.Among(q.Column("customers", "zip"), q.Query("invoices", (q.Value(8),))), 1),
        (q.Compare("=", NAME, q.Value("'; DROP TABLE invoices; --")), 0),
        (q.OneOf(NAME, ()), 0),
    ],
)
def test_values_of_different_kinds_compare_by_meaning(run, where, count):
    assert run(by((), INVOICES, where=where)) == [(count,)]


def test_a_heading_never_hides_a_column(run):
    named = q.Named(q.Arithmetic("*", AMOUNT, q.Value(-1)), "amount")
    assert run(q.Query("invoices", (named,), order=(q.Sort(AMOUNT),), limit=1)) == [(-7,)]


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        (q.Query("customers", (NAME, AMOUNT)), "many rows of invoices"),
        (q.Query("customers", (q.Aggregate("sum", "customers", AMOUNT),)), "many rows of invoices"),
        (q.Query("invoices", (COUNTRY, BILLED)), "no single value for a group"),
        (by((q.Column("staff", "name"),), BILLED), "No relationship leads from invoices to staff"),
        (by((), q.Aggregate("sum", "customers", NAME)), "A number is needed"),
        (by((), q.Aggregate("sum", "invoices", ISSUED)), "A number is needed"),
        (by((), q.Aggregate("percentile", "invoices", AMOUNT)), "needs a fraction"),
        (by((q.TimeBucket("month", NAME),), BILLED), "A date is needed"),
        (by((q.DatePart("hour", ISSUED),), BILLED), "no hour"),
        (by((COUNTRY,), q.Change(BILLED)), "grouped by time"),
        (by((), BILLED, where=q.Compare(">", BILLED, q.Value(1))), "Aggregate cannot be used"),
        (by((), BILLED, where=q.Compare(">", ISSUED, q.Value(2024))), "cannot be compared"),
        (by((), BILLED, where=q.Compare("=", AMOUNT, q.Value("1 OR 1=1"))), "is not one"),
        (by((), BILLED, where=q.During(q.Column("invoices", "year"), Q3.start, Q3.end)), "that period"),
        (by((), BILLED, having=q.Meets("old")), "belongs in `where`"),
        (by((), q.Metric("recent"), where=Q3), "cannot be split or limited by invoice date"),
        (by((MONTH,), q.Metric("recent")), "cannot be split or limited by invoice date"),
        (by((), q.Metric("profit")), 'no metric "profit"'),
        (q.Query("invoices", (q.Column("invoices", "tax"),)), 'no column "tax"'),
        (q.Query("orders", (NAME,)), 'no table "orders"'),
        (q.Query("invoices", ()), "must select something"),
    ],
)
def test_a_query_with_no_single_meaning_is_refused(model, query, complaint):
    with pytest.raises(QueryError, match=complaint):
        compile_query(query, model)


def test_every_keyword_can_be_a_name():
    with duckdb.connect() as connection:
        for (word,) in connection.execute("SELECT keyword_name FROM duckdb_keywords()").fetchall():
            name = identifier(word)
            sql = f"SELECT {name}, {name}.{name} FROM (SELECT 7 AS {name}) AS {name} WHERE {name} > 1 ORDER BY {name}"
            assert connection.execute(sqlglot.transpile(sql, read="duckdb")[0]).fetchall() == [(7, 7)]


def test_sorted_values_need_no_ranking(model):
    model.entities["customers"].fields["country"] = Field("country", "text", "dimension", "country", values=("A", "B"))
    assert "CASE" not in compile_query(by((COUNTRY,), BILLED), model)
