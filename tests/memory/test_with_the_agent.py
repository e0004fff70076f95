"""The real agent, on a loopback provider."""

from tieout import Workspace
from tieout.evaluation import Case, evaluate

ORDERS = "order_id,amount\n1,100\n2,450\n3,700\n"
QUESTION = "How exposed are we on whatever wants countersigning?"


def test_a_second_asking_costs_no_request_until_the_policy_changes(tmp_path, mock_models):
    def script(threshold):
        mock_models.script(
            ("search", {"text": "second signature"}),
            ("sql", {"sql": f"SELECT sum(amount) AS exposure FROM orders WHERE amount > {threshold}"}),
            "That is the exposure [r1].",
        )
        (tmp_path / "policy.md").write_text(f"# Signatures\n\nAn order above ${threshold} needs a second signature.\n")

    (tmp_path / "orders.csv").write_text(ORDERS)
    script(400)
    with Workspace.open(tmp_path, model="openai:main") as workspace:
        first, requests = workspace.ask(QUESTION), len(mock_models.requests)
        (tmp_path / "orders.csv").write_text(ORDERS + "4,1000\n")
        second = workspace.ask(QUESTION)
        assert len(mock_models.requests) == requests
        script(500)
        third = workspace.ask(QUESTION)
        script(600)
        [outcome] = evaluate(workspace, [Case(question=QUESTION, accept=[[[1700]]], tools=["search", "sql"])]).outcomes
    found = [(each.route, each.tables[0].rows[0][0]) for each in (first, second, third)]
    assert found == [("model", 1150), ("memory", 2150), ("model", 1700)]
    assert (outcome.route, outcome.input_tokens, outcome.output_tokens) == ("model", 3 * 111, 3 * 22)
