import pytest

from tieout import Workspace


@pytest.fixture(scope="module")
def workspace(demo):
    with Workspace.open(demo("fraud")) as opened:
        yield opened


def test_the_data_is_as_described(workspace):
    assert workspace.sql("SELECT count(*), count(*) FILTER (is_fraud) FROM transactions").rows == [[200_000, 4_000]]
    assert len(list(workspace.root.glob("policies/*.md"))) == 20
    disagreeing = """
        SELECT count(*) FROM transactions t JOIN customers c USING (customer_id)
        WHERE account_age_days <> CAST(transaction_time AS DATE) - account_opened OR account_age_days < 0
            OR hour <> hour(transaction_time) OR transaction_time >= DATE '2026-07-01'
            OR (customer_id < 'C0020' AND transactions_last_24h <> (
                SELECT count(*) - 1 FROM transactions o WHERE o.customer_id = t.customer_id AND o.customer_id < 'C0020'
                AND o.transaction_time BETWEEN t.transaction_time - INTERVAL 1 DAY AND t.transaction_time))"""
    assert workspace.sql(disagreeing).rows == [[0]]


def test_both_predictors_are_good_but_not_perfect(workspace):
    fraud, spend = workspace.train_declared()
    assert 0.93 < fraud.metrics["roc_auc"] < 0.98
    assert 0.4 < spend.metrics["r2"] < 0.7
    assert not any("leak" in reason for report in (fraud, spend) for reason in report.excluded.values())


def test_the_questions_of_its_page(workspace):
    top = workspace.ask("the five most suspicious transactions, and why")
    assert [(row[1] > 0.99, bool(row[-1])) for row in top.tables[0].rows] == [(True, True)] * 5
    risky = workspace.ask("a $1,250 international electronics purchase at 3am on a 60-day-old account")
    assert risky.tables[0].rows[0][1:6] == [1250, "Electronics", True, 3, 60]
    assert (
        risky.tables[0].rows[0][0] > 0.7 > 0.01 > workspace.ask("a $40 grocery purchase at noon").tables[0].rows[0][0]
    )
    spend = workspace.ask("how much will a 45-year-old platinum member with 20 purchases last month spend?")
    alike = "membership_tier = 'Platinum' AND purchases_last_month BETWEEN 17 AND 23"
    [[mean]] = workspace.sql(f"SELECT avg(purchase_amount) FROM customers WHERE {alike}").rows
    assert spend.tables[0].rows[0][:4] == [pytest.approx(mean, rel=0.15), 45, "Platinum", 20]
    assessed = workspace.ask("Assess customer C0042's fraud risk")
    assert assessed.text.startswith("History: ") and len(assessed.tables[0].rows) == 5
    assert "policies/card-fraud-indicators.md" in {each.source for each in assessed.citations}
    assert not any("withheld" in each.text for each in (top, risky, spend, assessed))
