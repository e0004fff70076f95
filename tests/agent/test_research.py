"""A whole piece of research on `auto`: the policy's threshold, a query that uses it, and a score for its rows."""

import json
import random
import re

import pytest

from tieout import Workspace

QUESTION = "Going by the handbook, which claims warrant a second pair of eyes, and which of them smell fishiest?"


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    root, draw = tmp_path_factory.mktemp("claims"), random.Random(5)
    lines = ["claim_id,amount,night,filed,disputed"]
    for number in range(600):
        amount, night = draw.randrange(100, 9000), draw.random() < 0.3
        disputed = draw.random() < 0.05 + 0.6 * night
        filed = f"{2022 + number // 300}-{number % 12 + 1:02}-{draw.choice([1, 14, 28]):02}"
        lines.append(f"C{number},{amount},{night},{filed},{disputed}")
    (root / "claims.csv").write_text("\n".join(lines))
    (root / "handbook.md").write_text("# Handbook\n\n## Review\n\nA claim above $8,500 needs a second review.\n")
    with Workspace.open(root) as workspace:
        workspace.train("claims.disputed")
    return root


def test_a_threshold_is_read_queried_and_scored_and_then_remembered(claims, mock_models, open_with, turn):
    def apply_threshold(request):
        threshold = re.search(r"\$([\d,]+)", request.results[0])[1].replace(",", "")
        return [
            ("sql", {"sql": f"SELECT count(*) AS claims, sum(amount) AS total FROM claims WHERE amount > {threshold}"}),
            ("predict", {"target": "claims.disputed", "where": f"amount > {threshold}", "top": 3}),
        ]

    def write(request):
        totals, scores = (json.loads(each) for each in request.results[1:])
        (count, total), table = totals["tables"][0]["rows"][0], scores["tables"][0]
        top = dict(zip(table["columns"], table["rows"][0], strict=True))
        return (
            f"{count} claims worth ${total:,} need a second review [{totals['id']}]. That applies above $8,500 [p1]. "
            f"{top['claim_id']} is the likeliest to be disputed, at {top['probability']:.0%} [{scores['id']}]."
        )

    mock_models.script(("search", {"text": "when a claim needs a second review"}), apply_threshold, write)
    workspace = open_with(root=claims, route="auto")
    answer, _ = turn(workspace, QUESTION)
    expected = workspace.sql("SELECT count(*), sum(amount) FROM claims WHERE amount > 8500").rows
    assert (answer.status, answer.route, len(mock_models.requests)) == ("answered", "model", 3)
    assert answer.tables[0].rows == expected
    assert [(each.origin, each.table) for each in answer.figures] == [
        *[("cell", 0)] * 2,
        ("passage", None),
        *[("cell", 1)] * 2,
    ]
    assert "above $8,500" in answer.citations[0].snippet

    again, _ = turn(workspace, QUESTION)
    assert (again.route, again.tables[0].rows, len(mock_models.requests)) == ("memory", expected, 3)


def test_a_change_is_explained_and_a_figure_forecast(claims, mock_models, open_with, turn):
    figure = {"table": "claims", "measure": "sum(amount)"}
    mock_models.script(
        [("explain", figure | {"start": "2023-03-01", "end": "2023-03-31"}), ("forecast", figure | {"horizon": 2})],
        lambda request: " ".join(
            f"{json.loads(each)['summary'].split('. ')[0].rstrip('.')} [{json.loads(each)['id']}]."
            for each in request.results
        ),
    )
    answer, events = turn(open_with(root=claims))
    assert [each.error for each in events if each.type == "tool_end"] == [None] * 4
    assert (answer.status, len(mock_models.requests)) == ("answered", 2)
    assert "March 2023" in answer.text
    assert len(answer.tables) > 1
