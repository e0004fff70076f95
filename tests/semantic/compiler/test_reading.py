"""What a query says about itself: its reading, its result columns and its stored form."""

from datetime import date, datetime

import pytest

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.codec import dump_query, load_query
from tieout.semantic.reading import describe, read_aloud
from tieout.semantic.results import result_columns

from .shop import AMOUNT, BILLED, COUNTRY, CUSTOMER, DISPUTED, INVOICES, ISSUED, METHOD, MONTH, NAME, PAID, Q3, by

TOP = (q.Sort(BILLED, descending=True),)
DISPUTED_SHARE = q.Arithmetic("/", q.Aggregate("count", "invoices", where=DISPUTED), INVOICES)


@pytest.mark.parametrize(
    ("query", "reading"),
    [
        (
            by((COUNTRY,), BILLED, where=q.All((DISPUTED, Q3)), order=TOP, limit=5),
            "Total invoice amount by country, for invoices where disputed is Yes and invoice date is in Q3 2024; "
            "top 5 by total invoice amount.",
        ),
        (by((), INVOICES, where=DISPUTED), "Number of invoices where disputed is Yes."),
        (by((), DISPUTED_SHARE), "Share of invoices where disputed is Yes."),
        (by((), q.Rollup("avg", BILLED, (CUSTOMER,))), "Average total invoice amount per customer."),
        (
            q.Query(
                "invoices",
                (COUNTRY, NAME, BILLED),
                None,
                (COUNTRY, CUSTOMER, NAME),
                None,
                TOP,
                1,
                (COUNTRY,),
                ties=True,
            ),
            "Total invoice amount by country and customer; top 1 in each country by total invoice amount, with ties.",
        ),
        (
            q.Query("customers", (NAME,), q.Not(q.Exists("customers", "invoices", Q3))),
            "Name of customers with no invoice (where invoice date is in Q3 2024).",
        ),
        (
            q.Query("invoices", (q.Column("invoices", "age"),), q.Meets("old"), order=(q.Sort(ISSUED),)),
            'Age of invoices that meet the "old" rule; sorted by invoice date, earliest first. '
            "Old: issued over 100 days ago. Age: days since issue. As of 31 October 2024.",
        ),
    ],
)
def test_readings(model, query, reading):
    assert read_aloud(query, model) == reading


@pytest.mark.parametrize(
    ("node", "words"),
    [
        (q.Compare(">=", AMOUNT, q.Value(50_000)), "invoice amount is at least $50,000"),
        (q.Compare("=", q.Column("invoices", "year"), q.Value(2024)), "year is 2024"),
        (q.Compare(">", DISPUTED_SHARE, q.Value(0.8)), "(share of invoices (where disputed is Yes)) is above 80%"),
        (q.Compare("!=", COUNTRY, q.Value("Spain")), "country is other than Spain"),
        (q.Not(q.OneOf(COUNTRY, ("Spain", "Trinidad and Tobago"))), 'country is not Spain or "Trinidad and Tobago"'),
        (q.During(ISSUED, date(2024, 1, 1), date(2025, 1, 1)), "invoice date is in 2024"),
        (q.During(ISSUED, None, date(2025, 1, 1)), "invoice date is before 1 January 2025"),
        (
            q.All((DISPUTED, q.Either((q.Missing(NAME), q.Matches(NAME, "a", "start"))))),
            'disputed is Yes and (customer name is missing or customer name starts with "a")',
        ),
        (q.Column("staff", "name", "staff.manager_id>staff"), "employee name (via manager)"),
        (q.Aggregate("max", "invoices", ISSUED), "latest invoice date"),
    ],
)
def test_descriptions(model, node, words):
    assert describe(node, model) == words


def test_result_columns(model):
    query = by((MONTH, COUNTRY), BILLED, q.Share(BILLED), q.Arithmetic("/", BILLED, INVOICES), DISPUTED_SHARE)
    assert [(each.kind, each.unit, each.additive, each.ordered) for each in result_columns(query, model)] == [
        ("time", None, False, True),
        ("category", None, False, False),
        ("measure", "$", True, False),
        ("measure", "%", False, False),
        ("measure", "$", False, False),
        ("measure", "%", False, False),
    ]


def test_a_total_does_not_add_up_when_its_rows_are_in_several_results(model):
    assert [each.additive for each in result_columns(by((METHOD,), BILLED, PAID), model)] == [False, False, True]
    payments = q.Query("payments", (PAID.of, AMOUNT))
    assert [(each.heading, each.additive) for each in result_columns(payments, model)] == [
        ("payment_amount", True),
        ("invoice_amount", False),
    ]


def test_the_stored_form_never_changes():
    when = q.Compare("<", ISSUED, q.Value(datetime(2024, 7, 1, 9, 30)))
    query = q.Query("invoices", (INVOICES,), q.All((when, q.During(ISSUED, date(2024, 1, 1), None))), limit=0)
    issued = {"type": "column", "table": "invoices", "name": "issued"}
    moment = {"type": "value", "value": {"timestamp": "2024-07-01T09:30:00"}}
    tests = [
        {"type": "compare", "operator": "<", "left": issued, "right": moment},
        {"type": "during", "of": issued, "start": {"date": "2024-01-01"}, "end": None},
    ]
    stored = {
        "version": 1,
        "type": "query",
        "table": "invoices",
        "select": [{"type": "aggregate", "function": "count", "table": "invoices"}],
        "where": {"type": "all", "of": tests},
        "limit": 0,
    }
    assert dump_query(query) == stored
    assert load_query(stored) == query


@pytest.mark.parametrize(
    "stored", [None, {"type": "query", "version": 2}, {"type": "query", "version": 1, "select": [{"type": "novel"}]}]
)
def test_an_unreadable_stored_query_is_a_query_error(stored):
    with pytest.raises(QueryError):
        load_query(stored)
