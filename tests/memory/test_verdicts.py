"""Verifying and rejecting, with the real parser."""

import json

import pytest

from tieout import Workspace
from tieout.access import AccessDenied, Principal
from tieout.cli import main
from tieout.memory import UnknownAnswer

BY_REGION = "SELECT region, sum(amount) AS total FROM orders GROUP BY 1"
TRIPS = "trip_id,home_city,work_city\n" + "".join(
    f"{n},{['Leeds', 'Oslo'][n % 2]},{['Leeds', 'Oslo', 'Oslo'][n % 3]}\n" for n in range(12)
)
METRIC = "version: 1\nmetrics: {takings: {table: orders, sql: sum(amount)}}"


def test_the_parsers_plan_is_recalled_only_once_verified(shop):
    first = shop.ask("top 3 customers by amount last month as a pie chart")
    assert shop.workspace.remembered() == []
    assert shop.workspace.verify(first.id).remembered
    with Workspace.open(shop.root) as reopened:
        again = reopened.ask("top 3 customers by amount last month as a pie chart")
    assert (again.route, again.text, again.chart) == ("memory", first.text, first.chart)
    assert again.reading == f"Ran the plan that owner verified for this question. {first.reading}"
    shop.edit("tieout.yaml", "2024-06-20", "2024-02-10")
    later = shop.ask("top 2 customers by amount last month as a pie chart")
    january = "SELECT customer, sum(amount) FROM orders WHERE order_date BETWEEN '2024-01-01' AND '2024-01-31'"
    assert (later.route, later.tables[0].rows) == (
        "memory",
        shop.truth(f"{january} GROUP BY 1 ORDER BY 2 DESC LIMIT 2"),
    )


def test_a_follow_up_builds_on_a_replayed_query_and_cannot_be_verified(same_shop):
    same_shop.workspace.verify(same_shop.ask("total amount by region").id)
    replayed = same_shop.ask("amount per region")
    follow_up = same_shop.ask("only 2023", thread=replayed.thread_id)
    assert replayed.route == "memory"
    assert sorted(follow_up.tables[0].rows) == sorted(
        same_shop.truth(BY_REGION.replace("GROUP", "WHERE year(order_date) = 2023 GROUP"))
    )
    verdict = same_shop.workspace.verify(follow_up.id)
    assert not verdict.remembered and "builds on an earlier one" in verdict.message
    assert same_shop.workspace.verify(
        same_shop.ask("how many orders are there", thread=replayed.thread_id).id
    ).remembered


def test_a_rejected_reading_is_not_given_again(same_shop):
    workspace, wrong = same_shop.workspace, same_shop.ask("total amount by region in 2023")
    assert workspace.reject(wrong.id).remembered
    for question in ("total amount by region in 2023", "2023 amount for each region", "total amount by region in 2024"):
        answer = same_shop.ask(question)
        assert answer.status in ("clarify", "declined") and "rejected" in answer.text and not answer.tables
        assert "amount" in same_shop.told_rejected[0]
    assert same_shop.ask("total amount by status in 2023").status == "answered"
    assert workspace.forget(wrong.id) and not workspace.forget(wrong.id)
    assert same_shop.ask("total amount by region in 2023").tables == wrong.tables


def test_a_model_can_do_better_than_a_rejected_reading(same_shop):
    same_shop.workspace.reject(same_shop.ask("total amount by region").id)
    better = BY_REGION.replace("GROUP", "WHERE status = 'Completed' GROUP")
    same_shop.plan("total amount by region", better)
    answer = same_shop.ask("total amount by region")
    assert (answer.route, sorted(answer.tables[0].rows)) == ("memory", sorted(same_shop.truth(better)))


def test_a_rejected_plan_is_not_replayed_even_if_the_model_makes_it_again(same_shop):
    same_shop.plan("total amount by region", BY_REGION)
    same_shop.workspace.reject(same_shop.ask("amount per region").id)
    assert not same_shop.recalls("total amount by region")
    same_shop.plan("total amount by region", BY_REGION)
    assert not same_shop.recalls("total amount by region")


def test_a_verdict_replaces_the_one_before_and_outranks_a_model(same_shop):
    workspace, answer = same_shop.workspace, same_shop.ask("total amount by region")
    for judge, state in (
        (workspace.verify, "verified"),
        (workspace.reject, "rejected"),
        (workspace.verify, "verified"),
    ):
        judge(answer.id)
        assert [each.state for each in workspace.remembered()] == [state]
    same_shop.plan("total amount by region", "SELECT region, max(amount) AS most FROM orders GROUP BY 1")
    replayed = same_shop.ask("total amount by region")
    assert replayed.tables == answer.tables
    workspace.reject(replayed.id)
    assert "verified" not in [each.state for each in workspace.remembered()]


def test_verifying_a_choice_settles_the_question_that_was_asked(shop):
    shop.write("trips.csv", TRIPS)
    asked = shop.ask("how many trips in Oslo")
    assert asked.status == "clarify"
    picked = shop.ask("2", thread=asked.thread_id)
    assert '"how many trips in Oslo"' in shop.workspace.verify(picked.id).message
    again = shop.ask("number of trips in Oslo")
    assert (again.route, again.tables) == ("memory", picked.tables)


def test_the_other_reading_is_offered_in_place_of_a_rejected_one(shop):
    shop.write("trips.csv", TRIPS)
    question = "how many trips in Oslo"
    first = shop.ask("1", thread=shop.ask(question).thread_id)
    shop.workspace.reject(first.id)
    asked = shop.ask(question)
    assert asked.status == "clarify" and len(asked.suggestions) == 1
    other = shop.ask("yes", thread=asked.thread_id)
    assert {first.tables[0].rows[0][0], other.tables[0].rows[0][0]} == {6, 8}


def test_what_cannot_be_judged(same_shop):
    workspace = same_shop.workspace
    assert not workspace.verify(same_shop.ask("thanks").id).remembered
    mine = same_shop.ask("how many orders")
    for other in (workspace.acting_for(Principal("ana")).verify, workspace.acting_for(Principal("ana")).reject):
        with pytest.raises(UnknownAnswer):
            other(mine.id)
    with pytest.raises(AccessDenied):
        workspace.acting_for(Principal("owner", guest=True)).verify(mine.id)


def test_check_runs_the_verified_questions(shop):
    shop.edit("tieout.yaml", "version: 1", METRIC)
    answer, unverified = shop.ask("takings by region"), shop.ask("takings by status")
    shop.workspace.verify(answer.id)
    shop.workspace.verify(shop.ask("how many orders").id)
    report = shop.workspace.check()
    assert (report.ok, report.verified) == (True, 2)
    shop.edit("tieout.yaml", "sum(amount)", "sum(amount) / 2")
    [problem] = [each.message for each in shop.workspace.check().problems if each.severity == "error"]
    assert '"takings by region" is not used, because the definition of metrics.takings has changed' in problem
    assert not shop.recalls("takings by region") and not shop.workspace.verify(unverified.id).remembered
    shop.workspace.verify(shop.ask("takings by region").id)
    assert shop.workspace.check().ok


def test_the_commands(same_shop, capsys):
    answer, folder = same_shop.ask("how many orders"), ["-w", str(same_shop.root)]
    assert main(["memory", "verify", answer.id, *folder]) == 0
    capsys.readouterr()
    assert main(["memory", "list", "--json", *folder]) == 0
    assert json.loads(capsys.readouterr().out)["state"] == "verified"
    assert [main(["memory", verb, answer.id, *folder]) for verb in ("reject", "forget", "forget")] == [0, 0, 1]
    assert "No plan is remembered" in capsys.readouterr().err
