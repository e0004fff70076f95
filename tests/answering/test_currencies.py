"""No total, share, ranking or trend in the text or the chart spans currencies."""

from dataclasses import replace

import pytest

from tieout.parser.outcome import Understood
from tieout.semantic.query import Aggregate, Column, Compare, Query, Share, Sort, TimeBucket, Value

INVOICES = """invoice,customer,date,amount,currency
I1,Acme,2026-01-01,1000,USD
I2,Bolt,2026-02-01,3000,USD
I3,Acme,2026-01-01,90000,JPY
I4,Bolt,2026-02-01,10000,JPY
"""
INVOICE, CUSTOMER, DATE, AMOUNT, CURRENCY = (Column("invoices", name) for name in INVOICES.split()[0].split(","))
TOTAL, MONTH = Aggregate("sum", "invoices", AMOUNT), TimeBucket("month", DATE)
APART = " Amounts in different currencies are not added or compared."


@pytest.fixture(scope="module")
def ask(open_workspace, answer_to):
    workspace = open_workspace({"invoices.csv": INVOICES})
    return lambda outcome: answer_to(workspace, outcome)


def by(*groups, measure=TOTAL):
    return Query("invoices", (*groups, measure), group_by=groups, order=tuple(map(Sort, groups)))


def listing(*columns):
    return Query("invoices", columns, order=(Sort(INVOICE),))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        (by(CURRENCY), "The total amount is 100,000 JPY and 4,000 USD."),
        (
            by(CURRENCY, CUSTOMER),
            "The total amount comes to 100,000 JPY and 4,000 USD. "
            "Acme has the highest total amount in JPY, at 90,000 JPY, or 90% of the total. "
            "Bolt has the highest total amount in USD, at 3,000 USD, or 75% of the total.",
        ),
        (
            by(CURRENCY, MONTH),
            "The total amount comes to 100,000 JPY and 4,000 USD. "
            "The total amount in JPY fell 88.9%, from 90,000 JPY in January 2026 to 10,000 JPY in February 2026. "
            "The total amount in USD rose 200%, from 1,000 USD in January 2026 to 3,000 USD in February 2026, "
            "its peak.",
        ),
        (
            listing(INVOICE, AMOUNT, CURRENCY),
            "There are 4 invoices: I1, I2, I3 and I4. Their amount comes to 4,000 USD and 100,000 JPY.",
        ),
        (listing(INVOICE, AMOUNT), "There are 4 invoices: I1, I2, I3 and I4."),
    ],
)
def test_each_currency_is_told_apart(ask, query, text):
    assert ask(query).text == text + APART


@pytest.mark.parametrize(
    "query",
    [by(measure=Aggregate("max", "invoices", AMOUNT)), by(CUSTOMER), by(CURRENCY, CUSTOMER, measure=Share(TOTAL))],
)
def test_a_figure_that_mixes_them_says_so_and_is_not_drawn(ask, query):
    answer = ask(query)
    assert "mixed, with no conversion" in answer.text
    assert "has the highest" not in answer.text
    assert answer.chart is None


def test_the_first_of_a_mixed_ranking_is_not_called_the_highest(ask):
    top = replace(listing(INVOICE, AMOUNT, CURRENCY), order=(Sort(AMOUNT, descending=True),), limit=1)
    assert ask(top).text == (
        "For invoice I3, the amount is 90,000 JPY and the currency is JPY. "
        "The invoices are in several currencies, and are ranked by the number alone, with no conversion."
    )


def test_one_currency_and_counts_add_up_as_usual(ask):
    in_dollars = replace(by(CUSTOMER), where=Compare("=", CURRENCY, Value("USD")))
    assert ask(in_dollars).text.endswith("The total across the 2 customers is 4,000.")
    assert ask(by(CURRENCY, measure=Aggregate("count", "invoices"))).text.endswith("the 2 currencies is 4.")


def test_they_are_neither_stacked_nor_sliced(ask):
    assert ask(by(CURRENCY, MONTH)).chart["encoding"]["y"]["stack"] is None
    answer = ask(Understood(by(CURRENCY), 1, chart="pie"))
    assert answer.chart["mark"]["type"] == "bar"
    assert answer.text.endswith("A pie chart would need amounts in one currency.")
