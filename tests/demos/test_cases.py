"""Each demo's golden questions, held to the thresholds in its cases.yaml."""

import pytest

from tieout import Workspace
from tieout.demos import NAMES
from tieout.evaluation import evaluate, load_suite


@pytest.mark.parametrize("name", NAMES)
def test_a_demo_meets_its_thresholds(name, demo):
    suite = load_suite(demo(name) / "cases.yaml")
    assert len(suite.cases) >= 30 and suite.min_right >= 85 and suite.max_wrong == 0
    with Workspace.open(demo(name)) as workspace:
        run = evaluate(workspace, suite.cases)
    missed = [f"{each.verdict}: {each.id}: {each.reason[:200]}" for each in run.outcomes if each.verdict != "right"]
    assert run.shortfalls(suite.min_right, suite.max_wrong) == [], "\n".join(missed)
