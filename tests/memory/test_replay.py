"""What a model planned is run again, for as long as it is still right."""

import subprocess
import sys

import pytest

from tieout.access import Principal
from tieout.steps.plan import Search

TOTAL = "SELECT sum(amount) AS total FROM orders"
TOP = "SELECT customer, sum(amount) AS total FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT {}"
BETWEEN = TOTAL + " WHERE order_date >= DATE '{}' AND order_date < DATE '{}'"
POLICY = (
    "# Orders\n\n## Large orders\n\nAn order is large when its amount is over $400.\n\n## Returns\n\nWe take none.\n"
)
ROLES = "roles:\n  north: {tables: orders, rows: {orders: region = 'North'}}\n"


def test_the_replayed_number_moves_with_the_data(shop):
    before = shop.plan("total amount of completed orders", TOTAL + " WHERE status = 'Completed'")
    shop.add_order(1000)
    after = shop.ask("What is the sum of the amount of all completed orders?")
    assert after.route == "memory"
    assert after.tables[0].rows == [[before.tables[0].rows[0][0] + 1000]]
    assert f"{after.tables[0].rows[0][0]:,.2f}" in after.text
    assert after.reading.startswith('Ran the plan that a model made for "total amount of completed orders".')


def test_a_replay_is_streamed_as_memory(same_shop):
    same_shop.plan("total amount", TOTAL)
    events = list(same_shop.workspace.stream("Total amount?"))
    assert {event.route for event in events if event.type == "plan"} == {"memory"}
    assert [event.tool for event in events if event.type == "tool_end"] == ["sql"]


@pytest.mark.parametrize(
    ("question", "sql", "asked", "right"),
    [
        ("top 5 customers by amount", TOP.format(5), "top three customers by amount", TOP.format(3)),
        (
            "total amount in North",
            TOTAL + " WHERE region = 'North'",
            "total amount in east",
            TOTAL + " WHERE region = 'East'",
        ),
        (
            "total amount of orders over $300",
            TOTAL + " WHERE amount > 300",
            "total amount of orders above $99.50",
            TOTAL + " WHERE amount > 99.5",
        ),
        (
            "total amount in April 2024",
            BETWEEN.format("2024-04-01", "2024-05-01"),
            "total amount in Q4 2023",
            BETWEEN.format("2023-10-01", "2024-01-01"),
        ),
        (
            "total amount in April 2024",
            TOTAL + " WHERE order_date BETWEEN '2024-04-01' AND '2024-04-30 23:59:59'",
            "total amount in February 2024",
            BETWEEN.format("2024-02-01", "2024-03-01"),
        ),
        (
            "total amount in 2024",
            TOTAL + " WHERE year(order_date) = 2024",
            "total amount in 2023",
            BETWEEN.format("2023-01-01", "2024-01-01"),
        ),
        (
            "total amount since March 2024",
            TOTAL + " WHERE order_date >= '2024-03-01'",
            "total amount since 2024",
            BETWEEN.format("2024-01-01", "2030-01-01"),
        ),
        (
            "top 2 customers by amount of orders over 100",
            TOP.format(2).replace("GROUP", "WHERE amount > 100 GROUP"),
            "top 100 customers by amount of orders over 2",
            TOP.format(100),
        ),
    ],
)
def test_changed_literals_are_rebound(same_shop, question, sql, asked, right):
    same_shop.plan(question, sql)
    answer = same_shop.ask(asked)
    assert (answer.route, answer.tables[0].rows) == ("memory", same_shop.truth(right))
    assert answer.reading.startswith("Adapted")


@pytest.mark.parametrize(
    ("question", "sql", "asked"),
    [
        (
            "top 5 customers by amount",
            f"SELECT * FROM ({TOP.format(99)}) QUALIFY rank() OVER (ORDER BY total DESC) < 6",
            "top 3 customers by amount",
        ),
        ("top 5 customers by amount", TOP.format(5).replace("AS total", "AS top_5_total"), "top 3 customers by amount"),
        (
            "top 5 customers by amount",
            TOP.format(5).replace("GROUP", "WHERE amount > 5 GROUP"),
            "top 3 customers by amount",
        ),
        ("top 5 customers by amount", TOP.format(5), "top 2.5 customers by amount"),
        ("total amount with 5% added", "SELECT sum(amount) * 1.05 AS total FROM orders", "total amount with 7% added"),
        (
            "total amount in North",
            "SELECT sum(amount) AS north_total FROM orders WHERE region = 'North'",
            "total amount in East",
        ),
        ("total amount in North", TOTAL + " WHERE lower(region) = 'north'", "total amount in East"),
        ("total amount in North", TOTAL + " WHERE region = 'North' OR region ILIKE 'north%'", "total amount in East"),
        ("total amount in North", TOTAL + " WHERE region NOT IN ('South', 'East')", "total amount in South"),
        ("total amount in North", TOTAL + " WHERE region = 'North'", "total amount in Alder"),
        (
            "total amount in April 2024",
            TOTAL + " WHERE date_trunc('month', order_date) = '2024-04-01'",
            "total amount in Q1 2024",
        ),
        (
            "total amount in January 2024",
            TOTAL + " WHERE year(order_date) = 2024 AND month(order_date) = 1",
            "total amount in May 2024",
        ),
        ("total amount this month", TOTAL + " WHERE order_date >= '2024-06-01'", "total amount in March 2024"),
        ("total amount in April", BETWEEN.format("2024-04-01", "2024-05-01"), "total amount in August"),
        ("total amount in 2024", TOTAL + " WHERE year(order_date) = 2024", "total amount in 2019"),
    ],
)
def test_a_literal_that_may_have_shaped_the_plan_misses(same_shop, question, sql, asked):
    same_shop.plan(question, sql)
    assert same_shop.recalls(question)
    assert not same_shop.recalls(asked)


def test_relative_periods_follow_the_as_of_date_or_miss(shop):
    shop.plan("total amount last month", BETWEEN.format("2024-05-01", "2024-06-01"))
    shop.plan("total amount in the last 30 days", TOTAL + " WHERE order_date > DATE '2024-06-20' - INTERVAL 30 DAY")
    shop.plan("average amount last month", "SELECT avg(amount) AS mean FROM orders WHERE month(order_date) = 5")
    shop.plan("largest amount last month", BETWEEN.format("2024-05-01", "2024-06-01").replace("AS total", "AS may"))
    shop.plan("total amount of recent orders", TOTAL + " WHERE order_date >= '2024-05-21'")
    shop.plan("total amount in 2023", TOTAL + " WHERE year(order_date) = 2023")
    shop.plan("total amount in January", BETWEEN.format("2024-01-01", "2024-02-01"))
    shop.plan("total amount in April", BETWEEN.format("2024-04-01", "2024-05-01"))
    shop.edit("tieout.yaml", "2024-06-20", "2024-03-10")
    assert shop.recalls("total amount in January") and not shop.recalls("total amount in April")
    for question, right in [
        ("total amount last month", BETWEEN.format("2024-02-01", "2024-03-01")),
        ("total amount in the last 30 days", TOTAL + " WHERE order_date > '2024-02-09'"),
        ("total amount in 2023", BETWEEN.format("2023-01-01", "2024-01-01")),
    ]:
        answer = shop.ask(question)
        assert (answer.route, answer.tables[0].rows) == ("memory", shop.truth(right))
    for question in ("average amount last month", "largest amount last month", "total amount of recent orders"):
        assert not shop.recalls(question)


def test_what_was_read_off_the_range_of_the_data_lapses_when_that_moves(shop):
    shop.plan("total amount in the latest month", TOTAL + " WHERE order_date >= '2024-06-01'")
    [[highest]] = shop.truth("SELECT max(amount) FROM orders")
    shop.plan("customer of the record order", f"SELECT customer FROM orders WHERE amount = {highest}")
    assert shop.recalls("total amount in the latest month") and shop.recalls("customer of the record order")
    shop.add_order(9000, day="2024-07-03")
    assert not shop.recalls("total amount in the latest month") and not shop.recalls("customer of the record order")


def test_a_threshold_from_a_document_lasts_as_long_as_its_passage(shop):
    shop.write("policy.md", POLICY)
    question, count = "how many orders count as large", "SELECT count(*) AS n FROM orders WHERE amount > 400"
    shop.plan(question, Search("When is an order large?"), count, explored=["SELECT max(order_id) FROM orders"])
    shop.add_order(450)
    answer = shop.ask(question)
    assert (answer.route, answer.tables[0].rows) == ("memory", shop.truth(count))
    assert "$400" in answer.citations[0].snippet
    shop.write("update.md", "# Large orders\n\nFrom July an order is large when its amount is over $250.\n")
    assert not shop.recalls(question)
    (shop.root / "update.md").unlink()
    assert shop.recalls(question)
    shop.edit("policy.md", "$400", "$300")
    assert not shop.recalls(question)


def test_a_threshold_copied_from_a_rule_lapses_with_the_rule(shop):
    rule = "rules: {big: {table: orders, where: amount > 400, source: policy.md, quote: its amount is over $400}}"
    shop.write("policy.md", POLICY)
    shop.edit("tieout.yaml", "version: 1", f"version: 1\n{rule}")
    shop.plan("how many whoppers", "SELECT count(*) AS n FROM orders WHERE amount > 400")
    assert shop.recalls("how many whoppers")
    shop.edit("policy.md", "$400", "$300")
    assert shop.workspace.remembered()[0].stale == 'the rule "big" is stale'


def test_a_value_from_an_earlier_result_lasts_as_long_as_that_result(shop):
    best = "SELECT customer FROM orders GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 1"
    [[name]] = shop.truth(best)
    theirs = f"{TOTAL} WHERE customer = '{name}'"
    shop.plan("total amount of our star customer", theirs, explored=[best])
    shop.plan(
        "orders well above the usual",
        "SELECT count(*) AS n FROM orders WHERE amount > 390",
        explored=["SELECT avg(amount) FROM orders"],
    )
    shop.add_order(10, customer=name)
    answer = shop.ask("total amount of our star customer")
    assert (answer.route, answer.tables[0].rows) == ("memory", shop.truth(theirs))
    assert not shop.recalls("orders well above the usual")
    shop.add_order(99_000, customer="Newcomer")
    assert not shop.recalls("total amount of our star customer")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("orders.csv", "Cancelled", "Void"),
        ("orders.csv", ",amount", ",gross"),
        ("tieout.yaml", "version: 1", "version: 1\nmetrics: {takings: {table: orders, sql: sum(amount) * 0.8}}"),
        ("tieout.yaml", "version: 1", "version: 1\ntables: {orders: {columns: {tax: {sql: amount * 0.2}}}}"),
    ],
)
def test_a_change_of_schema_definition_or_value_invalidates(shop, file, old, new):
    shop.plan("our takings", TOTAL + " WHERE status <> 'Cancelled'")
    shop.write("staff.csv", "name,age\nAna,31\nBen,45\n")
    assert shop.recalls("our takings")
    shop.edit(file, old, new)
    assert not shop.recalls("our takings")
    assert shop.workspace.remembered()[0].stale


def test_follow_ups_are_neither_kept_nor_recalled(same_shop):
    shop, by_customer = same_shop, "SELECT customer, sum(amount) AS total FROM orders {} GROUP BY 1"
    thread = shop.plan("total amount in North", TOTAL + " WHERE region = 'North'").thread_id
    shop.plan("and by customer?", by_customer.format(""), thread=thread)
    shop.plan("total amount of orders by customer", by_customer.format("WHERE region = 'North'"), thread=thread)
    shop.plan("how many orders are there", "SELECT region, count(*) AS n FROM orders GROUP BY 1", thread=thread)
    shop.plan(
        "how many orders were cancelled", "SELECT count(*) AS n FROM orders WHERE status = 'Cancelled'", thread=thread
    )
    assert {each.question for each in shop.workspace.remembered()} == {
        "total amount in North",
        "how many orders were cancelled",
    }
    shop.plan("by status", "SELECT status, count(*) AS n FROM orders GROUP BY 1")
    assert shop.recalls("how many orders were cancelled", thread=thread)
    assert not shop.recalls("by status", thread=thread)


def test_an_empty_result_is_not_kept(same_shop):
    same_shop.plan("total amount in West", TOTAL + " WHERE region = 'West'")
    assert same_shop.workspace.remembered() == []


def test_two_plans_that_are_about_as_near_both_miss(same_shop):
    same_shop.plan("show the number of orders by region", "SELECT region, count(*) AS n FROM orders GROUP BY 1")
    assert same_shop.recalls("give the number of orders by region")
    same_shop.plan("list the number of orders by region", "SELECT region, count(amount) AS n FROM orders GROUP BY 1")
    assert not same_shop.recalls("give the number of orders by region")
    assert same_shop.recalls("show the number of orders by region")


def test_plans_and_questions_stay_with_their_role_and_their_asker(shop):
    shop.edit("tieout.yaml", "version: 1\n", "version: 1\n" + ROLES)
    ana, ben = (shop.workspace.acting_for(Principal(name, "north")) for name in ("ana", "ben"))
    guest = shop.workspace.acting_for(Principal("visitor", guest=True))
    shop.workspace.verify(shop.plan("largest amount", "SELECT max(amount) AS most FROM orders").id)
    shop.plan("what is the total amount", TOTAL, by=ana)
    shop.plan("smallest amount", "SELECT min(amount) AS least FROM orders", by=guest)
    assert not shop.recalls("largest amount", by=ana)
    assert not shop.recalls("what is the total amount") and not shop.recalls("smallest amount")
    answer = shop.ask("total amount", by=ben)
    assert (answer.route, answer.tables[0].rows) == ("memory", shop.truth(TOTAL + " WHERE region = 'North'"))
    assert "what is the" not in answer.model_dump_json()
    assert ben.remembered() == [] and not ben.forget(ana.remembered()[0].answer_id)
    assert not ana.forget(shop.workspace.remembered()[0].answer_id)


def test_a_stored_plan_passes_the_guard_again(same_shop):
    from sqlalchemy import update

    from tieout.store.schema import plans

    kept = same_shop.plan("total amount", TOTAL)
    store = same_shop.workspace._knowledge.store
    [recorded] = store.write(lambda connection: connection.execute(plans.select()).all())
    outside = recorded.plan | {"steps": [{"kind": "sql", "sql": "SELECT * FROM read_text('tieout.yaml')"}]}
    store.write(lambda connection: connection.execute(update(plans).values(plan=outside)))
    answer = same_shop.ask("total amount")
    assert (answer.route, answer.tables[0].rows) == ("parser", kept.tables[0].rows)


def test_other_questions_load_no_embedding_model(shop):
    shop.plan("total amount by region", "SELECT region, sum(amount) AS total FROM orders GROUP BY 1")
    program = (
        "import sys; from tieout import Workspace\n"
        "with Workspace.open(sys.argv[1]) as w:\n"
        "    print(w.ask('how many orders').route, w.ask('Total amount by region?').route)\n"
        "print('onnxruntime' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", program, shop.root], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["parser", "memory", "False"]
