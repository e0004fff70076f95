"""Questions about two small businesses, each with how it must be read."""

from pathlib import Path

import duckdb
import pytest
import yaml

from tieout import Workspace

CASES = yaml.safe_load(Path(__file__).with_name("questions.yaml").read_text())
TABLES = """
CREATE MACRO u(i, s) AS (hash(i * 100 + s) % 10007) / 10007;
CREATE MACRO one(choices, i, s) AS choices[1 + floor(u(i, s) * len(choices))::INT];
CREATE TABLE tenants AS
SELECT 'N' || (100 + range) AS tenant_id, one(['Ada', 'Bo', 'Cy'], range, 1) || ' Holt' || range AS tenant_name
FROM range(40) UNION ALL SELECT 'N140', 'Dora Marsh';
CREATE TABLE leases AS
SELECT *, u(n, 9) < 0.1 + 0.5 * (late_payments > 2)::INT + 0.2 * (NOT has_guarantor)::INT AS defaulted,
    round(300 + 0.8 * area_sqft + 200 * (city = 'Leeds')::INT + 400 * u(n, 10)) AS monthly_rent
FROM (
    SELECT range AS n, 'L' || (1000 + range) AS lease_id, 'N' || (100 + range % 41) AS tenant_id,
        DATE '2025-01-01' + (range % 360)::INT AS start_date, one(['Leeds', 'York', 'Bath'], range, 2) AS city,
        one(['Studios', 'Flats', 'Town houses'], range, 3) AS home_type,
        400 + round(900 * u(range, 4))::INT AS area_sqft, floor(5 * u(range, 5))::INT AS late_payments,
        u(range, 6) < 0.5 AS has_guarantor, u(range, 11) < 0.5 AS furnished,
        20 + floor(50 * u(range, 7))::INT AS age, floor(900 * u(range, 8))::INT AS building_age_months
    FROM range(500)
);
ALTER TABLE leases DROP n;
CREATE TABLE repairs AS SELECT range AS repair_id, round(900 * u(range, 1), 2) AS cost, u(range, 2) < 0.2 AS escalated
FROM range(60);
"""
GUIDE = """# Arrears guide

## Late payments

Three or more late payments are the strongest indicator that a lease will be defaulted on.

## Reporting

A lease at risk must be reported to the branch manager within 5 days.
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lettings")
    with duckdb.connect() as db:
        db.execute(TABLES)
        for table in ("tenants", "leases", "repairs"):
            db.table(table).write_parquet(str(folder / f"{table}.parquet"))
    (folder / "guide.md").write_text(GUIDE)
    (folder / "tieout.yaml").write_text("predictors: [leases.defaulted, leases.monthly_rent]")
    with Workspace.open(folder) as opened:
        yield opened


def ask(workspace, questions):
    answer = None
    for question in questions.split(" / "):
        answer = workspace.ask(question, thread=answer and answer.thread_id)
    assert "withheld" not in answer.text
    return answer


@pytest.mark.parametrize(("questions", "reading"), CASES["predicted"].items())
def test_is_predicted(workspace, questions, reading):
    answer = ask(workspace, questions)
    assert answer.status == "answered", answer.text
    said = answer.reading.partition(". From version")[0]
    assert said == "Predicted " + reading.replace("RISK", "probability of being defaulted, for")


@pytest.mark.parametrize(("questions", "cause"), CASES["declined"].items())
def test_is_declined(workspace, questions, cause):
    answer = ask(workspace, questions)
    assert answer.status == "declined" and cause in answer.text


@pytest.mark.parametrize("questions", CASES["no prediction"])
def test_is_left_to_another_planner(workspace, questions):
    answer = ask(workspace, questions)
    assert answer.status == "answered" and not answer.reading.startswith("Predicted")


def test_an_answer_holds_the_same_figures_as_the_api(workspace):
    answer = workspace.ask("the three riskiest leases in York, and why")
    expected = workspace.predict("leases.defaulted", where="city = 'York'", top=3).predictions
    ranking, contributions = answer.tables
    assert [row[:2] for row in ranking.rows] == [[each.key["lease_id"], each.probability] for each in expected]
    assert contributions.columns == ["row", "input", "value", "effect"]
    assert [row[3] for row in contributions.rows] == [part.effect for each in expected for part in each.contributions]
    assert "late payments" in answer.text
    assert len(answer.chart["data"]["values"]) == 3


def test_a_ranking_within_groups_is_each_groups_own_ranking(workspace):
    answer = workspace.ask("top 3 leases most likely to default in each city")
    cities = list(dict.fromkeys(row[0] for row in answer.tables[0].rows))
    assert sorted(cities) == ["Bath", "Leeds", "York"]
    expected = [
        [city, each.key["lease_id"], each.probability]
        for city in cities
        for each in workspace.predict("leases.defaulted", where=f"city = '{city}'", top=3).predictions
    ]
    assert [row[:3] for row in answer.tables[0].rows] == expected
    assert all(f"- {city}, {lease}: " in answer.text for city, lease, _ in expected[::3])


def test_a_total_says_how_many_have_had_the_outcome_already(workspace):
    [[defaulted]] = workspace.sql("SELECT count(*) FROM leases WHERE defaulted").rows
    assert f"covers {defaulted} for which it has already" in ask(workspace, "how many leases will default?").text


@pytest.mark.parametrize("period", ["this year", "next month"])
def test_a_count_for_a_period_is_not_that_of_the_stored_rows(workspace, period):
    answer = ask(workspace, f"how many leases will default {period}?")
    assert answer.status == "declined" and f'cannot give a figure for "{period}"' in answer.text


def test_a_case_discloses_what_was_not_given_or_not_used(workspace):
    text = workspace.ask("How likely is a furnished lease at 3pm to default next year?").text
    assert '"3pm" is no input' in text and '"next year" does not change it' in text
    assert "left unknown: start date, city" in text


def test_an_assessment_has_history_reasons_and_citations(workspace):
    answer = workspace.ask("Assess Dora Marsh's default risk")
    [[leases, defaulted]] = workspace.sql(
        "SELECT count(*), count(*) FILTER (defaulted) FROM leases WHERE tenant_id = 'N140'"
    ).rows
    assert answer.text.startswith(f"History: {leases} leases") and f"of which {defaulted} are recorded" in answer.text
    assert len(answer.tables[0].rows) == 5
    assert answer.citations[0].header_path[-1] == "Late payments"
    assert "withheld" not in answer.text


def test_suggestions_can_be_asked(workspace):
    suggestions = workspace.ask("which leases are most likely to default?").suggestions
    assert [workspace.ask(each).status for each in suggestions] == ["answered", "answered"]
