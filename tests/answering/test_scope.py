"""The text says what a figure is of: its filter, the date that it goes by, and how much of a period there is."""

from datetime import date, timedelta

import pytest

from tieout.semantic.query import (
    Aggregate,
    Arithmetic,
    Band,
    Column,
    Compare,
    DateDiff,
    During,
    Either,
    Named,
    Not,
    Query,
    Rollup,
    Sort,
    TimeBucket,
    Value,
)

# An order of 10 a day from 1 October to 14 December 2024. Every fifth is fraud.
DAYS = [date(2024, 10, 1) + timedelta(days=n) for n in range(75)]
FILES = {
    "orders.csv": "order_id,customer_id,order_date,amount,is_fraud,channel\n"
    + "".join(
        f"{n},{n % 3 + 1},{day},10,{int(n % 5 == 0)},{'Web' if n < 25 else 'Store'}\n" for n, day in enumerate(DAYS)
    ),
    "customers.csv": "customer_id,name,signup_date\n1,Acme,2022-03-09\n2,Bolt,2023-05-02\n3,Cirrus,2023-06-20\n",
    "targets.csv": "quarter_end,amount\n2024-03-31,5\n2024-06-30,6\n2024-09-30,7\n2024-12-31,8\n",
}
DATE, AMOUNT, FRAUD, CHANNEL = (Column("orders", name) for name in ("order_date", "amount", "is_fraud", "channel"))
TOTAL, COUNT = Aggregate("sum", "orders", AMOUNT), Aggregate("count", "orders")
NOVEMBER = During(DATE, date(2024, 11, 1), date(2024, 12, 1))
DECEMBER = During(DATE, date(2024, 12, 1), date(2025, 1, 1))
MONTHS = Band(DATE, (("2024-12", DECEMBER), ("2024-11", NOVEMBER)))
SIGNED_UP = During(Column("customers", "signup_date"), date(2023, 1, 1), date(2024, 1, 1))
IS_FRAUD, ON_THE_WEB = Compare("=", FRAUD, Value(1)), Compare("=", CHANNEL, Value("Web"))
PART = " The data covers only part of December 2024: it ends on 14 December 2024."


@pytest.fixture(scope="module")
def ask(open_workspace, answer_to):
    workspace = open_workspace(FILES)
    return lambda query: answer_to(workspace, query)


def orders(*select, where=None, by=None):
    groups = (by,) if by else ()
    return Query("orders", (*groups, *select), where, groups, order=tuple(map(Sort, groups)))


def total(where):
    return Aggregate("sum", "orders", AMOUNT, where)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        (orders(TOTAL, where=DECEMBER), "The total amount in December 2024 is 140."),
        (
            orders(TOTAL, where=Either((DECEMBER, NOVEMBER)), by=MONTHS),
            "The total amount is 140 in December 2024, against 300 in November 2024.",
        ),
        (
            orders(total(NOVEMBER), total(DECEMBER)),
            "The total amount in November 2024 is 300 and the total amount in December 2024 is 140.",
        ),
        (orders(Rollup("avg", TOTAL, (TimeBucket("month", DATE),))), "The average amount per month is 250."),
    ],
    ids=["filter", "band", "compared figures", "average month"],
)
def test_a_period_that_the_data_covers_in_part_is_named(ask, query, text):
    assert ask(query).text == text + PART


def test_a_period_that_the_data_does_not_reach_is_named(ask):
    text = ask(orders(total(During(DATE, date(2024, 9, 1), date(2024, 10, 1))), total(NOVEMBER))).text
    assert text.endswith("The data covers none of September 2024: it starts on 1 October 2024.")


def test_a_date_that_closes_its_quarter_stands_for_all_of_it(ask):
    in_2024 = During(Column("targets", "quarter_end"), date(2024, 1, 1), date(2025, 1, 1))
    text = ask(Query("targets", (Aggregate("sum", "targets", Column("targets", "amount")),), in_2024)).text
    assert text.endswith(" is 26.")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        (orders(TOTAL, where=NOVEMBER), "The total amount in November 2024 is 300."),
        (orders(TOTAL, where=Not(DECEMBER)), "The total amount where order date is not in December 2024 is 610."),
        (orders(TOTAL, where=SIGNED_UP), "The total amount where signup date is in 2023 is 500."),
        (orders(COUNT, where=IS_FRAUD), "There are 15 orders marked fraud."),
        (orders(COUNT, where=Not(IS_FRAUD)), "There are 60 orders not marked fraud."),
        (
            orders(COUNT, where=Compare(">", DateDiff("day", DATE, Value(date(2024, 10, 9))), Value(5))),
            "There are 3 orders where order date is more than 5 days before 9 October 2024.",
        ),
        (
            orders(
                Named(Arithmetic("/", Aggregate("count", "orders", where=ON_THE_WEB), COUNT), "share", "%"),
                where=IS_FRAUD,
            ),
            "The share of orders where channel is Web (among orders marked fraud) is 33.33%.",
        ),
        (
            orders(TOTAL, by=FRAUD),
            "The total amount is 600 for orders not marked fraud, against 150 for orders marked fraud.",
        ),
        (
            orders(COUNT, where=IS_FRAUD, by=CHANNEL),
            "Store has the highest number of orders marked fraud, at 10, or 66.7% of the total. "
            "The lowest is 5, for Web. The total across the 2 channels is 15.",
        ),
        (
            orders(Aggregate("count", "orders", Column("orders", "customer_id"), distinct=True)),
            "The number of different customers is 3.",
        ),
    ],
)
def test_a_figure_is_said_with_its_filter(ask, query, text):
    assert ask(query).text == text


def test_a_count_of_lasting_things_names_its_date(ask):
    text = ask(Query("customers", (Aggregate("count", "customers"),), SIGNED_UP)).text
    assert text.startswith("There are 2 customers where signup date is in 2023.")


def test_a_reversed_sign_is_left_to_the_reading(ask):
    answer = ask(orders(Aggregate("sum", "orders", Arithmetic("*", Value(-1), AMOUNT))))
    assert answer.text == "The total amount is -750."
    assert answer.reading.endswith("amount (sign reversed).")
