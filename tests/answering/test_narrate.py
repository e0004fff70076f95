from dataclasses import replace
from datetime import date, timedelta

import pytest

from tieout.parser.outcome import Understood
from tieout.semantic.query import (
    Aggregate,
    Change,
    Column,
    Compare,
    During,
    Query,
    Running,
    Share,
    Sort,
    TimeBucket,
    Value,
)

ORDERS = """order_id,region,store,amount,refund
1,North,Store 7,"$1,000.10",-5
2,North,Store 8,"$2,000.20",10
3,South,Store 9,$500.00,-30
4,East,Store 10,$500.00,4
5,West,Store 11,$250.00,2
"""
TAGS = "tag_id,order_id,tag\n1,1,gift\n2,1,rush\n3,2,rush\n4,3,gift\n"
# One sale a day from 1 January to 10 May 2024, worth 10 times its month.
DAYS = [date(2024, 1, 1) + timedelta(days=n) for n in range(131)]
SALES = "sale_id,sold_on,amount\n" + "".join(f"{n},{day},{10 * day.month}\n" for n, day in enumerate(DAYS))
BUDGET = "month,amount\n2024-01-01,100\n2024-02-01,90\n2024-03-01,80\n"
READINGS = "reading_id,meter,amount\n" + "".join(f"{n},m{n // 2:05},{n}\n" for n in range(42_000))

REGION, STORE, AMOUNT = (Column("orders", name) for name in ("region", "store", "amount"))
TOTAL, COUNT = Aggregate("sum", "orders", AMOUNT), Aggregate("count", "orders")
BY_REGION = Query("orders", (REGION, TOTAL), group_by=(REGION,), order=(Sort(TOTAL, descending=True),))
NOWHERE = Compare(">", AMOUNT, Value(9000))
MONTH, SOLD = TimeBucket("month", Column("sales", "sold_on")), Aggregate("sum", "sales", Column("sales", "amount"))
BY_MONTH = Query("sales", (MONTH, SOLD), group_by=(MONTH,), order=(Sort(MONTH),))


@pytest.fixture(scope="module")
def ask(open_workspace, answer_to):
    files = {"orders": ORDERS, "tags": TAGS, "sales": SALES, "budget": BUDGET, "readings": READINGS}
    config = "relationships:\n- {from: tags.order_id, to: orders.order_id}\n"
    workspace = open_workspace({f"{name}.csv": text for name, text in files.items()} | {"tieout.yaml": config})
    return lambda outcome: answer_to(workspace, outcome)


def grouped(table, column, *measures):
    return Query(table, (column, *measures), group_by=(column,), order=(Sort(column),))


def test_a_single_figure_is_stated_exactly_with_its_unit(ask):
    answer = ask(Query("orders", (TOTAL,)))
    assert answer.text == "The total amount is $4,250.30."
    assert answer.tables[0].rows == [[4250.3]]
    assert answer.chart is None


@pytest.mark.parametrize("select", [(TOTAL,), (COUNT,), (STORE,), (TOTAL, COUNT)])
def test_nothing_matching_is_said_and_no_amount_is_made_up(ask, select):
    text = ask(Query("orders", select, where=NOWHERE)).text
    assert "no orders" in text.lower()
    assert "$0" not in text


def test_the_leader_and_its_share(ask):
    assert ask(BY_REGION).text == (
        "North has the highest total amount, at $3,000.30, or 70.6% of the total. "
        "The lowest is $250, for West. The total across the 4 regions is $4,250.30."
    )


@pytest.mark.parametrize(
    "query",
    [
        grouped("orders", REGION, Aggregate("avg", "orders", AMOUNT)),
        grouped("orders", Column("tags", "tag"), TOTAL),
        grouped("orders", REGION, Aggregate("sum", "orders", Column("orders", "refund"))),
        replace(BY_REGION, limit=3),
        replace(BY_REGION, having=Compare(">", TOTAL, Value(300))),
    ],
    ids=["averages", "overlapping groups", "negative parts", "top N", "having"],
)
def test_no_share_where_the_rows_are_not_parts_of_a_whole(ask, query):
    text = ask(query).text
    assert "highest" in text
    assert "%" not in text


def test_ties_are_stated(ask):
    assert "1 more region ties with the last one shown." in ask(replace(BY_REGION, limit=2)).text
    by_store = replace(grouped("orders", STORE, TOTAL), where=Compare("<", AMOUNT, Value(600)))
    assert ask(by_store).text.startswith(
        "Store 10 and Store 9 tie for the highest total amount where order amount is below $600, at $500 each."
    )


def test_the_trend_leaves_out_an_incomplete_last_period(ask):
    assert ask(BY_MONTH).text == (
        "The total amount comes to 3,520 over 5 months. It rose 287.1%, from 310 in January 2024 to 1,200 in "
        "April 2024, its peak. The data covers only part of May 2024: it ends on 10 May 2024."
    )


def test_a_period_cut_short_by_the_filter_is_incomplete_too(ask):
    text = ask(replace(BY_MONTH, where=During(MONTH.of, date(2024, 1, 15), date(2024, 4, 1)))).text
    assert "from 580 in February 2024 to 930 in March 2024" in text
    assert text.endswith("The dates asked for cover only part of January 2024.")


def test_a_date_that_stands_for_its_month_is_complete(ask):
    month = TimeBucket("month", Column("budget", "month"))
    text = ask(grouped("budget", month, Aggregate("sum", "budget", Column("budget", "amount")))).text
    assert "fell 20%, from 100 in January 2024 to 80 in March 2024" in text
    assert "part of" not in text


def test_no_change_is_claimed_for_an_incomplete_period(ask):
    text = ask(replace(BY_MONTH, select=(MONTH, Change(SOLD, relative=True)))).text
    assert "-58.33%" not in text
    assert "only part of May 2024" in text


def test_observations_come_from_the_whole_of_a_truncated_result(ask):
    meter, amount = Column("readings", "meter"), Column("readings", "amount")
    answer = ask(grouped("readings", meter, Aggregate("sum", "readings", amount)))
    assert (len(answer.tables[0].rows), answer.tables[0].truncated) == (1000, True)
    assert answer.text.startswith(f"Meter m20999 has the highest total amount, at {41_998 + 41_999:,}")
    assert f"across the 21,000 meters is {sum(range(42_000)):,}" in answer.text
    assert answer.text.endswith("The table shows the first 1,000 of 21,000 rows.")
    assert answer.chart["title"] == "First 30 of 21,000 rows"

    listing = ask(Query("readings", (Column("readings", "reading_id"), amount), order=(Sort(meter),)))
    assert "42,000 readings" in listing.text
    assert "41,999" in listing.text


@pytest.mark.parametrize(
    ("query", "mark"),
    [
        (BY_REGION, "bar"),
        (BY_MONTH, "line"),
        (replace(BY_MONTH, select=(MONTH, Running(SOLD))), "area"),
        (replace(BY_REGION, select=(REGION, TOTAL, Share(TOTAL))), "arc"),
        (Query("orders", (STORE, REGION)), None),
    ],
)
def test_the_chart_follows_the_shape(ask, query, mark):
    spec = ask(query).chart
    assert (spec and spec["mark"]["type"]) == mark


@pytest.mark.parametrize(("kind", "mark"), [("pie", "arc"), ("line", "line"), ("area", "area"), ("none", None)])
def test_the_chart_asked_for(ask, kind, mark):
    spec = ask(Understood(BY_REGION, 1, chart=kind)).chart
    assert (spec and spec["mark"]["type"]) == mark
    if spec:
        fields = {channel["field"] for channel in spec["encoding"].values() if "field" in channel}
        assert all(fields <= set(point) for point in spec["data"]["values"])


def test_there_is_no_pie_of_figures_that_do_not_add_up(ask):
    answer = ask(Understood(grouped("orders", REGION, Aggregate("avg", "orders", AMOUNT)), 1, chart="pie"))
    assert answer.chart["mark"]["type"] == "bar"
    assert answer.text.endswith("A pie chart would need figures that add up to a whole.")


def test_a_second_figure_is_summed_up_too(ask):
    text = ask(replace(BY_REGION, select=(REGION, TOTAL, COUNT))).text
    assert text.endswith("The number of orders comes to 5, and is highest for North, at 2.")


def test_a_running_total_reaches_its_last_figure(ask):
    text = ask(replace(BY_MONTH, select=(MONTH, Running(SOLD)))).text
    assert text.startswith("The running total amount reaches 3,520 in May 2024. The data covers only part of May")


def test_figures_of_one_kind_and_size_are_drawn_together(ask):
    some = replace(TOTAL, where=Compare(">", AMOUNT, Value(1500)))
    spec = ask(grouped("orders", REGION, TOTAL, some)).chart
    north = [each["value"] for each in spec["data"]["values"] if each["c0"] == "North"]
    assert north == [3000.3, 2000.2]
    assert spec["encoding"]["color"]["field"] == spec["encoding"]["yOffset"]["field"] == "figure"
    assert "color" not in ask(grouped("orders", REGION, TOTAL, COUNT)).chart["encoding"]


def test_a_chart_that_would_mislead_is_explained(ask):
    refunds = grouped("orders", REGION, Aggregate("sum", "orders", Column("orders", "refund")))
    answer = ask(Understood(refunds, 1, chart="pie"))
    assert answer.chart["mark"]["type"] == "bar"
    assert answer.text.endswith("A pie chart would need values that are not negative.")


def test_a_rows_figure_is_not_said_of_its_group(ask):
    text = ask(Query("orders", (REGION, AMOUNT))).text
    assert text.endswith("The highest amount is $2,000.20, for one order whose region is North.")
