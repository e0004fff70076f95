"""The demo's definitions against SQL that reads only the files, and works balances out from the payments."""

from contextlib import closing

import duckdb
import pytest

from tieout import Workspace
from tieout.demos import generate
from tieout.errors import ConfigError
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.config import apply_config, load_config
from tieout.semantic.inference import infer
from tieout.settings import Settings
from tieout.warehouse import Warehouse

LEDGER = """
CREATE TABLE aged AS
SELECT i.invoice_id, customer_id, i.amount - coalesce(paid, 0) AS owed,
    date_diff('day', due_date, DATE '2026-06-30') AS late
FROM invoices i LEFT JOIN (SELECT invoice_id, sum(amount) AS paid FROM payments GROUP BY 1) USING (invoice_id)
WHERE written_off_date IS NULL AND i.amount > coalesce(paid, 0);

CREATE TABLE accounts AS
SELECT customer_id, credit_limit, sum(owed) AS owed, sum(if(late > 0, owed, 0)) AS overdue, max(late) AS late,
    customer_id IN (SELECT customer_id FROM payment_commitments
        WHERE promised_date >= '2026-06-30' AND status <> 'Kept') AS promised
FROM customers JOIN aged USING (customer_id) GROUP BY ALL
"""
ON_HOLD = "(late >= 60 AND NOT promised OR owed > credit_limit)"
RULES = {
    "overdue_invoice": "SELECT invoice_id FROM aged WHERE late > 0",
    "overdue_account": "SELECT DISTINCT customer_id FROM aged WHERE late > 0",
    "over_credit_limit": "SELECT customer_id FROM accounts WHERE owed > credit_limit",
    "credit_hold": f"SELECT customer_id FROM accounts WHERE {ON_HOLD}",
    "high_priority": "SELECT customer_id FROM accounts WHERE overdue >= 25000 AND late > 30",
    "escalation": """SELECT customer_id FROM accounts WHERE overdue > 100000 UNION SELECT customer_id
        FROM payment_commitments WHERE status = 'Broken' AND promised_date >= '2026-04-02'
        GROUP BY 1 HAVING count(*) > 2""",
    "plan_eligibility": """SELECT customer_id FROM accounts WHERE overdue >= 5000
        EXCEPT SELECT customer_id FROM payment_plans WHERE status <> 'Completed'""",
    "write_off": """SELECT invoice_id FROM aged JOIN dunning_contacts USING (invoice_id) WHERE late >= 180
        GROUP BY 1 HAVING count(*) >= 3 EXCEPT SELECT invoice_id FROM disputes WHERE resolved_date IS NULL""",
    "dispute_review": "SELECT dispute_id FROM disputes WHERE resolved_date IS NULL AND opened_date < '2026-05-31'",
}
METRICS = {
    "outstanding_balance": "SELECT sum(owed) FROM aged",
    "overdue_balance": "SELECT sum(owed) FROM aged WHERE late > 0",
    "dso": "SELECT (SELECT sum(owed) FROM aged) / sum(amount) * 90 FROM invoices WHERE invoice_date >= '2026-04-02'",
    "overdue_rate": """SELECT 1 - count(*) FILTER (paid_date <= due_date) / count(*)
        FROM invoices WHERE due_date < '2026-06-30'""",
}


@pytest.fixture(scope="module")
def folder(demo):
    return demo("receivables")


@pytest.fixture(scope="module")
def files(folder):
    with duckdb.connect() as connection:
        for file in (folder / "data").iterdir():
            connection.read_parquet(str(file)).create_view(file.stem)
        connection.execute(LEDGER)
        yield lambda sql: connection.execute(sql).fetchall()


@pytest.fixture(scope="module")
def warehouse(folder):
    with closing(Warehouse(folder, Settings())) as opened:
        opened.refresh()
        yield opened


@pytest.fixture(scope="module")
def model(folder, warehouse):
    return apply_config(load_config(folder), infer(warehouse), warehouse)


@pytest.fixture(scope="module")
def run(model, warehouse):
    return lambda query: warehouse.run(compile_query(query, model), max_rows=50_000).rows


def test_the_ledger_is_large_and_the_same_every_time(files):
    assert files("SELECT count(*), count(DISTINCT customer_name) FROM customers") == [(13_000, 13_000)]
    assert files("SELECT count(*), max(invoice_date)::TEXT FROM invoices") == [(1_118_532, "2026-06-30")]
    assert files("SELECT count(*) > 10000 FROM (FROM payments QUALIFY count(*) OVER (PARTITION BY invoice_id) > 1)")[0][
        0
    ]


@pytest.mark.parametrize(
    "nothing",
    [
        """FROM invoices i LEFT JOIN (SELECT invoice_id, sum(amount) AS paid, max(payment_date) AS last FROM payments
        GROUP BY 1) USING (invoice_id) WHERE amount_paid <> coalesce(paid, 0) OR paid > amount OR paid_date <> last""",
        """FROM payments p JOIN invoices USING (invoice_id)
        WHERE p.amount <= 0 OR payment_date NOT BETWEEN invoice_date AND least('2026-06-30', written_off_date)""",
        "FROM invoices JOIN customers USING (customer_id) WHERE invoice_date < customer_since",
        """FROM dunning_contacts JOIN invoices USING (invoice_id)
        WHERE contact_date <= due_date OR contact_date > least('2026-06-30', paid_date, written_off_date)""",
        "FROM disputes WHERE resolved_date < opened_date OR resolved_date > '2026-06-30'",
        "FROM payment_commitments WHERE made_date > '2026-06-30' OR promised_date - made_date NOT BETWEEN 1 AND 30",
        "FROM payment_plans ANTI JOIN (FROM accounts WHERE promised) USING (customer_id) WHERE status = 'Active'",
    ],
)
def test_the_books_agree(files, nothing):
    assert files(f"{nothing} LIMIT 3") == []


def test_payers_range_from_prompt_to_late_half_the_time(files):
    [((prompt, distressed),)] = files(
        """SELECT quantile_cont(rate, [0.2, 0.985])
        FROM (SELECT 1 - count(*) FILTER (paid_date <= due_date) / count(*) AS rate
        FROM invoices WHERE due_date < '2026-06-30' GROUP BY customer_id HAVING count(*) > 200)"""
    )
    assert prompt == pytest.approx(0.005, abs=0.003)
    assert distressed == pytest.approx(0.5, abs=0.05)


def test_every_metric_and_rule_is_checked(model):
    assert (set(model.metrics), set(model.rules)) == (set(METRICS), set(RULES))


@pytest.mark.parametrize("name", METRICS)
def test_metrics(run, files, name):
    assert float(run(q.Query("invoices", (q.Metric(name),)))[0][0]) == pytest.approx(
        float(files(METRICS[name])[0][0]), 1e-12
    )


@pytest.mark.parametrize("name", RULES)
def test_rules(run, files, model, name):
    entity = model.entities[model.rules[name].table]
    found = run(q.Query(entity.name, (q.Column(entity.name, entity.key[0]),), q.Meets(name)))
    assert found
    assert sorted(found) == sorted(files(RULES[name]))


def test_aging_covers_unpaid_invoices_in_order(run, files):
    bucket = q.Column("invoices", "aging_bucket")
    found = run(q.Query("invoices", (bucket, q.Aggregate("count", "invoices")), group_by=(bucket,)))
    counts = files("SELECT count(*) FROM aged GROUP BY least(4, greatest(0, ceil(late / 30))) ORDER BY min(late)")
    assert found == list(zip(["current", "1-30", "31-60", "61-90", "over 90"], [n for (n,) in counts], strict=True))


def test_a_few_dozen_large_overdue_accounts_go_on_hold_and_some_do_not(run, files):
    overdue = q.Column("customers", "overdue_balance")
    where = q.All((q.Meets("overdue_account"), q.Compare(">", overdue, q.Value(50_000)), q.Meets("credit_hold")))
    found = run(
        q.Query("customers", (q.Column("customers", "customer_id"), overdue), where, order=(q.Sort(overdue, True),))
    )
    assert found == files(
        f"SELECT customer_id, overdue FROM accounts WHERE overdue > 50000 AND {ON_HOLD} ORDER BY 2 DESC"
    )
    assert len(found) == 35
    assert files("SELECT count(*) FROM accounts WHERE overdue > 50000") == [(60,)]


def test_every_quote_is_in_the_policy(model, folder):
    text = " ".join((folder / "policies" / "collections-policy.md").read_text(encoding="utf-8").split())
    quotes = [rule.quote for rule in model.rules.values() if rule.source == "policies/collections-policy.md"]
    assert len(quotes) == 6
    assert [quote for quote in quotes if quote not in text] == []


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "tieout.yaml").write_text("mine")
    with pytest.raises(ConfigError, match="not an empty folder"):
        generate("receivables", tmp_path)
    with pytest.raises(ConfigError, match="Choose from: fraud, receivables, retail"):
        generate("payables", tmp_path / "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("tieout.yaml", "mine")]


@pytest.fixture(scope="module")
def ask(folder):
    with Workspace.open(folder) as workspace:
        yield workspace.ask


def test_accounts_for_credit_hold_come_ranked_with_the_rule(ask, files):
    answer = ask("Which overdue accounts above $50k should go on credit hold this week, and what's the rule?")
    assert answer.status == "answered", answer.text
    table = answer.tables[0]
    expected = files(f"SELECT customer_id FROM accounts WHERE overdue > 50000 AND {ON_HOLD} ORDER BY overdue DESC")
    assert [(row[table.columns.index("customer_id")],) for row in table.rows] == expected
    assert "An account goes on credit hold when" in answer.citations[0].snippet


def test_dso_is_stated(ask, files):
    assert f"{files(METRICS['dso'])[0][0]:.1f} days" in ask("What is our DSO?").text


def test_overdue_balance_by_aging_bucket(ask, files):
    expected = files("SELECT sum(owed) FROM aged WHERE late > 0 GROUP BY least((late - 1) // 30, 3) ORDER BY min(late)")
    rows = ask("overdue balance by aging bucket").tables[0].rows
    assert [bucket for bucket, _ in rows] == ["1-30", "31-60", "61-90", "over 90"]
    assert [float(balance) for _, balance in rows] == [float(balance) for (balance,) in expected]


def test_a_share_of_a_metric_is_a_share(ask, files):
    [(share,)] = files("SELECT sum(owed) FILTER (late > 90) / sum(owed) FROM aged WHERE late > 0")
    assert f"{share:.2%}" in ask("what share of the overdue balance is over 90 days").text


def test_the_write_off_policy_is_quoted(ask):
    answer = ask("When can we write off an invoice?")
    assert "180 or more days past due" in answer.citations[0].snippet
    assert answer.tables == []


@pytest.mark.parametrize("figure", ["outstanding balance", "DSO"])
@pytest.mark.parametrize("when", ["as at 31 March 2026", "in March 2026", "by month"])
def test_a_position_is_not_wound_back(ask, figure, when):
    answer = ask(f"{figure} {when}")
    assert answer.status == "declined"
    assert "defined as of 2026-06-30" in answer.text


def test_collections_are_forecast(ask, files):
    answer = ask("Forecast collections for the next 3 months")
    sql = "SELECT sum(amount) FROM payments WHERE payment_date >= '2026-06-01'"
    june = float(files(sql)[0][0])
    assert [row[0] for row in answer.tables[0].rows] == ["2026-07", "2026-08", "2026-09"]
    assert all(0.75 * june < low < value < high < 1.25 * june for _, value, low, high in answer.tables[0].rows)
    assert "back-test" in answer.text


@pytest.mark.parametrize("asked", ["on credit hold", "high priority this week"])
def test_why_a_customer_meets_a_rule_is_not_a_change_to_explain(ask, asked):
    assert "meet the rule" in ask(f"Why is customer 10001 {asked}?").text
