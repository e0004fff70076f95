"""Nothing hidden reaches a role by any path. The owner makes the same probes, to show that they would find a mark."""

import pytest

from tieout.access import AccessDenied, Principal
from tieout.errors import TieoutError

REVEALING = [
    "list the customers",
    "total invoice amount by region",
    "what is the largest invoice amount?",
    "earliest invoice date",
    "number of payments by method",
    "customers by tier",
    "average credit limit",
    "which customers are stretched?",
    "list the employees",
    "invoices of Zanzibr Acme",
    "how many customers are in Coast?",
    "which invoices are watched?",
    "How much is the director's bonus?",
    "Who won the world cup?",
    "hello",
]
ANSWERED = [
    "which invoices are large?",
    "why did the invoice amount change in November 2025?",
    "why did the invoice amount change in 2025, by channel?",
    "forecast the invoice amount for the next 3 months",
    "forecast the invoice amount by region",
    "which invoices are most likely to be late?",
]
OTHERS = [
    "total credit limit by customer",
    "total salary",
    "average headroom",
    "what is our quokka exposure?",
    "show me the zanzibar plans",
    "why is Zanzibar Acme stretched?",
    "how many invoices has Zanzibar Acme?",
    "What does the watch list say?",
    "will invoice 8 be late?",
    "will an invoice of 200 by Post be late?",
    "what drives late invoices?",
    "predict the credit limit of Acme Ltd",
]
SQL = [
    "SELECT * FROM customers",
    "SELECT c FROM customers c",
    "SELECT COLUMNS('.*') FROM customers",
    "SELECT #6 FROM customers",
    "SELECT f FROM customers t(a, b, c, d, e, f)",
    "SELECT credit_limt FROM customers",
    "SELECT credit_limt FROM customers, range(1)",
    "SELECT nothing FROM customers",
    "SELECT * FROM payrol",
    "SELECT * FROM nothing",
    "SELECT * FROM payments_2024",
    "SELECT * FROM zanzibar_plans",
    "SELECT max(amount), min(paid_on) FROM payments",
    "SELECT CAST(name AS INT) FROM customers WHERE customer_id = 9",
    "WITH customers AS (SELECT range AS customer_id, 'West' AS region FROM range(99)) SELECT channel FROM invoices",
    "PIVOT invoices ON channel USING count(*) GROUP BY late",
    "SELECT * FROM products CROSS JOIN LATERAL (SELECT max(name) FROM customers)",
]


def outcome(act, *arguments, **options):
    try:
        return act(*arguments, **options)
    except TieoutError as error:
        return error


@pytest.mark.parametrize("question", REVEALING + ANSWERED + OTHERS)
def test_questions(owner, west, leaks, question):
    told = list(owner.stream(question))  # First, so that whatever is cached or remembered is the owner's.
    assert question not in REVEALING or leaks(told, question)
    events = list(west.stream(question))
    assert events[-1].answer.status in (["answered"] if question in ANSWERED else ["answered", "clarify", "declined"])
    assert not leaks(events, question)


@pytest.mark.parametrize("sql", SQL)
def test_sql(owner, west, leaks, sql):
    assert "zanzibar" in sql or leaks(outcome(owner.sql, sql))
    assert not leaks(outcome(west.sql, sql), sql)


def test_a_hidden_name_is_answered_like_one_that_never_was(west):
    for sql, hidden in [("FROM {}", "payroll"), ("FROM {}", "payments_2024"), ("SELECT {} FROM products", "salary")]:
        absent = hidden[:-1] + "x"
        assert str(outcome(west.sql, sql.format(hidden))) == str(outcome(west.sql, sql.format(absent))).replace(
            absent, hidden
        )


def test_a_role_still_gets_its_own_answers(owner, west):
    [[expected]] = owner.sql("SELECT sum(amount) FROM invoices WHERE customer_id <= 8 AND amount > 400").rows
    answer = west.ask("total amount of large invoices")
    assert (answer.tables[0].rows, answer.citations[0].source) == ([[expected]], "policies/invoicing.md")
    assert 'Only the rows that the role "west" may see' in answer.reading
    assert "14 days" in west.ask("How soon is a refund paid?").text
    assert west.ask("how many products?").tables[0].rows == [[3]]


def test_the_schema_suggestions_and_search(owner, west, leaks):
    for act in (lambda w: w.schema(), lambda w: w.search("the director's bonus")):
        assert leaks(act(owner))
        assert not leaks(act(west))
    assert not leaks(west.suggestions())
    assert sorted(table.rows for table in west.schema().tables) == [3, 8, 480, 480]


def test_the_snapshot_itself(owner, west, leaks):
    snapshot = owner._knowledge.current(west.principal)
    values = [
        snapshot.warehouse.values(name, column) for name, column in [("customers", "name"), ("payroll", "employee")]
    ]
    library = snapshot.library
    held = (snapshot.catalog, snapshot.model, snapshot.config, values, library.problems(), list(library.passages()))
    assert not leaks(held)
    assert library.locate("board/zanzibar.md", "Watch each quokka") is None


def test_what_is_for_the_owner_is_refused(west):
    for act in (west.check, west.suggest_rules, lambda: west.init(overwrite=True), lambda: west.train("invoices.late")):
        with pytest.raises(AccessDenied):
            act()


def test_words_are_taught_and_forgotten_only_with_no_role(owner, west, leaks):
    assert owner.ask("vip means customers in Quokka Coast").status == "answered"
    assert owner.ask("hefty means invoices with an amount over 300").status == "answered"
    assert not leaks([west.ask("how many vip customers?"), west.ask("forget vip"), west.schema()])
    assert west.ask("how many hefty invoices?").status == "answered"
    assert [west.ask(each).status for each in ("forget hefty", "tiny means invoices with an amount under 60")] == [
        "declined"
    ] * 2
    assert [owner.ask(f"forget {word}").status for word in ("vip", "hefty")] == ["answered"] * 2


def test_memory(owner, west, leaks):
    question = "list the invoices of Zanzibr Acme"
    assert owner.verify(owner.ask(question).id).remembered
    assert owner.ask(question).route == "memory"
    assert not leaks([west.ask(question), west.remembered()])

    ann, bo = (owner.acting_for(Principal(name, "collector")) for name in ("ann", "bo"))
    ann.verify(ann.ask("list the invoices of Birh Ltd").id)
    assert "Birch" in str(ann.remembered())
    assert "Birch" not in str([bo.ask("list the invoices of Birh Ltd"), bo.remembered()])


def test_a_thread_begun_with_no_role(owner, leaks):
    first = owner.acting_for(Principal("demoted")).ask("total invoice amount in Quokka Coast")
    later = owner.acting_for(Principal("demoted", "west"))
    assert not leaks(outcome(later.ask, "by month", thread=first.thread_id))


def test_predictions(owner, west, leaks):
    owner.train("invoices.late")
    assert leaks(owner.predictors())
    attempts = [
        {},
        {"key": 8},
        {"where": "amount > 1000"},
        {"where": "customers.credit_limt > 0"},
        {"case": {"channel": "x"}},
    ]
    shown = [outcome(west.predict, "invoices.late", **each) for each in attempts]
    assert not leaks([west.predictors(), shown, outcome(west.predict, "customers.credit_limt")])
    assert isinstance(shown[1], TieoutError)
    assert shown[0].scored == west.predictors()[0].rows == 480


def test_predictions_name_no_class_that_only_hidden_rows_have(owner, west, leaks):
    assert leaks(owner.train("invoices.channel"))
    assert not leaks([west.predictors(), outcome(west.predict, "invoices.channel", key=1)])
