import json

import pytest

from tieout import Workspace
from tieout.agent.masking import Mask
from tieout.agent.sensitive import Sensitivity

SECRETS = ["ann@acme", "bo@beta", "5550123", "5550188", "4111 1111", "DE89", "Platinum", "Tin-2", "Lead-3"]


@pytest.fixture(scope="module")
def unmasked(folder):
    with Workspace.open(folder) as workspace:
        yield workspace


def sent(mock):
    return " ".join(each.text for each in mock.requests)


@pytest.mark.parametrize(
    "call",
    [
        ("sql", {"sql": "SELECT * FROM customers"}),
        ("sql", {"sql": "SELECT upper(rating) || 'x' AS r, lower(rating), rating AS region FROM customers"}),
        ("sql", {"sql": "WITH a(x) AS (SELECT rating FROM customers) SELECT x FROM a"}),
        ("sql", {"sql": "SELECT region FROM customers UNION ALL SELECT rating FROM customers"}),
        ("sql", {"sql": "SELECT c FROM customers c"}),
        ("sql", {"sql": "SELECT * REPLACE (rating AS region) FROM customers"}),
        ("sql", {"sql": "SELECT (SELECT max(rating) FROM customers) FROM orders"}),
        ("sql", {"sql": "SELECT max(COLUMNS(*)) FROM customers"}),
        ("sql", {"sql": "PIVOT customers ON rating USING count(*) GROUP BY region"}),
        ("sql", {"sql": "SELECT CAST(rating AS INTEGER) FROM customers"}),
        ("sql", {"sql": "SELECT region FROM customers WHERE rating = 'Gold'"}),
        ("sql", {"sql": "SELECT region FROM customers WHERE phone = '555'"}),
        ("query", {"question": "list the customers with their rating"}),
        ("query", {"question": "number of customers by rating"}),
        ("look_up", {"table": "customers", "column": "rating"}),
        ("look_up", {"table": "customers"}),
    ],
)
def test_no_personal_detail_reaches_a_hosted_model(call, mock_models, open_with, turn):
    mock_models.script(call, ("decline", {"reason": "No."}))
    turn(open_with())
    assert len(mock_models.requests) == 2
    assert [each for each in SECRETS if each.lower() in sent(mock_models).lower()] == []


@pytest.mark.parametrize(
    ("sql", "probed"),
    [
        ("SELECT region FROM customers WHERE rating BETWEEN 'P' AND 'Q'", True),
        ("SELECT count(*) FILTER (rating > 'P'), max(region) FROM customers", True),
        ("SELECT count(CASE WHEN rating > 'P' THEN 1 END) FROM customers", True),
        ("SELECT order_id FROM orders JOIN customers ON order_id = length(rating)", True),
        ("SELECT order_id FROM orders WHERE order_id IN (SELECT length(rating) FROM customers)", True),
        ("SELECT n FROM (SELECT order_id n FROM orders) JOIN (SELECT length(rating) n FROM customers) USING (n)", True),
        ("SELECT order_id FROM orders, customers ORDER BY abs(length(rating) - order_id)", True),
        ("SELECT count(*) FROM customers, range(length(rating))", True),
        ("SELECT count(*) FROM customers, range(99) t(n) WHERE n < length(rating)", True),
        ("SELECT order_id FROM orders, customers QUALIFY row_number() OVER () < length(rating)", True),
        ("SELECT order_id FROM orders LIMIT (SELECT min(length(rating)) FROM customers)", True),
        ("SELECT region FROM customers WHERE length(rating) > 1500 OR email LIKE '%acme%'", False),
        ("SELECT region FROM customers WHERE rating IS NOT NULL AND customer_id > 11 ORDER BY rating", False),
        ("SELECT region, count(DISTINCT email) FROM customers JOIN orders USING (customer_id) GROUP BY region", False),
        ("SELECT region, round(avg(length(rating)), 2) FROM customers GROUP BY region", False),
    ],
)
def test_probing_a_masked_column_is_told_from_using_it(sql, probed, unmasked):
    snapshot, is_given = unmasked._snapshot(), {"1500", "acme"}.__contains__
    assert Sensitivity(snapshot.model, snapshot.catalog).is_probed(unmasked.sql(sql).sql, is_given) == probed


def test_masked_values_can_be_filtered_by_and_named(mock_models, open_with, turn):
    def query(request):
        question = request.body["messages"][-1]["content"].rpartition("Question: ")[2]
        return ("sql", {"sql": f"SELECT customer_name, rating FROM customers WHERE email = '{question.split()[-1]}'"})

    def write(request):
        return "{} is rated {}.".format(*json.loads(request.results[0])["tables"][0]["rows"][0])

    mock_models.script(query, write, ("decline", {"reason": "No."}))
    workspace = open_with()
    answer, events = turn(workspace, "Rating of ann@acme.example")
    assert answer.text == "Acme is rated Platinum-7."
    turn(workspace, "And is anyone else platinum-7?", thread=answer.thread_id)
    assert "Acme" in mock_models.requests[1].results[0]
    assert [each for each in SECRETS if each.lower() in sent(mock_models).lower()] == []

    first, second = (each.input for each in events if each.type == "tool_start" and each.tool == "model")
    messages = [each["content"] for each in mock_models.requests[1].body["messages"] if each["role"] != "assistant"]
    assert messages == [first["instructions"], *first["messages"], *second["messages"]]


def test_what_an_earlier_turn_restored_is_masked_again(mock_models, open_with, turn):
    def offer(request):
        return (
            "clarify",
            {"question": "Which?", "options": [row[0] for row in json.loads(request.results[0])["tables"][0]["rows"]]},
        )

    mock_models.script(("sql", {"sql": "SELECT rating FROM customers"}), offer, ("decline", {"reason": "No."}))
    workspace = open_with()
    asked, _ = turn(workspace)
    turn(workspace, "the first", thread=asked.thread_id)
    assert "Platinum-7" in asked.text
    assert [each for each in SECRETS if each in sent(mock_models)] == []


def test_a_model_on_this_machine_sees_the_values(mock_models, open_with, turn):
    mock_models.ollama = {
        "main": {
            "size": 1,
            "details": {"parameter_size": "8B"},
            "capabilities": ["completion", "tools"],
            "context_length": 32768,
        }
    }
    mock_models.script(("sql", {"sql": "SELECT email FROM customers"}), ("decline", {"reason": "No."}))
    turn(open_with("ollama:main"))
    assert "ann@acme.example" in sent(mock_models)


@pytest.mark.parametrize(
    "detail",
    [
        "4111111111111111",
        "5500-0000-0000-0004",
        "3782 822463 10005",
        "GB82WEST12345698765432",
        "gb82 west 1234 5698 7654 32",
        "o'neil+x@mail.example.org",
        "+1 (415) 555-0132",
        "+5511987654321",
        "(11) 98765-4321",
        "415.555.0132",
        "020 7946 0958",
    ],
)
def test_a_detail_is_masked_whole_and_restored(detail):
    mask = Mask(on=True)
    masked = mask.text(f"Use {detail} for that")
    assert masked.partition("[")[0] + masked.partition("]")[2] == "Use  for that"
    assert mask.restore(masked) == f"Use {detail} for that"


@pytest.mark.parametrize(
    "figure", ["2024-01-05 09:30:00", "1,234,567.89", "0.4111111111111111", "INV-2024-000123", "123 456 789"]
)
def test_figures_are_left_alone(figure):
    assert Mask(on=True).text(figure) == figure


@pytest.mark.parametrize(
    "probe",
    [
        "SELECT region FROM customers WHERE rating > '{}'",
        "SELECT count(*) AS n FROM customers WHERE rating > '{}'",
        "SELECT max(CASE WHEN rating > '{}' THEN region END) AS region FROM customers",
        "SELECT region FROM customers, range(40) WHERE rating > '{}'",
    ],
)
def test_a_hosted_model_is_sent_the_same_whatever_its_probe_finds(probe, mock_models, open_with, turn):
    workspace, seen = open_with(), set()
    for letter in "AMZ":  # These leave all of the customers, two, and none.
        mock_models.requests.clear()
        mock_models.script(("sql", {"sql": probe.format(letter)}), "There are 3 [r1].")
        turn(workspace)
        seen.add(tuple(tuple(each.results) for each in mock_models.requests))
    assert len(seen) == 1


def test_what_is_kept_from_the_model_is_told_to_the_user(mock_models, open_with, turn):
    mock_models.script(("sql", {"sql": "SELECT count(*) AS late FROM customers WHERE rating > 'M'"}), "I counted [r1].")
    answer, _ = turn(open_with())
    assert (answer.text, answer.tables[0].rows) == ("I counted.\n\nLate: 2.", [[2]])


@pytest.mark.parametrize(
    ("sql", "allowed"),
    [
        ("SELECT reverse('{0}') AS x FROM orders", False),
        ("SELECT count(*) AS n FROM orders WHERE {0} LIKE 'P%'", False),
        ("SELECT count(*) AS n FROM orders WHERE order_id < length('{0}')", False),
        ("SELECT count(*) AS n FROM orders WHERE status < '{0}'", False),
        ("SELECT count(*) AS n FROM customers WHERE lower(rating) IN (lower('{0}'), lower({0}))", True),
    ],
)
def test_a_placeholder_can_only_be_compared_with_its_column(sql, allowed, mock_models, open_with, turn):
    first = ("sql", {"sql": "SELECT rating FROM customers"})

    def second(request):
        return ("sql", {"sql": sql.format(json.loads(request.results[0])["tables"][0]["rows"][0][0])})

    mock_models.script(first, second, ("decline", {"reason": "No."}))
    turn(open_with())
    result = mock_models.requests[-1].results[-1]
    assert ('"rows"' in result, "placeholder" in result) == (allowed, not allowed)
