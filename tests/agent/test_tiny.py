import json

import pytest

from ..mock_models import Reply


def step(text, tool="sql"):
    return json.dumps({"tool": tool, "input": text})


@pytest.fixture
def tiny(open_with):
    return open_with(model_tier="tiny")


@pytest.mark.parametrize(
    ("question", "sql", "rows"),
    [
        ("How many orders are completed?", "SELECT COUNT(*) FROM orders WHERE status = 'completed'", [[3]]),
        (
            "top 2 customers by total",
            "SELECT customer_name, SUM(total) AS t FROM parcels GROUP BY customer_name ORDER BY t DESC LIMIT 2",
            [["Acme", 1300.5], ["Beta", 415]],
        ),
        (
            "number of orders in March 2024",
            "```sql\nSELECT COUNT(*) FROM orders WHERE placed BETWEEN '2024-03-01' AND '2024-03-31'; Done```",
            [[2]],
        ),
    ],
)
def test_one_constrained_request_is_narrated_without_the_model(question, sql, rows, tiny, mock_models, turn):
    mock_models.script(step(sql))
    answer, _ = turn(tiny, question)
    assert (answer.status, answer.route, answer.tables[0].rows) == ("answered", "model", rows)
    assert answer.figures
    (request,) = mock_models.requests
    assert request.body["response_format"]["type"] == "json_schema"
    assert "tools" not in request.body


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("How many orders are completed?", "SELECT COUNT(*) FROM orders"),
        ("How many orders are there?", "SELECT COUNT(*) FROM orders WHERE status = 'Completed'"),
        ("How many customers are there?", "SELECT COUNT(DISTINCT carrier) FROM parcels"),
        ("How many orders are not completed?", "SELECT COUNT(*) FROM orders WHERE status = 'Completed'"),
        ("number of orders in March 2024", "SELECT COUNT(*) FROM orders WHERE year(placed) = 2024"),
        ("number of orders with a total over 100", "SELECT COUNT(*) FROM orders WHERE total < 100"),
        ("sum of orders by status", "SELECT status, COUNT(*) FROM orders GROUP BY status"),
        ("total orders by customer region", "SELECT region, COUNT(DISTINCT customer_name) FROM orders GROUP BY region"),
        ("average total of orders", "SELECT SUM(total) FROM orders"),
        ("number of orders by status", "SELECT customer_id, COUNT(*) FROM orders GROUP BY customer_id"),
        ("top 2 orders by total", "SELECT order_id, total FROM orders ORDER BY total LIMIT 2"),
        ("top 2 orders by total", "SELECT order_id, total FROM orders ORDER BY total DESC LIMIT 3"),
        ("How many orders went by zeppelin?", "SELECT COUNT(*) FROM orders"),
    ],
)
def test_sql_that_disagrees_with_the_question_gives_no_figure(question, sql, tiny, mock_models, turn):
    mock_models.script(step(sql))
    answer, _ = turn(tiny, question)
    assert (answer.status, answer.tables) == ("declined", [])
    assert len(mock_models.requests) <= 4


def test_a_repeated_condition_is_run_and_read_once(tiny, mock_models, turn):
    mock_models.script(step("SELECT COUNT(*) FROM orders WHERE status = 'Completed' AND status = 'Completed'"))
    answer, _ = turn(tiny, "How many orders are completed?")
    assert answer.tables[0].rows == [[3]]
    assert answer.tables[0].sql.count("Completed") == answer.reading.count("Completed") == 1


def test_a_retry_keeps_the_prefix_and_adds_the_remedy(tiny, mock_models, turn):
    mock_models.script(
        step("SELECT COUNT(*) FROM orders"), step("SELECT COUNT(*) FROM orders WHERE status = 'On Hold'")
    )
    assert turn(tiny, "How many orders are on hold?")[0].tables[0].rows == [[1]]
    turn(tiny, "How many parcels are there?")
    first, second, third = (each.body["messages"] for each in mock_models.requests[:3])
    assert first[:-1] == second[:-1] == third[:-1]
    assert second[-1]["content"] == first[-1]["content"] + '\nUse "on hold".'


def test_a_search_is_quoted(tiny, mock_models, turn):
    mock_models.script(step("returns", "search"))
    answer, _ = turn(tiny, "Within how many days may goods be returned?")
    assert "> Goods may be returned within 45 days of delivery." in answer.text


def test_a_server_that_takes_no_tools_gets_the_tiny_tier(open_with, mock_models, turn):
    mock_models.script(Reply(status=400, error="main does not support tools"), step("SELECT COUNT(*) FROM parcels"))
    assert turn(open_with(), "How many parcels are there?")[0].tables[0].rows == [[4]]
